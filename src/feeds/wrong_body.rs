//! Names a body that is not the feed it should be.

use super::error::FeedError;
use crate::config::Format;

const OPENING_CHARS: usize = 16_384;
const HTML_ROOTS: &str = "!doctype html,html,head,body,title,meta,script,h1,h2,div,center,br";
const SIGNATURES: [(&[u8], &str); 6] = [
    (
        b"PK\x03\x04",
        "a zip archive, not an alerts feed; a timetable belongs under `gtfs`",
    ),
    (b"PK\x05\x06", "an empty zip archive, not an alerts feed"),
    (b"%PDF-", "a PDF document, not a feed"),
    (b"\x89PNG", "an image, not a feed"),
    (b"\xff\xd8\xff", "an image, not a feed"),
    (
        b"\x28\xb5\x2f\xfd",
        "compressed with zstd, and only gzip can be read",
    ),
];

/// Refuses a feed in another format than the configured one.
pub fn expect(configured: Format, found: Format) -> Result<(), FeedError> {
    if configured == Format::Auto || configured == found {
        return Ok(());
    }
    let configured = configured.name();
    let found = found.name();
    Err(FeedError::Unexpected(format!(
        "the body looks like \"{found}\", but the format is set to \"{configured}\"; \
         set it to \"{found}\" or \"auto\""
    )))
}

pub fn refuse_other_files(body: &[u8]) -> Result<(), FeedError> {
    match SIGNATURES.iter().find(|(start, _)| body.starts_with(start)) {
        Some((_, kind)) => Err(FeedError::WrongKind(kind)),
        None => Ok(()),
    }
}

/// Names text that is neither markup nor JSON.
pub fn plain_text(text: &str) -> FeedError {
    match text.trim() {
        "" => FeedError::Empty,
        text if text.contains("gtfs_realtime_version:") => {
            FeedError::WrongKind("protobuf's text format; use the binary or JSON feed")
        }
        _ => FeedError::WrongKind("plain text, not a feed"),
    }
}

/// Goes by the first tag, since feeds hold HTML too.
pub fn html_page(markup: &str) -> Option<FeedError> {
    let opening: String = markup.chars().take(OPENING_CHARS).collect();
    let lower = opening.to_ascii_lowercase();
    let first_tag = after_prolog(&lower)?.strip_prefix('<')?;
    let is_root = |root: &str| {
        let after_name = first_tag.strip_prefix(root);
        after_name.is_some_and(|after| !after.starts_with(char::is_alphanumeric))
    };
    if !HTML_ROOTS.split(',').any(is_root) {
        return None;
    }
    let text_of = |tag: &str| {
        let (_, after_tag) = opening[lower.find(tag)?..].split_once('>')?;
        let written = after_tag.split('<').next()?;
        let text = html_escape::decode_html_entities(written);
        (!text.trim().is_empty()).then(|| text.into_owned())
    };
    Some(match text_of("<title").or_else(|| text_of("<h1")) {
        Some(title) => FeedError::TitledPage(title),
        None => FeedError::WrongKind("an HTML page, not a feed"),
    })
}

/// Skips the declarations and comments that come before the first tag.
fn after_prolog(markup: &str) -> Option<&str> {
    let mut rest = markup.trim_start();
    loop {
        let end = match rest {
            _ if rest.starts_with("<?") => ">",
            _ if rest.starts_with("<!--") => "-->",
            _ => return Some(rest),
        };
        rest = rest.split_once(end)?.1.trim_start();
    }
}
