//! A message as plain text in parts. Channels add their own markup, and escape the text.

use std::fmt;

use crate::transit::{Link, text};

const SUMMARY_CHARS: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub tone: Tone,
    /// The line and what: "Red Line: Delays".
    pub title: String,
    /// The operator's own words, then anything that we add. Each may have several lines.
    pub paragraphs: Vec<String>,
    /// One per incident of a briefing.
    pub lines: Vec<Line>,
    /// Where, until when, and which operator says so.
    pub facts: Vec<String>,
    pub links: Links,
    /// The open incident that buttons on the message would act on.
    pub incident: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub tone: Tone,
    pub title: String,
    pub text: String,
    /// What the description adds. It may be empty.
    pub detail: String,
    pub links: Links,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    /// The operator's page about the alert.
    pub details: Option<String>,
    pub in_text: Vec<Link>,
    /// Our own page, for when the text is cut and the operator gives no link. It is only a path
    /// until a channel that knows our public URL completes it.
    pub incident_page: Option<String>,
}

impl Links {
    /// Each link's label and URL.
    pub fn labelled(&self) -> impl Iterator<Item = (&str, &str)> {
        let in_text = self.in_text.iter().map(|link| match link.label.as_str() {
            "" => (link.url.as_str(), link.url.as_str()),
            label => (label, link.url.as_str()),
        });
        in_text.chain(self.details.as_deref().map(|url| ("Details", url)))
    }

    fn as_lines(&self) -> impl Iterator<Item = String> {
        let in_text = self.in_text.iter().map(|link| match link.label.as_str() {
            "" => link.url.clone(),
            label => format!("{label}: {}", link.url),
        });
        in_text.chain(self.details.clone())
    }
}

impl Line {
    pub fn text_and_detail(&self) -> String {
        match self.detail.as_str() {
            "" => self.text.clone(),
            detail => format!("{} — {detail}", self.text),
        }
    }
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
            Some(first) => format!("{} — {}", self.title, text::shorten(first, SUMMARY_CHARS)),
            None => self.title.clone(),
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        for line in &self.lines {
            write!(
                f,
                "\n{} {} — {}",
                line.tone.symbol(),
                line.title,
                line.text_and_detail()
            )?;
            for link in line.links.as_lines() {
                write!(f, " {link}")?;
            }
        }
        let facts = (!self.facts.is_empty()).then(|| self.facts.join(" · "));
        let links: Vec<String> = self.links.as_lines().collect();
        for text in self.paragraphs.iter().chain(&facts).chain(&links) {
            write!(f, "\n{text}")?;
        }
        Ok(())
    }
}
