//! All that a command prints passes through here, so that text stays text in a terminal.
//!
//! A character that a terminal would obey is written as JSON writes it: `\u001b`. So it shows in
//! text, and output that is JSON keeps its meaning.

#![expect(clippy::disallowed_methods, reason = "all other code comes here")]

use std::fmt::Display;
use std::io::{self, Write};

use linewatch_core::transit::text::is_command;

/// Escapes all but line breaks and tabs.
pub struct Output<W>(pub W);

pub fn stdout() -> Output<io::Stdout> {
    Output(io::stdout())
}

pub fn stderr() -> Output<io::Stderr> {
    Output(io::stderr())
}

/// For stored text, in which a line break could forge a line of ours.
pub fn one_line(text: impl Display) -> String {
    escape(&text.to_string(), &[])
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if !is_command(character) || kept.contains(&character) => escaped.push(character),
            '\n' => escaped.push_str("\\n"),
            _ => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    escaped
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let escaped = escape(&String::from_utf8_lossy(bytes), &['\n', '\t']);
        self.0.write_all(escaped.as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const HOSTILE: &str = "é\x1b[2J\r\u{9b}\u{202e}\u{2028}\n";

    #[test]
    fn commands_to_a_terminal_are_shown_and_json_keeps_its_meaning() {
        assert_eq!(one_line(HOSTILE), r"é\u001b[2J\u000d\u009b\u202e\u2028\n");

        let mut out = Output(Vec::new());
        write!(out, "{:#}", json!([HOSTILE])).unwrap();
        let written = String::from_utf8(out.0).unwrap();
        assert!(!written.replace('\n', "").contains(is_command), "{written}");
        assert_eq!(written.parse::<Value>().unwrap(), json!([HOSTILE]));
    }
}
