//! Feeds that serve one alert, and add churn to it.

use jiff::{SignedDuration, Timestamp};

use crate::timelines::harness::*;
use crate::transit::{Alert, Effect, Period, Selector, Severity};

pub const START: &str = "Mon 2 Mar 07:00";
pub const HEADER: &str = "Red Line trains are delayed 10 minutes by a broken rail near Birch.";
const ADVICE: [&str; 4] = [
    "Take bus 7 from Market.",
    "Tickets are accepted on ferries.",
    "Please allow extra time.",
    "Staff on platform 2 can help.",
];

/// One way for a feed to keep changing an alert.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise {
    ClockInHeader,
    ClockInDescription,
    Counter,
    Token,
    RotatingAdvice,
    EndAnHourOn,
    StartOnAFastClock,
    // In the rest, two servers disagree.
    Effect,
    Severity,
    End,
    Routes,
    Stops,
    Wording,
}

pub const ALL: [Noise; 13] = [
    Noise::ClockInHeader,
    Noise::ClockInDescription,
    Noise::Counter,
    Noise::Token,
    Noise::RotatingAdvice,
    Noise::EndAnHourOn,
    Noise::StartOnAFastClock,
    Noise::Effect,
    Noise::Severity,
    Noise::End,
    Noise::Routes,
    Noise::Stops,
    Noise::Wording,
];

#[derive(Clone, Debug)]
pub struct Feed {
    pub noises: Vec<Noise>,
    pub has_new_ids: bool,
    /// For how many polls each server answers, in turn and over again.
    pub turns: Vec<i64>,
}

pub fn trouble() -> Alert {
    red("a", Effect::Delays, HEADER)
}

pub fn add_sentence(alert: &mut Alert, sentence: &str) {
    let description = alert.description.get_or_insert_default();
    *description = format!("{description} {sentence}").trim().to_owned();
}

impl Feed {
    pub fn of(noise: Noise) -> Self {
        Self {
            noises: vec![noise],
            has_new_ids: false,
            turns: vec![1],
        }
    }

    fn is_second_server(&self, minute: i64) -> bool {
        let turns = self.turns.iter().cycle().enumerate();
        let mut polls = turns.flat_map(|(turn, polls)| (0..*polls).map(move |_| turn % 2 == 1));
        polls.nth(minute as usize).unwrap()
    }

    pub fn serve(&self, mut alert: Alert, now: Timestamp) -> Alert {
        let minute = now.duration_since(at(START)).as_mins();
        let clock = now.strftime("%H:%M");
        let is_second = self.is_second_server(minute);
        let after = |seconds| Some(now + SignedDuration::from_secs(seconds));
        let mut period = Period::ALWAYS;
        for noise in &self.noises {
            match noise {
                Noise::ClockInHeader => alert.header += &format!(" (Stand {clock} Uhr)"),
                Noise::ClockInDescription => {
                    add_sentence(&mut alert, &format!("Last updated {clock}."));
                }
                Noise::Counter => add_sentence(&mut alert, &format!("Open for {minute} minutes.")),
                Noise::Token => {
                    let token = now.as_second();
                    add_sentence(&mut alert, &format!("See https://example.org/?t={token:x}"));
                }
                Noise::RotatingAdvice => add_sentence(&mut alert, ADVICE[minute as usize % 4]),
                Noise::EndAnHourOn => period.end = after(3600),
                Noise::StartOnAFastClock => period.start = after(90),
                Noise::End if is_second => period.end = Some(at("Mon 2 Mar 18:00")),
                Noise::End => period.end = Some(at("Mon 2 Mar 16:00")),
                Noise::Severity if is_second => alert.severity = Severity::Severe,
                Noise::Severity => alert.severity = Severity::Info,
                Noise::Stops if !is_second => {
                    alert.selectors = vec![stop_on("Red", "birch"), stop_on("Red", "cedar")];
                }
                _ if !is_second => {}
                Noise::Stops => {
                    alert.selectors = vec![stop_on("Red", "cedar"), stop_on("Red", "elm")];
                }
                Noise::Effect if alert.effect == Effect::Delays => alert.effect = Effect::Detour,
                Noise::Effect => {}
                Noise::Routes => alert.selectors = vec![Selector::route("Blue")],
                Noise::Wording => add_sentence(&mut alert, "Engineers are on site."),
            }
        }
        alert.periods.push(period);
        if self.has_new_ids {
            alert.id = format!("id-{minute}");
        }
        alert
    }

    pub fn play(&self, t: &mut Timeline, alert: &Alert, minutes: i64) {
        for _ in 0..minutes {
            let served = self.serve(alert.clone(), t.now);
            t.lists(&[served]).run(1);
        }
    }
}

/// Each noise alone, with one id and with many, in regular and irregular turns.
pub fn simple_feeds() -> impl Iterator<Item = Feed> {
    let turns = [vec![1], vec![2, 1, 1, 4, 3, 1, 1, 6, 2]];
    let ways = [false, true].map(|has_new_ids| turns.clone().map(|turns| (has_new_ids, turns)));
    let ways = ways.into_iter().flatten();
    ways.flat_map(|(has_new_ids, turns)| {
        ALL.map(|noise| Feed {
            noises: vec![noise],
            has_new_ids,
            turns: turns.clone(),
        })
    })
}
