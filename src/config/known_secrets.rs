//! The secrets that a request carries, known by their value, so that they are found again in
//! whatever a server says back.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use linewatch_core::transit::text::WordList;
use percent_encoding::percent_decode_str;

use super::secret::SecretUrl;
use super::trip_feed::{Headers, TripFeed};

/// A value this long is a key, whatever its name.
const LONG_KEY: usize = 16;
const KEY_NAMES: WordList = WordList("key token secret pass auth sig appid app_id code");
/// Shorter text is part of other words by chance, so it counts only as a word of its own.
const DISTINCTIVE: usize = 8;
/// Parts of URLs and headers that are nobody's key, and that an error may well use.
const COMMON: WordList = WordList(
    "alert alerts api apikey application basic bearer channel code data error feed feeds format \
     gtfs html http https json key message page realtime route routes service services status \
     token transit trip trips true false type webhook xml",
);

#[derive(Clone, Default, PartialEq)]
pub struct KnownSecrets {
    /// What is surely a key: see [`SecretUrl::is_key`].
    keys: Vec<String>,
    /// The other parts of URLs and headers. Any may be a key, as in `/feeds/KEY` or `?k=KEY`.
    possible: Vec<String>,
}

impl fmt::Debug for KnownSecrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secrets]")
    }
}

fn looks_like_key(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    value.len() >= LONG_KEY || KEY_NAMES.iter().any(|part| name.contains(part))
}

fn decoded(written: &str) -> String {
    percent_decode_str(written).decode_utf8_lossy().into_owned()
}

impl SecretUrl {
    /// Whether a parameter of this URL is a key, and not a filter such as `agency=SF`.
    pub fn is_key(&self, name: &str, value: &str) -> bool {
        self.key_parameter() == Some(name) || looks_like_key(name, value)
    }
}

impl KnownSecrets {
    pub fn of(url: &SecretUrl, headers: &Headers) -> Self {
        let mut secrets = Self::default();
        secrets.add(url, headers);
        secrets
    }

    pub(super) fn of_feeds(alerts: &[SecretUrl], headers: &Headers, trips: &[TripFeed]) -> Self {
        let mut secrets = Self::default();
        for url in alerts {
            secrets.add(url, headers);
        }
        for feed in trips {
            if let Some(url) = feed.location.url() {
                secrets.add(url, &feed.headers);
            }
        }
        secrets
    }

    pub fn add(&mut self, url: &SecretUrl, headers: &Headers) {
        let whole = url.expose();
        let user = decoded(whole.username());
        let password = whole.password().map(decoded);
        self.note(&user, password.is_none() || user.len() >= LONG_KEY);
        if password.is_some() || !user.is_empty() {
            let password = password.unwrap_or_default();
            self.note(&password, true);
            self.note(&BASE64_STANDARD.encode(format!("{user}:{password}")), true);
        }
        for segment in whole.path().split('/').map(decoded) {
            self.note(&segment, false);
            for part in segment.split(['.', ',', ';', ':', '=']) {
                self.note(part, false);
            }
        }
        for parameter in whole.query().unwrap_or_default().split('&') {
            // A `+` is left as it is, since servers differ on whether it is a space.
            let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
            let value = decoded(value);
            self.note(&value, url.is_key(&decoded(name), &value));
        }
        for (name, value) in headers {
            self.add_header(name, value.expose());
        }
    }

    /// A value may be `KEY`, `Bearer KEY`, `Basic BASE64` or `a=KEY; b=2`.
    fn add_header(&mut self, name: &str, value: &str) {
        let words = value.split([' ', ';', ',', '=', '"']);
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        for (index, word) in words.iter().enumerate() {
            let is_last = index + 1 == words.len();
            self.note(word, looks_like_key(if is_last { name } else { "" }, word));
        }
        let basic = value.strip_prefix("Basic ");
        let login = basic.and_then(|it| BASE64_STANDARD.decode(it).ok());
        for part in String::from_utf8_lossy(&login.unwrap_or_default()).split(':') {
            self.note(part, false);
        }
    }

    fn note(&mut self, value: &str, is_key: bool) {
        let list = match is_key {
            true if !value.is_empty() => &mut self.keys,
            false if value.len() > 2 && !COMMON.contains(&value.to_lowercase()) => {
                &mut self.possible
            }
            _ => return,
        };
        if !list.iter().any(|known| known == value) {
            list.push(value.to_owned());
        }
    }

    /// Whether `text` holds one of the sure keys that has at least `shortest` bytes.
    pub fn has_key_in(&self, text: &str, shortest: usize) -> bool {
        let mut keys = self.keys.iter().filter(|key| key.len() >= shortest);
        keys.any(|key| places(text, key, DISTINCTIVE).next().is_some())
    }

    /// `text` with an ellipsis in place of each sure or possible key.
    pub fn hide_in(&self, text: &str) -> String {
        // To hide too much costs little, so here a sure key counts inside a word sooner.
        let keys = self.keys.iter().flat_map(|key| places(text, key, 4));
        let possible = self.possible.iter();
        let possible = possible.flat_map(|value| places(text, value, DISTINCTIVE));
        let mut found = Vec::from_iter(keys.chain(possible));
        found.sort_unstable();
        let mut shown = String::new();
        let mut done = 0;
        for (start, end) in found {
            if start >= done {
                shown += &text[done..start];
                shown.push('…');
            }
            done = done.max(end);
        }
        shown + &text[done..]
    }
}

/// The start and end of each `secret` in `text`. If it is shorter than `inside_words_from`, only
/// of those that are words of their own.
fn places<'a>(
    text: &'a str,
    secret: &'a str,
    inside_words_from: usize,
) -> impl Iterator<Item = (usize, usize)> + 'a {
    text.char_indices().filter_map(move |(start, _)| {
        let end = text.len() - after(&text.as_bytes()[start..], secret)?.len();
        let (before, rest) = (&text[..start], text.get(end..)?);
        let follows_escape = before.bytes().nth_back(2) == Some(b'%');
        let starts_word = follows_escape || !before.ends_with(char::is_alphanumeric);
        let is_word = starts_word && !rest.starts_with(char::is_alphanumeric);
        (is_word || secret.len() >= inside_words_from).then_some((start, end))
    })
}

/// What follows `secret` at the start of `text`, in any letter case and however it is encoded.
fn after<'a>(mut text: &'a [u8], secret: &str) -> Option<&'a [u8]> {
    let is_space = |byte| matches!(byte, b' ' | b'+');
    for wanted in secret.bytes() {
        let fits = |(byte, _): &(u8, &[u8])| {
            byte.eq_ignore_ascii_case(&wanted) || (is_space(*byte) && is_space(wanted))
        };
        let escaped = |start: &[u8]| {
            let (digits, rest) = text.strip_prefix(start)?.split_at_checked(2)?;
            Some((
                u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?,
                rest,
            ))
        };
        let plain = text.split_first().map(|(byte, rest)| (*byte, rest));
        let readings = [escaped(b"%25"), escaped(b"%"), plain];
        (_, text) = readings.into_iter().flatten().find(fits)?;
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(url: &str, header: &str, said: &str) -> String {
        let headers = Headers::from([("authorization".into(), header.to_owned().into())]);
        let url = SecretUrl::try_from(format!("https://{url}")).unwrap();
        KnownSecrets::of(&url, &headers).hide_in(said)
    }

    #[test]
    fn a_secret_is_found_wherever_it_was_sent() {
        for url in [
            "h/?key=tulip",
            "h/?k=tulip",
            "h/?tulip",
            "h/v1/tulip/alerts",
            "h/tulip.pb",
            "ann:tulip@h/",
            "tulip@h/",
        ] {
            assert_eq!(hidden(url, "", "No 'TULIP' here"), "No '…' here", "{url}");
        }
        for header in [
            "tulip",
            "Bearer tulip",
            "a=tulip; b=2",
            "Basic YW5uOnR1bGlw",
        ] {
            assert_eq!(hidden("h/", header, "Bad: tulip."), "Bad: ….", "{header}");
        }
        assert_eq!(hidden("ann:tulip@h/", "", "Basic YW5uOnR1bGlw"), "Basic …");
    }

    #[test]
    fn a_secret_is_found_however_it_is_encoded() {
        for said in [
            "a/b+é",
            "a/b é",
            "a%2Fb%2B%C3%A9",
            "a%2fb+%c3%a9",
            "a%252Fb%252Bé",
        ] {
            assert_eq!(hidden("h/?key=a%2Fb%2B%C3%A9", "", said), "…", "{said}");
        }
        assert_eq!(hidden("h/?key=ab", "", "key%3Dab, cab"), "key%3D…, cab");
        assert_eq!(hidden("h/?key=abcd&token=cdef", "", "xabcdefx"), "x…x");
    }

    #[test]
    fn the_operators_other_words_are_kept() {
        let said = "Invalid API key for the alerts of SF";
        assert_eq!(
            hidden("h/api/alerts?agency=SF&key=x1", "Bearer x2", said),
            said
        );
    }
}
