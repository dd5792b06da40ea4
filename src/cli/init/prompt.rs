//! Questions on standard output, and their answers from a terminal or a pipe.

use std::fmt::Display;
use std::io::Write;

use anyhow::{Context, Result};

use crate::cli::chat::lines::Lines;
use crate::cli::output;

const UNFINISHED: &str = "stopped before the last answer, so nothing was written";

pub struct Prompt {
    lines: Lines,
}

impl Prompt {
    pub fn new() -> Result<Self> {
        let lines = Lines::new(false)?;
        Ok(Self { lines })
    }

    pub fn say(&self, text: impl Display) -> Result<()> {
        Ok(writeln!(output::stdout(), "{text}")?)
    }

    /// The answer is never blank. The number of a choice gives its label.
    pub fn ask(&mut self, question: &str, choices: &[&str]) -> Result<String> {
        loop {
            match self.ask_optional(question, choices)? {
                Some(answer) => return Ok(answer),
                None => self.say("This one needs an answer.")?,
            }
        }
    }

    /// `None` for a blank line.
    pub fn ask_optional(&mut self, question: &str, choices: &[&str]) -> Result<Option<String>> {
        self.say(format!("\n{question}"))?;
        for (index, label) in choices.iter().enumerate() {
            self.say(format!("  {}. {}", index + 1, output::one_line(label)))?;
        }
        let line = self.lines.read()?.context(UNFINISHED)?;
        let answer = chosen(line.trim(), choices).unwrap_or(line.trim());
        Ok((!answer.is_empty()).then(|| answer.to_owned()))
    }

    /// Says why an answer was not taken.
    pub fn refuse(&self, cause: &str) -> Result<()> {
        let cause = cause.trim_end_matches('.');
        let end = if cause.ends_with('?') { "" } else { "." };
        self.say(format!("That will not do: {cause}{end}"))
    }
}

fn chosen<'a>(typed: &str, choices: &[&'a str]) -> Option<&'a str> {
    let number: usize = typed.trim_end_matches('.').parse().ok()?;
    choices.get(number.checked_sub(1)?).copied()
}
