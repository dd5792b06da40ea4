//! What is typed, a line at a time.

use std::io::{self, BufRead, IsTerminal};

use anyhow::Result;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

const PROMPT: &str = "> ";

pub struct Lines {
    /// `None` when a program is at the other end.
    editor: Option<DefaultEditor>,
}

impl Lines {
    pub fn new(is_for_program: bool) -> Result<Self> {
        let is_interactive = !is_for_program && io::stdin().is_terminal();
        let editor = is_interactive.then(DefaultEditor::new).transpose()?;
        Ok(Self { editor })
    }

    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// `None` at the end of the input.
    pub fn read(&mut self) -> Result<Option<String>> {
        let Some(editor) = &mut self.editor else {
            return Ok(read_piped()?);
        };
        match editor.readline(PROMPT) {
            Ok(line) => {
                editor.add_history_entry(&line)?;
                Ok(Some(line))
            }
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Ok(Some(char::REPLACEMENT_CHARACTER.into()))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// A line that is not UTF-8 gets an answer like any other.
fn read_piped() -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    if io::stdin().lock().read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    let line = String::from_utf8_lossy(&bytes);
    Ok(Some(line.trim_end_matches(['\r', '\n']).to_owned()))
}
