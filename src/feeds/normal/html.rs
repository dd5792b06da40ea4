//! Turns HTML into text.
//!
//! Feeds do not say whether a text is HTML, and plain ones hold things like "<Express>" and
//! "<https://example.org>". So only the tags listed here count as markup.

use html_escape::decode_html_entities;
use html2text::render::TrivialDecorator;

/// The rest of a text is cut. The parser's work grows with the square of how deep tags nest.
const MAX_TAGS: usize = 2_000;
/// Wider than any text that is kept, so that no line is wrapped.
const WIDTH: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It begins a new line.
    Block,
    Item,
    Cell,
    Break,
    Inline,
    Title,
    /// html2text does with it what is wanted.
    Other,
}

struct Tag<'a> {
    kind: Kind,
    name: &'a str,
    is_closing: bool,
    /// Up to and with the `>`.
    attributes: &'a str,
    text_after: &'a str,
}

pub fn to_text(written: &str) -> String {
    if tags(written).next().is_some() {
        return render(written);
    }
    // Some feeds escape their HTML a second time.
    let unescaped = decode_html_entities(written);
    if tags(&unescaped).next().is_some() {
        return render(&unescaped);
    }
    decode_html_entities(&unescaped).into_owned()
}

fn render(html: &str) -> String {
    let rendered = html2text::config::with_decorator(TrivialDecorator::new())
        .allow_width_overflow()
        .string_from_read(simplified(html).as_bytes(), WIDTH);
    // An item that opens with a paragraph has its bullet on a line of its own.
    rendered.map_or_else(|_| html.to_owned(), |text| text.replace("•\n", "• "))
}

/// The same HTML in the few tags that html2text renders as plain lines. It would otherwise leave
/// out a table's caption and footer, and write "1st" with a `<sup>` as "1^{st}".
fn simplified(html: &str) -> String {
    // A text with no blocks is plain text with a link or some emphasis, and its line breaks count.
    let has_blocks = tags(html).any(|tag| matches!(tag.kind, Kind::Block | Kind::Item));
    let line_break = if has_blocks { "\n" } else { "<br>" };

    let mut pieces = html.split('<');
    let mut simple = pieces.next().unwrap_or_default().replace('\n', line_break);
    for piece in pieces.take(MAX_TAGS) {
        let (markup, text) = match Tag::parse(piece) {
            Some(tag) if tag.kind == Kind::Break => (tag.simplified(), tag.text_after.trim_start()),
            Some(tag) => (tag.simplified(), tag.text_after),
            None => ("&lt;".to_owned(), piece),
        };
        simple.push_str(&markup);
        simple.push_str(&text.replace('\n', line_break));
    }
    simple
}

fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    text.split('<').skip(1).filter_map(Tag::parse)
}

impl<'a> Tag<'a> {
    /// Reads what follows a `<`, if that is a tag or the start of a comment.
    fn parse(piece: &'a str) -> Option<Self> {
        let unslashed = piece.strip_prefix('/').unwrap_or(piece);
        let name_length = if unslashed.starts_with("!--") {
            "!--".len()
        } else {
            unslashed.find(|c: char| c.is_whitespace() || c == '/' || c == '>')?
        };
        let (name, rest) = unslashed.split_at(name_length);
        // A comment may hold tags, and then it does not end in this piece.
        let end = rest.find('>').map(|at| at + 1);
        let end = end.or((name == "!--").then_some(rest.len()))?;
        let (attributes, text_after) = rest.split_at(end);
        // "a <b and c> d" is a sentence.
        let is_sentence = attributes.contains(char::is_alphabetic)
            && !attributes.contains('=')
            && !name.starts_with('!');
        Some(Self {
            kind: kind_of(name).filter(|_| !is_sentence)?,
            name,
            is_closing: piece.starts_with('/'),
            attributes,
            text_after,
        })
    }

    fn simplified(&self) -> String {
        let slash = if self.is_closing { "/" } else { "" };
        let (before, name) = match self.kind {
            Kind::Item if !self.is_closing => ("<div>• ", "span"),
            Kind::Block | Kind::Item => (" ", "div"),
            Kind::Cell => (" ", "span"),
            Kind::Break => ("", "br"),
            Kind::Inline => ("", "span"),
            // The name of an icon or of a page is no more for reading than a style sheet is.
            Kind::Title => ("", "style"),
            Kind::Other => ("", self.name),
        };
        format!("{before}<{slash}{name}{}", self.attributes)
    }
}

fn kind_of(name: &str) -> Option<Kind> {
    Some(match name.to_ascii_lowercase().as_str() {
        "p" | "div" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "pre" | "center" | "blockquote"
        | "address" => Kind::Block,
        "article" | "aside" | "details" | "figcaption" | "figure" | "footer" => Kind::Block,
        "header" | "main" | "nav" | "section" | "summary" => Kind::Block,
        "ul" | "ol" | "dl" | "dt" | "dd" | "table" | "caption" | "thead" | "tbody" | "tfoot"
        | "tr" => Kind::Block,
        "li" => Kind::Item,
        "td" | "th" => Kind::Cell,
        "br" | "hr" => Kind::Break,
        "a" | "b" | "i" | "u" | "s" | "em" | "strong" | "span" | "font" | "big" | "small"
        | "sub" | "sup" => Kind::Inline,
        "abbr" | "cite" | "code" | "del" | "ins" | "mark" | "nobr" | "strike" | "time" | "tt" => {
            Kind::Inline
        }
        "button" | "col" | "colgroup" | "iframe" | "label" | "o:p" | "wbr" => Kind::Inline,
        "title" => Kind::Title,
        "!--" | "!doctype" | "html" | "head" | "body" | "link" | "meta" => Kind::Other,
        "img" | "script" | "style" | "svg" => Kind::Other,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feeds::normal::plain;

    fn shown(html: &str) -> String {
        plain::paragraphs(&to_text(html))
    }

    #[test]
    fn markup_becomes_lines_and_bullets() {
        let html = r#"<style>p{}</style><P title="a>b">Use <b>bus</b> &amp; tram<br/>today</p>
            <!-- <p>x</p> --><ul> <li><p>One</p></li> <li>Two</li></ul>"#;
        assert_eq!(shown(html), "Use bus & tram\ntoday\n• One\n• Two");
        assert_eq!(shown("&lt;b&gt;Caf&amp;eacute;&lt;/b&gt;"), "Café");
    }

    #[test]
    fn no_text_is_lost_or_run_together() {
        let table = "<table><caption>Buses</caption><tr><th>From<th>At<tr><td>Mill<td>9:00\
            <tfoot><tr><td>Free</table>";
        for (html, text) in [
            (table, "Buses\nFrom At\nMill 9:00\nFree"),
            (r#"<p><svg width="16"/> Use stand F</p>"#, "Use stand F"),
            ("<svg><title>icon</title><path/></svg>Walk", "Walk"),
            ("<head><title>Page</title><p>Walk", "Walk"),
            (
                "<ol>Either<li>walk</li>or wait</ol>",
                "Either\n• walk\nor wait",
            ),
            ("<section>A</section><h2>B</h2>C<hr>D", "A\nB\nC\nD"),
            (
                "The 1<sup>st</sup> <img src=a alt=Q> train",
                "The 1st Q train",
            ),
            (
                "<p>The <Express> takes <5 min</p>",
                "The <Express> takes <5 min",
            ),
            ("<b>Shut</b>\nWalk<br>\nor wait", "Shut\nWalk\nor wait"),
            ("<p>می\u{200c}رود स्टेशन 駅</p>", "می\u{200c}رود स्टेशन 駅"),
        ] {
            assert_eq!(shown(html), text, "{html}");
        }
    }

    #[test]
    fn text_that_is_not_html_is_kept() {
        for text in [
            "<!channel> <@U1>",
            "a < b > c",
            "a <b and c> d",
            "A <> B & C",
            "<https://a.example>",
            "https://a.example/?a=1&copy=2\n\nNext",
            "é<",
        ] {
            assert_eq!(to_text(text), text);
        }
    }

    #[test]
    fn a_text_is_cut_at_the_limit_of_tags_however_they_nest() {
        for tag in ["<div>", "<li>", "<b>", "<table><td colspan=99999999999>"] {
            let html = format!("Start{}End", tag.repeat(100_000));
            let text = shown(&html);
            assert!(text.starts_with("Start") && !text.contains("End"), "{tag}");
        }
    }
}
