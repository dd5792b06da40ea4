//! A message as plain text in parts. Channels choose the markup, and never read any in it.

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
    /// Where, until when, and on whose word.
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
        let first = self
            .lines
            .first()
            .map(|line| &line.text)
            .or(self.paragraphs.first());
        first.map_or_else(
            || self.title.clone(),
            |first| format!("{} — {first}", self.title),
        )
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        for line in &self.lines {
            write!(f, "\n{} {} — {}", line.tone.symbol(), line.title, line.text)?;
        }
        let facts = (!self.facts.is_empty()).then(|| self.facts.join(" · "));
        self.paragraphs
            .iter()
            .chain(&facts)
            .chain(&self.link)
            .try_for_each(|text| write!(f, "\n{text}"))
    }
}
