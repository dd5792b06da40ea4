//! Names a body that is not the feed it should be.

use clap::ValueEnum;

use super::FeedError;
use super::error::quotable;
use crate::config::Format;

const OPENING_CHARS: usize = 16_384;
const HTML_ROOTS: [&str; 12] = [
    "!doctype html",
    "html",
    "head",
    "body",
    "title",
    "meta",
    "script",
    "h1",
    "h2",
    "div",
    "center",
    "br",
];
const SIGNATURES: [(&[u8], &str); 6] = [
    (
        b"PK\x03\x04",
        "a zip archive, not an alerts feed; a static GTFS belongs under `gtfs`",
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
    let name = |format: Format| {
        format
            .to_possible_value()
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    };
    let (configured, found) = (name(configured), name(found));
    Err(FeedError::Unexpected(format!(
        "the body looks like \"{found}\", but the format is set to \"{configured}\"; set it to \"{found}\" or \"auto\""
    )))
}

pub fn known_file(body: &[u8]) -> Option<FeedError> {
    SIGNATURES
        .iter()
        .find(|(signature, _)| body.starts_with(signature))
        .map(|(_, name)| FeedError::WrongKind(name))
}

/// Goes by the first tag, since feeds hold HTML too.
pub fn html_page(markup: &str) -> Option<FeedError> {
    let opening: String = markup.chars().take(OPENING_CHARS).collect();
    let lower = opening.to_ascii_lowercase();
    let mut rest = lower.trim_start();
    while let Some((_, end)) = [("<?", ">"), ("<!--", "-->")]
        .iter()
        .find(|(start, _)| rest.starts_with(start))
    {
        rest = rest.split_once(end)?.1.trim_start();
    }
    let tag = rest.strip_prefix('<')?;
    let is_root = |root: &&str| {
        tag.strip_prefix(root)
            .is_some_and(|after| !after.starts_with(char::is_alphanumeric))
    };
    let title = ["<title", "<h1"].iter().find_map(|tag| {
        let at = lower.find(tag)?;
        let (_, inside) = opening[at..].split_once('>')?;
        Some(quotable(&html_escape::decode_html_entities(
            inside.split('<').next()?,
        )))
        .filter(|title| !title.is_empty())
    });
    HTML_ROOTS.iter().any(is_root).then(|| match title {
        Some(title) => FeedError::Unexpected(format!(
            "the body is an HTML page titled {title}, not a feed"
        )),
        None => FeedError::WrongKind("an HTML page, not a feed"),
    })
}
