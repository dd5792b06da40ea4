//! Turns the bytes of a body into protobuf or text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use flate2::bufread::MultiGzDecoder;
use mime::Mime;

use super::digest_form::{self, DigestForm};
use super::error::FeedError;
use crate::config::Size;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";

pub enum Content<'a> {
    Binary(&'a [u8]),
    Text(Cow<'a, str>),
}

pub fn is_packed(body: &[u8]) -> bool {
    body.starts_with(GZIP_MAGIC)
}

/// Unpacks a feed that is itself a gzip file. The HTTP client undoes a `Content-Encoding`.
pub fn unpack(body: &[u8], limit: Size) -> Result<Cow<'_, [u8]>, FeedError> {
    if body.len() > limit.0 {
        return Err(FeedError::TooLarge(limit));
    }
    if !is_packed(body) {
        return Ok(Cow::Borrowed(body));
    }
    let mut unpacked = Vec::new();
    MultiGzDecoder::new(body)
        .take((limit.0 as u64).saturating_add(1))
        .read_to_end(&mut unpacked)
        .map_err(|_| FeedError::Damaged("gzipped body"))?;
    if unpacked.len() > limit.0 {
        return Err(FeedError::TooLarge(limit));
    }
    Ok(Cow::Owned(unpacked))
}

/// The first bytes of protobuf can pass for a line break and a brace, but control bytes follow.
pub fn is_binary(body: &[u8]) -> bool {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    !body.starts_with(b"<") && body.iter().take(16).any(is_control)
}

impl<'a> Content<'a> {
    /// Text is in the encoding that is stated first of: a byte order mark, the `Content-Type`
    /// header and the XML declaration. With none of them it is UTF-8.
    pub fn of(body: &'a [u8], content_type: Option<&str>) -> (Self, DigestForm) {
        let marked = Encoding::for_bom(body).map(|(encoding, _)| encoding);
        let encoding = stated_encoding(body, content_type);

        // Half the bytes of UTF-16 are zero, which looks binary.
        let is_utf_16 = encoding == UTF_16LE || encoding == UTF_16BE;
        if marked.is_none() && !is_utf_16 && is_binary(body) {
            return (Self::Binary(body), DigestForm::default());
        }
        let (text, ..) = encoding.decode(body);
        let digest_form = DigestForm::of(body, encoding, declared_encoding(body));
        (Self::Text(text), digest_form)
    }

    /// The whole body in its digest form, if it is taken for UTF-8 and is not. Its text then has
    /// U+FFFD in place of some bytes, so no `DigestForm` can get them back.
    pub fn in_digest_form(body: &'a [u8], content_type: Option<&str>) -> Option<Self> {
        let is_taken_for_utf_8 = !is_binary(body) && stated_encoding(body, content_type) == UTF_8;
        if !is_taken_for_utf_8 || str::from_utf8(body).is_ok() {
            return None;
        }
        let text = match (body.strip_prefix(UTF_8_MARK), declared_encoding(body)) {
            (Some(unmarked), _) => digest_form::of_bytes(unmarked).into(),
            (None, Some(declared)) if declared != UTF_8 => declared.decode(body).0,
            (None, _) => digest_form::of_bytes(body).into(),
        };
        Some(Self::Text(text))
    }
}

fn stated_encoding(body: &[u8], content_type: Option<&str>) -> &'static Encoding {
    let marked = Encoding::for_bom(body).map(|(encoding, _)| encoding);
    marked
        .or_else(|| content_type.and_then(header_encoding))
        .or_else(|| declared_encoding(body))
        .unwrap_or(UTF_8)
}

fn header_encoding(content_type: &str) -> Option<&'static Encoding> {
    let media_type: Mime = content_type.parse().ok()?;
    let label = media_type.get_param(mime::CHARSET)?;
    Encoding::for_label_no_replacement(label.as_str().as_bytes())
}

/// Reads `<?xml version="1.0" encoding="ISO-8859-1"?>`.
fn declared_encoding(body: &[u8]) -> Option<&'static Encoding> {
    let opening = body.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = opening.split(|byte| *byte == b'>').next()?;
    let (_, setting) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let label = setting.split(['"', '\'']).nth(1)?;
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
