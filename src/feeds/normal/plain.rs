//! Removes what cannot be seen from a text. PostgreSQL refuses NUL in JSON, and a terminal obeys
//! escape codes and changes of writing direction.

use std::sync::LazyLock;

use regex::Regex;

/// The non-joiner and the joiner, which shape Persian, Indic scripts and emoji.
const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];

/// A terminal's colour and cursor codes, whose tails would be left as text.
static TERMINAL_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9:;?]*[A-Za-z]").expect("the pattern is valid"));

/// What is left of other markup: BBCode, and the brackets of CDATA. `[B]` is a route.
static MARKUP_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\[(?:b|i|u)\]([^\[]*)\[/(?:b|i|u)\]|<!\[CDATA\[|\]\]>";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Also mends line breaks that were escaped twice.
pub fn without_codes(text: &str) -> String {
    let text = MARKUP_CODE.replace_all(text, "$1");
    text.replace("\\r\\n", "\n")
        .replace(".\\n", ".\n")
        .replace("\n\\n", "\n")
}

pub fn one_line(text: &str) -> String {
    let is_clean =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
    if text.split(' ').all(is_clean) {
        return text.to_owned();
    }
    let uncoloured = if text.contains('\u{1b}') {
        TERMINAL_CODE.replace_all(text, "")
    } else {
        text.into()
    };
    let mut visible = String::with_capacity(uncoloured.len());
    for c in uncoloured.chars().filter(|c| !is_invisible(*c)) {
        if !JOINERS.contains(&c) || visible.ends_with(can_be_joined) {
            visible.push(c);
        }
    }
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In the alphabets before Arabic in Unicode, a joiner would only hide a word from searches.
fn can_be_joined(c: char) -> bool {
    c >= '\u{600}' && !c.is_whitespace() && !JOINERS.contains(&c)
}

/// Keeps line breaks, with at most one empty line in a row.
pub fn paragraphs(text: &str) -> String {
    let unix = text.replace("\r\n", "\n");
    let mut lines: Vec<String> = unix
        .split(['\n', '\r', '\u{2028}', '\u{2029}'])
        .map(one_line)
        .collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim().to_owned()
}

fn is_invisible(c: char) -> bool {
    let is_zero_width = matches!(
        c,
        '\u{ad}' | '\u{34f}' | '\u{180e}' | '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}'
    );
    let is_direction_mark = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}');
    let is_private_or_tag = matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{e0000}'..='\u{e007f}');
    let has_no_glyph = matches!(c, '\u{fff9}'..='\u{fffc}' | '\u{fffe}' | '\u{ffff}');
    (c.is_control() && !c.is_whitespace())
        || is_zero_width
        || is_direction_mark
        || sets_direction
        || is_private_or_tag
        || has_no_glyph
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_visible_text_and_single_gaps_remain() {
        assert_eq!(
            one_line(" Re\0d\u{200b}\t\u{202e}Line\u{a0}\r\n\u{1b}shut "),
            "Red Line shut"
        );
        assert_eq!(
            paragraphs("\nOne \r\ntwo\n \n\n\nthree\n"),
            "One\ntwo\n\nthree"
        );
    }

    #[test]
    fn joiners_stay_only_where_they_shape_the_text() {
        for shaped in ["می\u{200c}رود", "👩\u{200d}🦽"] {
            assert_eq!(one_line(shaped), shaped);
        }
        assert_eq!(one_line("\u{200d}Re\u{200c}d \u{200d} Line"), "Red Line");
    }

    #[test]
    fn colour_codes_go_whole() {
        assert_eq!(
            one_line("\u{1b}[1;32mRed\u{1b}[0m Line [32m]"),
            "Red Line [32m]"
        );
    }
}
