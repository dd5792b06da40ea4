//! Turns HTML into text. Feeds do not say which of the two they send, so only known tags count as markup.

use html_escape::decode_html_entities;

const BLOCKS: &str = "address article blockquote body center dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 \
    header hr html li main nav ol p pre section table tbody tfoot thead tr ul";
const INLINE: &str = "a abbr b big br caption cite code col colgroup del em font i iframe img ins label link mark meta \
    nobr o:p s small span strike strong sub sup td th time tt u wbr !doctype";
/// Elements whose content is not for reading.
const HIDDEN: &str = "head script style svg title";

struct Tag<'a> {
    name: &'static str,
    is_closing: bool,
    after: &'a str,
}

pub fn to_text(written: &str) -> String {
    let stripped = without_tags(written);
    let decoded = decode_html_entities(&stripped);
    if stripped == written && decoded != written {
        // Some feeds escape their HTML once more.
        return decode_html_entities(&without_tags(&decoded)).into_owned();
    }
    decoded.into_owned()
}

fn without_tags(html: &str) -> String {
    let mut text = String::new();
    let mut hidden_by = None;
    let mut rest = html;
    while !rest.is_empty() {
        if let Some(comment) = rest.strip_prefix("<!--") {
            let after = comment.split_once("-->").map_or("", |(_, after)| after);
            rest = if text.ends_with('\n') {
                after.trim_start()
            } else {
                after
            };
        } else if let Some(tag) = Tag::opening(rest) {
            match hidden_by {
                Some(name) if tag.is_closing && name == tag.name => hidden_by = None,
                Some(_) => {}
                None if !tag.is_closing && find(HIDDEN, tag.name).is_some() => {
                    hidden_by = Some(tag.name)
                }
                None => tag.lay_out(&mut text),
            }
            // The layout comes from the tags, and not also from the line breaks after them.
            let breaks_line = tag.name == "br" || find(BLOCKS, tag.name).is_some();
            rest = if breaks_line {
                tag.after.trim_start()
            } else {
                tag.after
            };
        } else {
            let next_tag = rest
                .match_indices('<')
                .map(|(at, _)| at)
                .find(|at| *at > 0)
                .unwrap_or(rest.len());
            if hidden_by.is_none() {
                text.push_str(&rest[..next_tag]);
            }
            rest = &rest[next_tag..];
        }
    }
    text
}

impl<'a> Tag<'a> {
    /// The tag that `html` starts with.
    fn opening(html: &'a str) -> Option<Self> {
        let inside = html.strip_prefix('<')?;
        let end = closing_bracket(inside)?;
        let is_closing = inside.starts_with('/');
        let content = inside[..end].trim_matches('/');
        let (written_name, attributes) = content
            .split_once(char::is_whitespace)
            .unwrap_or((content, ""));
        let name = [BLOCKS, INLINE, HIDDEN]
            .into_iter()
            .find_map(|names| find(names, written_name))?;
        // "a <b and c> d" is a sentence.
        let is_markup =
            attributes.trim().is_empty() || attributes.contains('=') || name == "!doctype";
        is_markup.then(|| Self {
            name,
            is_closing,
            after: &inside[end + 1..],
        })
    }

    fn lay_out(&self, text: &mut String) {
        if find(BLOCKS, self.name).is_some() && !text.ends_with('\n') && !text.ends_with("• ") {
            text.push('\n');
        }
        text.push_str(match (self.name, self.is_closing) {
            ("br", _) => "\n",
            ("li", false) => "• ",
            ("td" | "th", true) => " ",
            _ => "",
        });
    }
}

/// Gives up at the next `<`, so that no text is scanned more than twice.
fn closing_bracket(inside: &str) -> Option<usize> {
    let mut is_quoted = false;
    let mut first = None;
    for (at, byte) in inside
        .bytes()
        .enumerate()
        .take_while(|(_, byte)| *byte != b'<')
    {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'>' if !is_quoted => return Some(at),
            b'>' => first = first.or(Some(at)),
            _ => {}
        }
    }
    first
}

fn find(names: &'static str, written: &str) -> Option<&'static str> {
    names
        .split(' ')
        .find(|name| name.eq_ignore_ascii_case(written))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_becomes_lines_and_bullets() {
        let html = r#"<style>p{}</style><P title="a>b">Use <b>bus</b> &amp; tram<br/>today</p><!-- x -->
            <ul> <li><p>One</p></li> <li>Two</li></ul>"#;
        assert_eq!(to_text(html).trim(), "Use bus & tram\ntoday\n• One\n• Two");
        assert_eq!(to_text("&lt;b&gt;Caf&amp;eacute;&lt;/b&gt;"), "Café");
    }

    #[test]
    fn text_that_is_not_html_is_kept() {
        for text in [
            "<!channel> <@U1>",
            "a < b > c",
            "a <b and c> d",
            "A <> B & C",
            "<https://a.example>",
            "é<",
        ] {
            assert_eq!(to_text(text), text);
        }
    }
}
