//! A verdict in words, and the message before leaving.

use jiff::Timestamp;

use super::card::{Card, Tone};
use super::{briefing, train};
use crate::commute::{Outlook, Verdict};
use crate::transit::{Zone, text};

const LISTED: usize = 8;

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Clear => "No disruption is reported",
            Self::Minor => "Running, with some disruption",
            Self::Unknown => "I cannot be sure",
            Self::Disrupted => "Disrupted",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Clear => Tone::Resumed,
            Self::Minor | Self::Unknown => Tone::Warning,
            Self::Disrupted => Tone::Severe,
        }
    }
}

pub fn card(
    name: Option<&str>,
    ride: Option<&[String; 2]>,
    outlook: &Outlook,
    zone: &Zone,
    now: Timestamp,
) -> Card {
    let ride = ride.map(|[from, to]| format!("{from} to {to}"));
    let subject = name.or(ride.as_deref()).unwrap_or("Your commute");
    let verdict = outlook.verdict;
    let stories = outlook.stories.iter().take(LISTED);
    let others = outlook.stories.len().saturating_sub(LISTED);
    let mut paragraphs = Vec::from_iter((others > 0).then(|| format!("…and {others} more.")));
    paragraphs.extend(
        outlook
            .train
            .iter()
            .map(|it| train::prospect(it, zone, now)),
    );
    if verdict == Verdict::Unknown {
        let cause = match outlook.without_alerts {
            Some(_) => "Its operator publishes no alerts, and I have no live times for it",
            None => "Some of its alerts are out of reach",
        };
        paragraphs.push(format!("{cause}, so no news does not mean good service."));
    }
    Card {
        tone: verdict.tone(),
        title: format!("{}: {}", text::shorten(subject, 100), verdict.label()),
        lines: stories.map(|story| briefing::line(story, now)).collect(),
        paragraphs,
        ..Card::default()
    }
}
