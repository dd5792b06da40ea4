//! Turns HTML into text.
//!
//! Feeds do not say whether a text is HTML, and plain ones hold things like "<Express>" and
//! "<https://example.org>". So only the tags listed here count as markup.

use html_escape::decode_html_entities;
use html2text::render::TrivialDecorator;

/// These begin a new line.
const BLOCKS: &str = "address article aside blockquote caption center dd details div dl dt \
    figcaption figure footer h1 h2 h3 h4 h5 h6 header li main nav ol p pre section summary table \
    tbody tfoot thead tr ul";
const INLINE: &str = "a abbr b big button cite code col colgroup del em font i iframe ins label \
    mark nobr o:p s small span strike strong sub sup td th time tt u wbr";
const OTHERS: &str = "!doctype body br head hr html img link meta script style svg title";

/// The rest of a text is cut. The parser's work grows with the square of how deep tags nest.
const MAX_TAGS: usize = 2_000;
/// Wider than any text that is kept, so that no line is wrapped.
const WIDTH: usize = 100_000;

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
    let has_blocks = tags(html).any(|name| is_among(BLOCKS, name));
    let line_break = if has_blocks { "\n" } else { "\n<br>" };

    let mut pieces = html.split('<');
    let mut simple = pieces.next().unwrap_or_default().replace('\n', line_break);
    for piece in pieces.take(MAX_TAGS) {
        let Some(name) = tag_name(piece) else {
            simple.push_str("&lt;");
            simple.push_str(&piece.replace('\n', line_break));
            continue;
        };
        let is_closing = piece.starts_with('/');
        let after_name = &piece[usize::from(is_closing) + name.len()..];
        let (attributes, text) = after_name.split_at(after_name.find('>').map_or(0, |at| at + 1));
        let name = name.to_ascii_lowercase();
        let text = if name == "br" {
            text.trim_start()
        } else {
            text
        };
        simple.push_str(&simple_tag(&name, is_closing));
        simple.push_str(attributes);
        simple.push_str(&text.replace('\n', line_break));
    }
    simple
}

/// What stands for a tag, up to its attributes.
fn simple_tag(name: &str, is_closing: bool) -> String {
    let slash = if is_closing { "/" } else { "" };
    match name {
        "li" if !is_closing => "<div>• <span".to_owned(),
        "td" | "th" => format!(" <{slash}span"),
        "hr" => "<br".to_owned(),
        // The name of an icon or of the page is not for reading.
        "title" => format!("<{slash}style"),
        _ if is_among(BLOCKS, name) => format!(" <{slash}div"),
        _ if is_among(INLINE, name) => format!("<{slash}span"),
        _ => format!("<{slash}{name}"),
    }
}

fn tags(text: &str) -> impl Iterator<Item = &str> {
    text.split('<').skip(1).filter_map(tag_name)
}

/// The name of the tag or the opening of the comment, if the text after a `<` is one.
fn tag_name(after_bracket: &str) -> Option<&str> {
    if after_bracket.starts_with("!--") {
        return Some("!--");
    }
    let (inside, _) = after_bracket.split_once('>')?;
    let inside = inside.strip_prefix('/').unwrap_or(inside);
    let inside = inside.trim_end_matches('/');
    let (name, attributes) = inside
        .split_once(char::is_whitespace)
        .unwrap_or((inside, ""));
    // "a <b and c> d" is a sentence.
    let is_sentence = attributes.contains(char::is_alphabetic)
        && !attributes.contains('=')
        && !name.starts_with('!');
    let is_known = [BLOCKS, INLINE, OTHERS]
        .iter()
        .any(|names| is_among(names, name));
    (is_known && !is_sentence).then_some(name)
}

fn is_among(names: &str, name: &str) -> bool {
    names
        .split(' ')
        .any(|known| known.eq_ignore_ascii_case(name))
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
