//! Splits a connection string, in either of libpq's forms, into names and values.
//!
//! Any part of a mistyped string may be the password, so no error here quotes a value.

use anyhow::{Context, Result, bail};
use percent_encoding::percent_decode_str;

use super::options::is_option;

type Pairs = Vec<(String, String)>;

const FORMS: &str = "write postgres://user:password@host/name?sslmode=require, \
                     or host=HOST user=USER dbname=NAME";

/// In the order written. Of two with one name, the later counts.
pub fn split(written: &str) -> Result<Pairs> {
    let schemes = ["postgres://", "postgresql://"];
    match schemes.iter().find_map(|it| written.strip_prefix(it)) {
        Some(rest) => split_url(rest),
        None => split_keywords(written),
    }
}

fn split_url(url: &str) -> Result<Pairs> {
    let (credentials, rest) = take_credentials(url);
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (addresses, dbname) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports) = split_addresses(addresses)?;

    let mut pairs = Pairs::new();
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", dbname),
    ];
    for (name, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
        pairs.push((name.to_owned(), decode(value)?));
    }
    for parameter in query.split('&').filter(|it| !it.is_empty()) {
        let (name, value) = match parameter.split_once('=') {
            Some(("ssl", "true")) => ("sslmode", "require"),
            Some(pair) => pair,
            None if is_option(parameter) => bail!("`{parameter}` has no value"),
            None => bail!("a parameter has no `=`; in a password, write `&` as %26"),
        };
        pairs.push((decode(name)?, decode(value)?));
    }
    Ok(pairs)
}

/// Passwords are often pasted with a raw `@`, `/` or `?`, and a parameter may hold an `@` too.
fn take_credentials(url: &str) -> (&str, &str) {
    let Some(first_at) = url[..query_start(url)].find('@') else {
        return ("", url);
    };
    let user = url[..first_at].split(':').next().unwrap_or_default();
    if user.contains('/') {
        return ("", url);
    }
    let authority = url[first_at..].split(['/', '?']).next().unwrap_or_default();
    let last_at = first_at + authority.rfind('@').unwrap_or(0);
    (&url[..last_at], &url[last_at + 1..])
}

/// The first `?` that can hardly be part of a password, or else the end.
fn query_start(url: &str) -> usize {
    let starts_query = |at: &usize| {
        let name = url[at + 1..].split_once('=').map(|(name, _)| name);
        name.is_some_and(|name| is_option(name) || (is_name(name) && url[..*at].contains('/')))
    };
    let mut marks = url.match_indices('?').map(|(at, _)| at);
    marks.find(starts_query).unwrap_or(url.len())
}

/// Turns `a:1,[::1]:2` into `a,::1` and `1,2`.
fn split_addresses(addresses: &str) -> Result<(String, String)> {
    let mut hosts = Vec::new();
    let mut ports = Vec::new();
    for address in addresses.split(',') {
        let (host, port) = match address.strip_prefix('[') {
            Some(rest) => rest.split_once(']').context("a `host` lacks its `]`")?,
            None => address.split_once(':').unwrap_or((address, "")),
        };
        hosts.push(host);
        ports.push(port.trim_start_matches(':'));
    }
    if ports.iter().all(|port| port.is_empty()) {
        ports.clear();
    }
    Ok((hosts.join(","), ports.join(",")))
}

fn decode(encoded: &str) -> Result<String> {
    let decoded = percent_decode_str(encoded).decode_utf8().ok();
    let decoded = decoded.context("a part is not UTF-8 once decoded; write `%` as %25")?;
    Ok(decoded.into_owned())
}

fn split_keywords(written: &str) -> Result<Pairs> {
    let mut pairs = Pairs::new();
    let mut rest = written.trim_start();
    while !rest.is_empty() {
        let pair = rest.split_once('=');
        let Some((name, after)) = pair.filter(|(name, _)| is_name(name.trim_end())) else {
            bail!("it is not a connection string; {FORMS}, with quotes round a value with spaces");
        };
        let (value, after) = take_value(after.trim_start())?;
        pairs.push((name.trim_end().to_owned(), value));
        rest = after.trim_start();
    }
    if pairs.is_empty() {
        bail!("it is empty; {FORMS}");
    }
    Ok(pairs)
}

/// The first value, and what follows it.
fn take_value(text: &str) -> Result<(String, &str)> {
    let after_quote = text.strip_prefix('\'');
    let is_quoted = after_quote.is_some();
    let mut characters = after_quote.unwrap_or(text).chars();
    let mut value = String::new();
    loop {
        match characters.next() {
            None if is_quoted => bail!("a value lacks its closing quote"),
            None => break,
            Some('\\') => value.extend(characters.next()),
            Some('\'') if is_quoted => break,
            Some(character) if character.is_whitespace() && !is_quoted => break,
            Some(character) => value.push(character),
        }
    }
    Ok((value, characters.as_str()))
}

/// Whether it could be an option's name, perhaps misspelt.
pub fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    !text.is_empty() && text.chars().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(written: &str) -> String {
        let pairs = split(written).unwrap().into_iter();
        Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}"))).join("|")
    }

    #[test]
    fn every_part_of_a_url_is_optional_and_percent_encoded() {
        let cases = [
            ("postgres://", ""),
            (
                "postgresql://a%40b:p%2F+@h:1,[::1]:2,k/d%20b?ssl=true",
                "user=a@b|password=p/+|host=h,::1,k|port=1,2,|dbname=d b|sslmode=require",
            ),
            ("postgres://%2Frun%2Fpg/d", "host=/run/pg|dbname=d"),
            ("postgres://u@/d?host=/run", "user=u|dbname=d|host=/run"),
            ("postgres://h?user=me@server", "host=h|user=me@server"),
            ("postgres://h/d?pasword=a@b", "host=h|dbname=d|pasword=a@b"),
            ("postgres://h/my@db", "host=h|dbname=my@db"),
        ];
        for (written, expected) in cases {
            assert_eq!(parts(written), expected);
        }
    }

    #[test]
    fn a_raw_password_does_not_spill_into_other_parts() {
        for password in ["p@ss", "p/ss", "p?s=s", "p:s#s&"] {
            assert_eq!(
                parts(&format!("postgres://u:{password}@h/d?port=1")),
                format!("user=u|password={password}|host=h|dbname=d|port=1")
            );
        }
    }

    #[test]
    fn keywords_take_quotes_and_backslashes() {
        assert_eq!(
            parts(r" host = h password='a \'b\' \\ sslmode=x' user='' dbname=a\ b"),
            r"host=h|password=a 'b' \ sslmode=x|user=|dbname=a b"
        );
    }

    #[test]
    fn a_malformed_string_is_refused_without_its_words() {
        for written in [
            "",
            "password='hunter2",
            "password=my hunter2 host=h",
            "mysql://u:hunter2@h/d?a=b",
            "postgres://h?password=a&hunter2",
        ] {
            let error = split(written).unwrap_err().to_string();
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}
