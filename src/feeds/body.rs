//! Unpacks a body, and tells what kind of thing it is.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use flate2::bufread::MultiGzDecoder;

use super::FeedError;
use crate::config::Size;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// A server may compress a file that is gzipped already.
const MAX_GZIP_LAYERS: usize = 2;

pub enum Content<'a> {
    Binary(&'a [u8]),
    Text(Cow<'a, str>),
}

/// Goes by the bytes, because servers gzip without saying so.
pub fn unpack(sent: &[u8], limit: Size) -> Result<Cow<'_, [u8]>, FeedError> {
    let mut body = Cow::Borrowed(sent);
    for _ in 0..MAX_GZIP_LAYERS {
        if body.len() <= limit.0 && body.starts_with(GZIP_MAGIC) {
            let mut unpacked = Vec::new();
            let mut decoder = MultiGzDecoder::new(&*body).take((limit.0 as u64).saturating_add(1));
            decoder
                .read_to_end(&mut unpacked)
                .map_err(|_| FeedError::Damaged("gzipped body"))?;
            body = Cow::Owned(unpacked);
        }
    }
    if body.len() > limit.0 {
        Err(FeedError::TooLarge(limit))
    } else {
        Ok(body)
    }
}

/// The first bytes of protobuf can pass for a line break and a brace, but control bytes soon follow.
pub fn is_binary(body: &[u8]) -> bool {
    body.iter()
        .take(16)
        .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

impl<'a> Content<'a> {
    pub fn of(body: &'a [u8]) -> Self {
        match Encoding::for_bom(body) {
            Some((encoding, mark)) if encoding == UTF_8 => Self::Text(repaired_utf8(&body[mark..])),
            Some((encoding, _)) => Self::Text(encoding.decode_with_bom_removal(body).0),
            None if body.starts_with(b"<\0") && body.get(3) == Some(&0) => {
                Self::Text(UTF_16LE.decode(body).0)
            }
            None if body.starts_with(b"\0<\0") => Self::Text(UTF_16BE.decode(body).0),
            None if body.starts_with(b"<") => Self::Text(declared_text(body)),
            None if is_binary(body) => Self::Binary(body),
            None => Self::Text(declared_text(body)),
        }
    }
}

/// Valid UTF-8 is never an accident, so an XML declaration decides only for other bytes.
fn declared_text(body: &[u8]) -> Cow<'_, str> {
    match declared_encoding(body) {
        Some(encoding) if encoding != UTF_8 && str::from_utf8(body).is_err() => {
            encoding.decode(body).0
        }
        _ => repaired_utf8(body),
    }
}

fn declared_encoding(body: &[u8]) -> Option<&'static Encoding> {
    let opening = body.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = str::from_utf8(opening.split(|byte| *byte == b'>').next()?).ok()?;
    let label = declaration
        .split_once("encoding")?
        .1
        .split(['"', '\''])
        .nth(1)?;
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

/// Bytes that are not UTF-8 are nearly always Windows-1252, so they are read as that.
pub fn repaired_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    Cow::Owned(text)
}

/// Names text that is neither markup nor JSON.
pub fn refuse(text: &str) -> FeedError {
    match text.trim() {
        "" => FeedError::Empty,
        text if text.contains("gtfs_realtime_version:") => {
            FeedError::WrongKind("protobuf's text format; use the binary or JSON feed")
        }
        _ => FeedError::WrongKind("plain text, not a feed"),
    }
}
