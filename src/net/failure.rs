//! Why a request failed, and when to try again.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::iter;
use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{Timestamp, civil, tz::TimeZone};
use linewatch_core::polling::FetchError;
use reqwest::header::{HeaderMap, RETRY_AFTER};

use super::guard::{PRIVATE_REDIRECT, PrivateAddress};

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// A short cause. It never quotes reqwest's own message, which holds the URL and so perhaps a key.
pub fn describe(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        let stage = if error.is_connect() {
            " while connecting"
        } else {
            ""
        };
        return format!("timed out{stage}");
    }
    if let Some(status) = error.status() {
        return format!("HTTP {status}");
    }
    let fallback = match error {
        _ if error.is_connect() => "could not connect",
        _ if error.is_builder() => "the request is not valid",
        _ if error.is_body() || error.is_decode() => "the answer was cut off or unreadable",
        _ => "the server gave no valid answer",
    };
    // It lies beneath the resolver's own error, which would be found first.
    let guarded = causes(error)
        .find(|cause| cause.is::<PrivateAddress>())
        .map(ToString::to_string);
    guarded
        .or_else(|| causes(error).find_map(known_cause))
        .unwrap_or_else(|| fallback.into())
}

/// The same for a feed or a timetable, whose cause is public.
pub fn failed_fetch(error: &reqwest::Error) -> FetchError {
    if causes(error).any(|cause| cause.is::<PrivateAddress>()) {
        return FetchError::new(PRIVATE_REDIRECT);
    }
    // A TLS error can quote the names in the server's certificate.
    if causes(error).any(|cause| cause.is::<rustls::Error>()) {
        return FetchError::new("TLS failed").with_detail(describe(error));
    }
    FetchError::new(describe(error))
}

/// What went wrong with the network or TLS beneath any error, if it is something that we know.
pub fn known_cause_of(error: &(dyn Error + 'static)) -> Option<String> {
    iter::successors(error.source(), |cause| beneath(*cause)).find_map(known_cause)
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    iter::successors(error.source(), |cause| beneath(*cause))
}

/// The `source` of an I/O error skips the error that it wraps.
fn beneath<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as &dyn Error),
        None => error.source(),
    }
}

fn known_cause(error: &(dyn Error + 'static)) -> Option<String> {
    if let Some(tls) = error.downcast_ref::<rustls::Error>() {
        return Some(format!("TLS failed: {tls}"));
    }
    let cause = match error.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(ErrorKind::ConnectionRefused) => "connection refused",
        Some(ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::BrokenPipe) => {
            "connection lost"
        }
        Some(ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable) => {
            "the host is unreachable"
        }
        Some(ErrorKind::UnexpectedEof) => "the answer was cut off",
        // The resolver's error has no public type.
        _ if is_from_resolver(&error.to_string()) => "the host name could not be resolved",
        _ => return None,
    };
    Some(cause.to_owned())
}

fn is_from_resolver(message: &str) -> bool {
    message.starts_with("dns error") || message.starts_with("failed to lookup address")
}

/// The wait that a `Retry-After` header asks for, in seconds or until a date, up to 24 hours.
pub fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let written = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let seconds = match written.parse::<f64>() {
        Ok(seconds) => Some(seconds).filter(|seconds| seconds.is_finite() && *seconds >= 0.0)?,
        Err(_) => http_date(written)?.duration_since(now).as_secs_f64(),
    };
    Some(Duration::from_secs_f64(
        seconds.clamp(0.0, LONGEST_WAIT.as_secs_f64()),
    ))
}

fn http_date(written: &str) -> Option<Timestamp> {
    const OBSOLETE_FORMATS: [&str; 2] = ["%A, %d-%b-%y %T GMT", "%a %b %e %T %Y"];
    DateTimeParser::new()
        .relaxed_weekday(true)
        .parse_timestamp(written)
        .ok()
        .or_else(|| {
            let date = OBSOLETE_FORMATS
                .iter()
                .find_map(|format| civil::DateTime::strptime(format, written).ok())?;
            TimeZone::UTC.to_timestamp(date).ok()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_to_wait(written: &str) -> Option<u64> {
        let headers = HeaderMap::from_iter([(RETRY_AFTER, written.parse().unwrap())]);
        retry_after(&headers, "2027-01-04T12:00:00Z".parse().unwrap()).map(|wait| wait.as_secs())
    }

    #[test]
    fn a_wait_is_seconds_or_a_date_and_at_most_a_day() {
        for written in [
            "90",
            "Mon, 04 Jan 2027 12:01:30 GMT",
            "Monday, 04-Jan-27 12:01:30 GMT",
            "Mon Jan  4 12:01:30 2027",
        ] {
            assert_eq!(seconds_to_wait(written), Some(90), "{written}");
        }
        assert_eq!(seconds_to_wait("Sun, 03 Jan 2027 12:00:00 GMT"), Some(0));
        assert_eq!(seconds_to_wait("99999999999999999999999"), Some(86_400));
        for written in ["soon", "-1", "NaN", ""] {
            assert_eq!(seconds_to_wait(written), None, "{written}");
        }
    }

    #[tokio::test]
    async fn a_failure_is_described_without_its_url() {
        let closed = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let error = crate::net::client()
            .unwrap()
            .get(format!("http://{closed}/?key=k"))
            .send()
            .await
            .unwrap_err();
        assert_eq!(describe(&error), "connection refused");
    }
}
