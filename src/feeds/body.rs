//! Unpacks a body, and tells what kind of thing it is.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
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
            decoder.read_to_end(&mut unpacked).map_err(|_| FeedError::Damaged("gzipped body"))?;
            body = Cow::Owned(unpacked);
        }
    }
    if body.len() > limit.0 { Err(FeedError::TooLarge(limit)) } else { Ok(body) }
}

impl<'a> Content<'a> {
    /// The first bytes of protobuf can pass for a line break and a brace, but control bytes soon follow.
    pub fn of(body: &'a [u8]) -> Self {
        let is_binary = body.iter().take(16).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
        match Encoding::for_bom(body) {
            Some((encoding, mark)) if encoding == UTF_8 => Self::Text(repaired_utf8(&body[mark..])),
            Some((encoding, _)) => Self::Text(encoding.decode_with_bom_removal(body).0),
            None if is_binary => Self::Binary(body),
            None => Self::Text(repaired_utf8(body)),
        }
    }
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

/// Names text that no format reads.
pub fn refuse(text: &str) -> FeedError {
    let opening = text.trim_start().chars().take(4096).collect::<String>().to_lowercase();
    let is_markup = opening.starts_with('<');
    let has_html_tag = ["<!doctype html", "<html", "<head>", "<body", "<h1"].iter().any(|tag| opening.contains(tag));
    FeedError::WrongKind(match opening.as_str() {
        "" => return FeedError::Empty,
        _ if is_markup && has_html_tag => "an HTML page, not a feed",
        _ if is_markup => "XML, not GTFS-Realtime",
        _ if opening.starts_with('[') => "a JSON list, not GTFS-Realtime",
        _ if opening.contains("gtfs_realtime_version:") => "protobuf's text format; use the binary or JSON feed",
        _ => "plain text, not a feed",
    })
}
