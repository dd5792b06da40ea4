//! ntfy, which notifies a phone. Each message about an incident replaces the one before.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::{Audience, Kind};
use linewatch_core::delivery::{Bucket, Next, Pace, SendError};
use linewatch_core::message::{Card, Tone};
use linewatch_core::transit::text;
use serde_json::{Value, json};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::fit;
use super::http::{self, Answer};
use crate::config::channel::{ChannelKind, Keys, Outgoing, Recipient};
use crate::config::{Fault, SecretUrl};

/// A longer message becomes an attachment, or is refused.
const MESSAGE_BYTES: usize = 4095;
/// After a refusal, since a server may be set to take less.
const PLAIN_MESSAGE_BYTES: usize = 1000;
const REQUEST_BYTES: usize = 8000;
const TITLE_CHARS: usize = 200;
/// By default a server gives each client one request in this time, after a burst of 60.
const REFILL: Duration = Duration::from_secs(5);
const DAILY_QUOTA: u64 = 42908;
const SHORTEST_WAIT_FOR_QUOTA: Duration = Duration::from_secs(300);

struct Ntfy;

inventory::submit!(&Ntfy as &dyn ChannelKind);

#[async_trait]
impl ChannelKind for Ntfy {
    fn name(&self) -> &'static str {
        "ntfy"
    }

    fn keys(&self) -> &'static [&'static str] {
        &["url", "token"]
    }

    fn optional_keys(&self) -> &'static [&'static str] {
        &["token"]
    }

    fn audience(&self) -> Audience {
        Audience::Replacing
    }

    fn check_keys(&self, keys: &Keys) -> Result<(), Fault> {
        let problem = "it must end in the topic, as in https://ntfy.sh/my-commute; \
                       a topic is 1 to 64 letters, digits, `-` or `_`";
        let url = keys.url.as_ref();
        Fault::unless(url.and_then(root_and_topic).is_some(), "url", problem)?;
        let Some(token) = keys.token.as_ref().map(|token| token.expose()) else {
            return Ok(());
        };
        let is_token = !token.is_empty() && token.chars().all(|c| c.is_ascii_graphic());
        let problem = "it must be an access token, such as \"tk_...\", with no spaces";
        Fault::unless(is_token, "token", problem)?;
        let has_login = url.is_some_and(|url| url.expose().password().is_some());
        let problem = "the `url` has a password too; give only one of them";
        Fault::unless(!has_login, "token", problem)
    }

    /// A server counts by client or account, and not by topic. Only the limit of ntfy.sh is known.
    /// Any other server sets the pace with a 429, which holds back all who share the bucket.
    fn pace(&self, _: &str, keys: &Keys) -> Pace {
        let bucket = |url: &SecretUrl| {
            let server = url.expose().origin().ascii_serialization();
            let token = keys.token.as_ref().map_or("", |token| token.expose());
            let account = format!("{server} {} {token}", url.expose().username());
            let key = format!("ntfy {:08x}", xxh3_64(account.as_bytes()) >> 32);
            match url.host() {
                "ntfy.sh" => Bucket::new(key, 50, REFILL),
                _ => Bucket::new(key, 50, Duration::from_millis(50)),
            }
        };
        Pace {
            own: None,
            shared: keys.url.as_ref().map(bucket),
        }
    }

    async fn send_card(&self, to: Recipient<'_>, message: Outgoing<'_>) -> Result<(), SendError> {
        let no_topic = || SendError::refused(Next::Suspend, "the `url` names no topic");
        let (root, topic) = root_and_topic(to.url()?).ok_or_else(no_topic)?;
        let mut request = to.client.post(root);
        if let Some(token) = &to.keys.token {
            request = request.bearer_auth(token.expose());
        }
        let body = render(topic, message).to_string();
        read(&http::post_json(request, body).await?, Timestamp::now())
    }
}

/// JSON goes to the server's root: at the topic's own URL it would be shown as text.
fn root_and_topic(url: &SecretUrl) -> Option<(Url, &str)> {
    let path = url.expose().path().trim_end_matches('/');
    let (folder, topic) = path.rsplit_once('/')?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let is_topic = (1..=64).contains(&topic.len()) && topic.chars().all(is_allowed);
    let mut root = url.expose().clone();
    root.set_path(&format!("{folder}/"));
    is_topic.then_some((root, topic))
}

fn render(topic: &str, message: Outgoing) -> Value {
    let render = |card: &Card| {
        // The server would decode `=?...?=` in a title, so a space of no width breaks it up.
        let title = text::shorten(&card.heading(), TITLE_CHARS).replace("=?", "=\u{200b}?");
        let words = fit::without_heading(card);
        let mut body = json!({
            "topic": topic,
            "sequence_id": message.label.thread,
            "priority": priority(message.label.kind, card.tone),
            "title": title,
            // An empty one would be shown as "triggered".
            "message": if words.is_empty() { &card.title } else { &words },
        });
        let page = card.links.incident_page.as_ref();
        if let Some(link) = page.or(card.links.details.as_ref())
            && !message.plain
        {
            body["click"] = link.as_str().into();
        }
        body
    };
    let room = if message.plain {
        PLAIN_MESSAGE_BYTES
    } else {
        MESSAGE_BYTES
    };
    fit::within(message.card, render, |body| {
        let words = body["message"].as_str().unwrap_or_default();
        words.len() <= room && body.to_string().len() <= REQUEST_BYTES
    })
}

/// 2 is silent, 3 sounds, and 4 and 5 also pop up.
fn priority(kind: Kind, tone: Tone) -> u8 {
    match (kind, tone) {
        (Kind::Edit | Kind::Cleared, _) => 2,
        (_, Tone::Severe) => 5,
        (_, Tone::Warning) => 4,
        // The rider asked for the report, and must hurry for a train that is on time after all.
        (Kind::Report | Kind::Trip, _) | (_, Tone::Info | Tone::Planned) => 3,
        (_, Tone::Over | Tone::Resumed) => 2,
    }
}

/// Of the answer, only the number of its error is repeated: the rest may name the topic.
fn read(answer: &Answer, now: Timestamp) -> Result<(), SendError> {
    if answer.status.is_success() {
        // A proxy's login page, or another site, answers 200 too.
        let cause = "the answer is not that of an ntfy server; check the `url`";
        let is_ntfy = answer.json()["id"].is_string();
        return is_ntfy
            .then_some(())
            .ok_or_else(|| SendError::refused(Next::BackOffSlowly, cause));
    }
    let code = answer.json()["code"].as_u64();
    let code = code.filter(|code| (40_000..60_000).contains(code));
    let (next, advice) = match answer.status.as_u16() {
        429 if code == Some(DAILY_QUOTA) => (
            Next::Wait(wait_for_quota(now)),
            "the daily quota of messages is used up",
        ),
        429 if answer.retry_after.is_none() => (Next::Wait(REFILL), "too many requests"),
        _ if !answer.is_rejection() => return Err(answer.try_later("ntfy")),
        400 | 413 => (Next::PlainText, "it refused the message"),
        401 | 403 => (
            Next::BackOffSlowly,
            "the topic needs a `token` that may write to it",
        ),
        _ => (answer.after_rejection(), "check that `url` is the topic's"),
    };
    let cause = answer.describe("ntfy", code.map(|it| it.to_string()).as_deref());
    Err(SendError::refused(next, format!("{cause}; {advice}")))
}

/// Until just after the next full hour, since a quota starts afresh at midnight in some zone.
fn wait_for_quota(now: Timestamp) -> Duration {
    let rest_of_hour = Duration::from_secs(3600 - now.as_second().unsigned_abs() % 3600);
    (rest_of_hour + REFILL).max(SHORTEST_WAIT_FOR_QUOTA)
}

#[cfg(test)]
mod tests {
    use linewatch_core::commute::Placement;
    use linewatch_core::delivery::Label;
    use proptest::prelude::*;

    use super::*;
    use crate::channels::samples::{answer, bulky_card, class};

    #[test]
    fn failures_are_sorted_by_what_to_do_next() {
        let now = "2027-01-04T23:50:00Z".parse().unwrap();
        let outcome = |status, body| class(read(&answer(status, body), now));
        let wait = |seconds| Some((Next::Wait(Duration::from_secs(seconds)), false));
        assert_eq!(outcome(200, r#"{"id": "a"}"#), None);
        assert_eq!(outcome(200, "<html>"), Some((Next::BackOffSlowly, false)));
        assert_eq!(outcome(429, r#"{"code": 42901}"#), wait(5));
        assert_eq!(outcome(429, r#"{"code": 42908}"#), wait(605));
        assert_eq!(outcome(403, ""), Some((Next::BackOffSlowly, false)));
        assert_eq!(outcome(413, ""), Some((Next::PlainText, false)));
        assert_eq!(outcome(502, ""), Some((Next::BackOff, true)));
    }

    #[test]
    fn the_root_keeps_the_servers_path_and_query() {
        let split = |url: &str| {
            let url = SecretUrl::try_from(format!("https://h{url}")).unwrap();
            root_and_topic(&url).map(|(root, topic)| format!("{root} {topic}"))
        };
        assert_eq!(split("/a-1/").unwrap(), "https://h/ a-1");
        assert_eq!(split("/n/a?auth=x").unwrap(), "https://h/n/?auth=x a");
        for url in ["", "/", "/a.b", "/a b", &format!("/{}", "a".repeat(65))] {
            assert_eq!(split(url), None, "{url}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(16))]
        #[test]
        fn any_card_fits(card in bulky_card()) {
            let message = Outgoing {
                card: &card,
                placement: &Placement::TopLevel,
                label: &Label::unique(1),
                plain: false,
            };
            let body = render("topic", message);
            prop_assert!(body["message"].as_str().unwrap().len() <= 4095);
            prop_assert!(body.to_string().len() < 8192);
        }
    }
}
