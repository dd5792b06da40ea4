//! Turns HTML into text.
//!
//! Feeds do not say whether a text is HTML. `tags` decides what in it is markup.

use html_escape::decode_html_entities;
use html2text::render::TrivialDecorator;

use super::tags::{self, Kind, Piece, Tag};

/// The rest of a text is cut. The parser's work grows with the square of how deep tags nest.
const MAX_TAGS: usize = 2_000;
/// Wider than any text that is kept, so that no line is wrapped.
const WIDTH: usize = 100_000;

pub fn to_text(written: &str) -> String {
    if let Some(text) = render(written) {
        return text;
    }
    // Some feeds escape their HTML a second time.
    let unescaped = decode_html_entities(written);
    render(&unescaped).unwrap_or_else(|| decode_html_entities(&unescaped).into_owned())
}

/// An `<a>` element, with its entities not yet decoded.
pub struct Anchor {
    pub attributes: String,
    pub text: String,
}

pub fn anchors(written: &str) -> Vec<Anchor> {
    let found = anchors_in(written);
    if found.is_empty() && written.contains("&lt;") {
        anchors_in(&decode_html_entities(written))
    } else {
        found
    }
}

fn anchors_in(html: &str) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    let mut is_inside = false;
    let pieces = tags::read(html, MAX_TAGS);
    for tag in pieces.iter().filter_map(|piece| piece.tag.as_ref()) {
        if tag.name.eq_ignore_ascii_case("a") {
            is_inside = !tag.is_closing;
            anchors.extend(is_inside.then(|| Anchor {
                attributes: tag.attributes.to_owned(),
                text: String::new(),
            }));
        }
        if let Some(anchor) = anchors.last_mut().filter(|_| is_inside) {
            anchor.text.push_str(tag.shown_text());
        }
    }
    anchors
}

/// `None` if it has no markup.
fn render(html: &str) -> Option<String> {
    let pieces = tags::read(html, MAX_TAGS);
    if pieces.iter().all(|piece| piece.tag.is_none()) {
        return None;
    }
    let opening = html.split('<').next().unwrap_or_default();
    let rendered = html2text::config::with_decorator(TrivialDecorator::new())
        .allow_width_overflow()
        .string_from_read(simplified(opening, &pieces).as_bytes(), WIDTH);
    // An item that opens with a paragraph has its bullet on a line of its own.
    Some(rendered.map_or_else(|_| html.to_owned(), |text| text.replace("•\n", "• ")))
}

/// The same HTML in the few tags that html2text renders as plain lines. It would otherwise leave
/// out a table's caption and footer, and write "1st" with a `<sup>` as "1^{st}".
fn simplified(opening: &str, pieces: &[Piece]) -> String {
    // A text with no blocks is plain text with a link or some emphasis, and its line breaks count.
    let mut tags = pieces.iter().filter_map(|piece| piece.tag.as_ref());
    let has_blocks = tags.any(|tag| matches!(tag.kind, Kind::Block | Kind::Item));
    let line_break = if has_blocks { "\n" } else { "<br>" };

    let mut simple = opening.replace('\n', line_break);
    for piece in pieces {
        let (markup, text) = match &piece.tag {
            Some(tag) if tag.kind == Kind::Break => (simple_tag(tag), tag.text_after.trim_start()),
            Some(tag) => (simple_tag(tag), tag.shown_text()),
            None => ("&lt;".to_owned(), piece.written),
        };
        simple.push_str(&markup);
        simple.push_str(&text.replace('\n', line_break));
    }
    simple
}

fn simple_tag(tag: &Tag) -> String {
    let slash = if tag.is_closing { "/" } else { "" };
    let (before, name) = match tag.kind {
        Kind::Item if !tag.is_closing => ("<div>• ", "span"),
        Kind::Block | Kind::Item => (" ", "div"),
        Kind::Cell => (" ", "span"),
        Kind::Break => ("", "br"),
        Kind::Inline => ("", "span"),
        // The name of an icon or of a page is no more for reading than a style sheet is.
        Kind::Title => ("", "style"),
        Kind::Other => ("", tag.name),
    };
    let simple = format!("{before}<{slash}{name}{}", tag.attributes);
    // The brackets let the text of an icon's `alt` be told from the words around it.
    if tag.name == "img" && tag.attributes.to_ascii_lowercase().contains(" icon\"") {
        format!("[{simple}]")
    } else {
        simple
    }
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
            (
                r#"<i class="material-icons">directions_bus</i> Walk"#,
                "Walk",
            ),
            (r#"<img src=a alt="Snow icon"> Walk"#, "[Snow icon] Walk"),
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
            (
                "<p>Take the <B> or <S> from the <head> end <b>now</b></p>",
                "Take the <B> or <S> from the <head> end now",
            ),
            (
                "<b>Shut <p> Walk<P>Wait<BR>Go <LI> Ride",
                "Shut\nWalk\nWait\nGo\n• Ride",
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
            "Board at the <head> of the train; no trains after 9pm",
            "Take the <S> shuttle, the <B> or the <H1>",
            "<A><B><P> trains skip the <main> hall and <center> platform",
            "Take the <s> or <b>, and see <link>, <title>, <style>, <script> or <img>.",
            "Board at the <head>of the train",
            "乘坐<S>线",
            "Go left <!-- then right",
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
