//! Text with nothing in it that cannot be seen.

pub fn one_line(text: &str) -> String {
    let visible: String = text.chars().filter(|c| !is_invisible(*c)).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Keeps line breaks, with at most one empty line in a row.
pub fn paragraphs(text: &str) -> String {
    let unix = text.replace("\r\n", "\n");
    let mut lines: Vec<String> = unix.split(['\n', '\r', '\u{2028}', '\u{2029}']).map(one_line).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim().to_owned()
}

fn is_invisible(c: char) -> bool {
    let is_zero_width =
        matches!(c, '\u{ad}' | '\u{34f}' | '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    let is_bidi = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}');
    let has_no_glyph = matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fff9}'..='\u{fffc}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}');
    (c.is_control() && !c.is_whitespace()) || is_zero_width || is_bidi || has_no_glyph
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_visible_text_and_single_gaps_remain() {
        assert_eq!(one_line(" Re\0d\u{200b}\t\u{202e}Line\u{a0}\r\n\u{1b}shut "), "Red Line shut");
        assert_eq!(paragraphs("\nOne \r\ntwo\n \n\n\nthree\n"), "One\ntwo\n\nthree");
    }
}
