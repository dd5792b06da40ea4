//! A message as plain text in parts. Channels add their own markup, and escape the text.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub tone: Tone,
    /// The line and what: "Red Line: Delays".
    pub title: String,
    /// The operator's own words, then anything that we add.
    pub paragraphs: Vec<String>,
    /// One per incident of a briefing.
    pub lines: Vec<Line>,
    /// Where, until when, and which operator says so.
    pub facts: Vec<String>,
    pub link: Option<String>,
    /// The open incident that buttons on the message would act on.
    pub incident: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub tone: Tone,
    pub title: String,
    pub text: String,
    pub link: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    Severe,
    Warning,
    #[default]
    Info,
    Planned,
    /// It is over, but nobody has said that service is normal.
    Over,
    Resumed,
}

impl Tone {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Severe => "⛔",
            Self::Warning => "⚠️",
            Self::Info => "ℹ️",
            Self::Planned => "🗓️",
            Self::Over => "☑️",
            Self::Resumed => "✅",
        }
    }
}

impl Card {
    pub fn heading(&self) -> String {
        format!("{} {}", self.tone.symbol(), self.title)
    }

    /// What a phone's notification shows.
    pub fn summary(&self) -> String {
        let first_line = self.lines.first().map(|line| &line.text);
        match first_line.or(self.paragraphs.first()) {
            Some(first) => format!("{} — {first}", self.title),
            None => self.title.clone(),
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        for line in &self.lines {
            write!(f, "\n{} {} — {}", line.tone.symbol(), line.title, line.text)?;
        }
        let facts = (!self.facts.is_empty()).then(|| self.facts.join(" · "));
        for text in self.paragraphs.iter().chain(&facts).chain(&self.link) {
            write!(f, "\n{text}")?;
        }
        Ok(())
    }
}
