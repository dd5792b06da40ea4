//! The form of a feed's text that digests and ids are made from.
//!
//! Both are stored. If they moved when a server corrects its `charset`, every alert would count as
//! edited or new, and its riders would be told again. So they follow the bytes that were sent and
//! not the HTTP header. This form is part of the stored format, and is never shown as a text.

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

    /// The bytes that were sent for `text`: as UTF-8 where they are that, and else as Windows-1252.
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        let Some(encoding) = self.0.filter(|_| !text.is_ascii()) else {
            return Cow::Borrowed(text);
        };
        let mut form = String::with_capacity(text.len());
        for chunk in bytes_sent(text, encoding).utf8_chunks() {
            let (other_bytes, _) = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
            form.push_str(chunk.valid());
            form.push_str(&other_bytes);
        }
        Cow::Owned(form)
    }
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
