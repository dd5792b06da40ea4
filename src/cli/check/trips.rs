//! What share of a trip feed's trips the timetable has.

use anyhow::Result;
use jiff::Timestamp;
use linewatch_core::live::{FRESH_FOR, Tally};
use linewatch_core::transit::{Timetable, text};
use serde_json::{Value, json};

use crate::cli::source::Body;
use crate::cli::trip_feeds;
use crate::config::{OperatorConfig, Reading};
use crate::feeds;

pub struct TripReport {
    feed: String,
    outcome: Result<Matched>,
}

struct Matched {
    made_at: Option<Timestamp>,
    tally: Tally,
}

impl TripReport {
    pub async fn of_operator(
        operator: &OperatorConfig,
        reading: &Reading,
        timetable: &Timetable,
    ) -> Vec<Self> {
        let bodies = trip_feeds::download_all(operator).await;
        let report = |(index, body): (usize, Result<Body>)| Self {
            feed: trip_feeds::name(operator, index),
            outcome: body.and_then(|body| matched(&body, reading, timetable)),
        };
        bodies.into_iter().enumerate().map(report).collect()
    }

    /// `None` unless the body holds trip updates.
    pub fn of_body(body: &Body, reading: &Reading, timetable: &Timetable) -> Option<Self> {
        let (_, count) = feeds::glance_at_trips(&body.bytes, reading).ok()?;
        (count > 0).then(|| Self {
            feed: "the feed".to_owned(),
            outcome: matched(body, reading, timetable),
        })
    }

    pub fn json(&self) -> Value {
        match &self.outcome {
            Ok(Matched { made_at, tally }) => json!({
                "feed": self.feed,
                "dated": made_at,
                "trips": tally.total(),
                "matched": tally.matched(),
                "by": tally,
            }),
            Err(error) => json!({"feed": self.feed, "error": format!("{error:#}")}),
        }
    }

    pub fn lines(&self, now: Timestamp) -> Vec<String> {
        let feed = &self.feed;
        let Matched { made_at, tally } = match &self.outcome {
            Ok(matched) => matched,
            Err(error) => return vec![format!("warning: {feed} gives no live times: {error:#}")],
        };
        let mut lines = vec![format!("In {feed}, {}.", share(*tally))];
        let age = made_at.map(|at| now.duration_since(at));
        if let Some(age) = age.filter(|age| *age > FRESH_FOR) {
            let age = text::rough(age);
            lines.push(format!(
                "warning: {feed} is {age} old, too old for live times"
            ));
        }
        lines
    }
}

/// At the feed's own time, so that a capture matches as it did when it was made.
fn matched(body: &Body, reading: &Reading, timetable: &Timetable) -> Result<Matched> {
    let (made_at, _) = feeds::glance_at_trips(&body.bytes, reading)?;
    let now = made_at.unwrap_or_else(Timestamp::now);
    let tally = trip_feeds::predict(body, reading, timetable, now)?.tally;
    Ok(Matched { made_at, tally })
}

fn share(tally: Tally) -> String {
    let Some(percent) = (100 * tally.matched()).checked_div(tally.total()) else {
        return "there are no trips".to_owned();
    };
    let ways = [
        (tally.by_id, "by id"),
        (tally.by_similar_id, "by a similar id"),
        (tally.by_start, "by route and start time"),
        (tally.added, "as added"),
    ];
    let ways = ways.into_iter().filter(|(count, _)| *count > 0);
    let ways = Vec::from_iter(ways.map(|(count, way)| format!("{count} {way}")));
    let trips = text::count(tally.total(), "trip");
    let share = format!("{} of {trips} matched ({percent}%)", tally.matched());
    if ways.is_empty() {
        return share;
    }
    format!("{share}: {}", ways.join(", "))
}
