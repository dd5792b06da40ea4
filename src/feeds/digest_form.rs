//! The form of a feed's text that digests and ids are made from.
//!
//! Both are stored. If they moved when a server corrects its `charset`, every alert would count as
//! edited or new, and its riders would be told again. So they follow the bytes that were sent and
//! not the HTTP header: as UTF-8 where they are that, and else as Windows-1252. This is how 0.1.0
//! decoded a body, and its ids are stored. The form is never shown as an alert's words.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Holds the encoding that the text was decoded from, if the digest form can differ from the text.
#[derive(Clone, Copy, Default)]
pub struct DigestForm(Option<&'static Encoding>);

impl DigestForm {
    pub fn of(
        body: &[u8],
        decoded_from: &'static Encoding,
        declared: Option<&'static Encoding>,
    ) -> Self {
        let is_unicode = decoded_from.output_encoding() == UTF_8;
        if is_unicode || body.is_ascii() {
            return Self(None);
        }
        let names_own_encoding = declared.is_some_and(|declared| declared != UTF_8);
        if names_own_encoding && str::from_utf8(body).is_err() {
            return Self(None);
        }
        Self(Some(decoded_from))
    }

    /// `text` in this form.
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        match self.0 {
            Some(encoding) if !text.is_ascii() => Cow::Owned(of_bytes(&bytes_sent(text, encoding))),
            _ => Cow::Borrowed(text),
        }
    }
}

pub fn of_bytes(sent: &[u8]) -> String {
    let mut form = String::with_capacity(sent.len());
    for chunk in sent.utf8_chunks() {
        let (other_bytes, _) = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
        form.push_str(chunk.valid());
        form.push_str(&other_bytes);
    }
    form
}

/// A character that the encoding lacks was sent as an escape, such as `&#8594;`, and stays UTF-8.
fn bytes_sent(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.split_inclusive(|_| true) {
        match encoding.encode(character) {
            (encoded, _, false) => bytes.extend_from_slice(&encoded),
            (.., true) => bytes.extend_from_slice(character.as_bytes()),
        }
    }
    bytes
}
