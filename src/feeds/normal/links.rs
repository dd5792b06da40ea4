//! The links of an alert: its own, and those within its text.

use std::sync::LazyLock;

use html_escape::decode_html_entities;
use linewatch_core::transit::{Link, text};
use linewatch_core::wording::without_icons;
use regex::Regex;
use url::Url;

use super::{html, plain};

const MAX_URL_BYTES: usize = 2_000;
const MAX_LABEL_CHARS: usize = 80;
pub const MAX_LINKS: usize = 10;

static HREF: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i)\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn web_link(written: &str) -> Option<String> {
    let url = Url::parse(&plain::one_line(written)).ok()?;
    let is_web = matches!(url.scheme(), "http" | "https");
    (is_web && url.as_str().len() <= MAX_URL_BYTES).then(|| url.into())
}

/// The web links of a text that may be HTML. `base` is the alert's own link.
pub fn within(written: &str, base: Option<&str>) -> Vec<Link> {
    let link = |anchor: html::Anchor| {
        let quoted = HREF.captures(&anchor.attributes)?;
        let href = quoted.iter().skip(1).flatten().next()?.as_str();
        let url = absolute(&decode_html_entities(href), base)?;
        let label = without_icons(&plain::one_line(&decode_html_entities(&anchor.text)));
        let label = if url.contains(&label) { "" } else { &label };
        Some(Link {
            label: text::shorten(label, MAX_LABEL_CHARS),
            url,
        })
    };
    let anchors = html::anchors(written).into_iter();
    anchors.filter_map(link).collect()
}

fn absolute(href: &str, base: Option<&str>) -> Option<String> {
    if href.starts_with("//") {
        web_link(&format!("https:{href}"))
    } else if href.starts_with('/') {
        web_link(Url::parse(base?).ok()?.join(href).ok()?.as_str())
    } else {
        web_link(href)
    }
}
