//! One incident on the board: which tab it is on, how it ranks, and what searches find it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use linewatch_core::incident::{Incident, Tracked};
use linewatch_core::transit::{Network, Severity, Topic, text};

/// An incident this old ranks lower, so that it does not come above this morning's delay.
const LONG_RUNNING_AFTER: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tab {
    #[default]
    Now,
    Planned,
    /// Elevators, parking, bikes and timetable reminders.
    Notices,
}

impl Tab {
    pub const ALL: [Self; 3] = [Self::Now, Self::Planned, Self::Notices];

    /// An alert that is past its end stays current until a good poll ends it.
    fn of(tracked: &Tracked, now: Timestamp) -> Self {
        match tracked.next_impact(now) {
            _ if tracked.alert.topic != Topic::Service => Self::Notices,
            Some(impact) if !impact.has_started(now) => Self::Planned,
            _ => Self::Now,
        }
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Now => "now",
            Self::Planned => "planned",
            Self::Notices => "notices",
        }
    }
}

pub struct Item<'a> {
    pub incident: &'a Incident,
    /// The alert to show. One that is in effect is chosen over a newer one about next week.
    pub lead: &'a Tracked,
    pub tab: Tab,
}

impl<'a> Item<'a> {
    pub fn new(incident: &'a Incident, now: Timestamp) -> Option<Self> {
        let live = incident
            .live()
            .max_by_key(|tracked| (Reverse(Tab::of(tracked, now)), tracked.precedence()));
        let lead = live.or_else(|| incident.lead())?;
        Some(Self {
            incident,
            lead,
            tab: Tab::of(lead, now),
        })
    }

    /// When its present period began, or else when it was first seen.
    pub fn since(&self, now: Timestamp) -> Timestamp {
        let present = self.lead.impact().find(|period| period.contains(now));
        present
            .and_then(|period| period.start)
            .unwrap_or(self.incident.opened_at)
    }

    /// A sort key. What is in effect comes first, worst first, and the rest in order of starting.
    pub fn rank(&self, now: Timestamp) -> impl Ord + use<> {
        let alert = &self.lead.alert;
        let since = self.since(now);
        let effect = alert.shown_effect();
        let is_severe = alert.severity == Severity::Severe;
        let is_old = now.duration_since(since) > LONG_RUNNING_AFTER;
        let is_demoted = is_old && !(is_severe && effect.cuts_service());
        let future_start = self.lead.next_impact(now).and_then(|impact| impact.start);
        let worst_first = Reverse((is_severe, effect, alert.severity, since));
        (future_start, is_demoted, worst_first)
    }

    /// One id for each route name, with bus 9 before bus 10.
    pub fn route_ids(&self, network: &'a Network) -> Vec<&'a str> {
        let mut ids = Vec::from_iter(self.incident.route_ids(network));
        ids.sort_by_key(|id| {
            let name = self.incident.route_name(id, network);
            let digits = name.chars().take_while(char::is_ascii_digit).count();
            (digits, name)
        });
        ids.dedup_by_key(|id| self.incident.route_name(id, network));
        ids
    }

    pub fn stop_names(&self, network: &'a Network) -> Vec<&'a str> {
        let ids = self.incident.stop_ids().into_iter();
        let names: BTreeSet<&str> = ids.map(|id| self.incident.stop_name(id, network)).collect();
        Vec::from_iter(names)
    }

    /// Whether each of the lower-case `words` is in its text, routes or stops.
    pub fn has_all(&self, words: &[&str], network: &'a Network) -> bool {
        if words.is_empty() {
            return true;
        }
        let mut texts = self.stop_names(network);
        for id in self.route_ids(network) {
            texts.push(self.incident.route_name(id, network));
        }
        for tracked in self.incident.relevant_alerts() {
            texts.push(&tracked.alert.header);
            texts.extend(tracked.alert.description.as_deref());
        }
        let text = searchable(&texts.join(" "));
        words.iter().all(|word| has_word(&text, word))
    }
}

/// "harb" finds Harbour, but numbers and short words must match whole: "1" does not find bus 111.
pub fn has_word(text: &str, typed: &str) -> bool {
    let must_be_whole = typed.len() < 3 || typed.starts_with(|c: char| c.is_ascii_digit());
    let fits = |word: &str| word == typed || (!must_be_whole && word.starts_with(typed));
    // `contains` is much the quicker, and rules out most incidents.
    text.contains(typed) && text::words(text).any(fits)
}

/// Without case or accents, which people leave out on a phone.
pub fn searchable(text: &str) -> String {
    deunicode::deunicode(text).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;
    use linewatch_core::fixtures::{alert, minute, snapshot};
    use linewatch_core::incident::{Ledger, Poll, reconcile};
    use linewatch_core::transit::{Alert, Effect};

    fn incident(alert: Alert) -> Incident {
        let poll = Poll {
            at: minute(0),
            interval: SignedDuration::from_mins(1),
        };
        (*reconcile(&Ledger::new("metro"), &snapshot(&[alert]), poll).incidents[0]).clone()
    }

    #[test]
    fn work_is_planned_until_it_starts_and_the_clock_alone_never_removes_it() {
        let work = incident(alert("1", "Track work").during(minute(600), minute(900)));
        let tabs = [0, 600, 1000].map(|at| Item::new(&work, minute(at)).unwrap().tab);
        assert_eq!(tabs, [Tab::Planned, Tab::Now, Tab::Now]);
    }

    #[test]
    fn a_fresh_delay_ranks_below_a_fresh_closure_and_above_an_old_one() {
        let rank = |effect, start| {
            let incident = incident(Alert {
                effect,
                ..alert("1", "Trouble").during(minute(start), minute(9000))
            });
            Item::new(&incident, minute(0)).unwrap().rank(minute(0))
        };
        assert!(rank(Effect::NoService, -60) < rank(Effect::Delays, -5));
        assert!(rank(Effect::Delays, -5) < rank(Effect::NoService, -90_000));
    }

    #[test]
    fn search_ignores_accents_and_completes_words_but_not_numbers() {
        let incident = incident(alert("1", "Détour at Côte-Vertu").on_route("1110"));
        let network = Network::default();
        let item = Item::new(&incident, minute(0)).unwrap();
        let finds = |words: &[&str]| item.has_all(words, &network);
        assert!(finds(&["cote", "vert", "1110"]));
        assert!(!finds(&["111"]) && !finds(&["cote", "harbour"]) && !finds(&["tour"]));
    }
}
