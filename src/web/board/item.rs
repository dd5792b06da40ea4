//! One incident as the board sees it: where it belongs, how it ranks and what finds it. Pure.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use linewatch_core::incident::{Incident, Tracked};
use linewatch_core::transit::{Alert, Effect, Network, Selector, Severity, Topic, text};

/// A notice this old is part of the furniture, and must not bury this morning's delay.
const STANDING_AFTER: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    #[default]
    Now,
    Planned,
    /// Elevators, parking, bikes and timetable reminders.
    Notices,
}

impl Shelf {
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
    /// The alert that speaks for it. One in effect goes before a later word about next week.
    pub lead: &'a Tracked,
    pub shelf: Shelf,
}

impl<'a> Item<'a> {
    pub fn new(incident: &'a Incident, now: Timestamp) -> Option<Self> {
        let live = incident
            .live()
            .max_by_key(|tracked| (Reverse(Shelf::of(tracked, now)), tracked.precedence()));
        let lead = live.or_else(|| incident.lead())?;
        Some(Self {
            incident,
            lead,
            shelf: Shelf::of(lead, now),
        })
    }

    /// When its present period began, or else when it was first seen.
    pub fn since(&self, now: Timestamp) -> Timestamp {
        let present = self.lead.impact().find(|period| period.contains(now));
        present
            .and_then(|period| period.start)
            .unwrap_or(self.incident.opened_at)
    }

    /// The least comes first: the worst of what is in effect, and then the rest in the order that it starts.
    pub fn rank(&self, now: Timestamp) -> impl Ord + use<> {
        let (alert, since) = (&self.lead.alert, self.since(now));
        let (effect, is_severe) = (felt_effect(alert), alert.severity == Severity::Severe);
        let is_standing =
            now.duration_since(since) > STANDING_AFTER && !(is_severe && effect.cuts_service());
        let start = self.lead.next_impact(now).and_then(|impact| impact.start);
        (
            start,
            is_standing,
            Reverse((is_severe, effect, alert.severity, since)),
        )
    }

    /// Ids, with bus 9 before bus 10.
    pub fn routes(&self, network: &'a Network) -> Vec<&'a str> {
        let ids: BTreeSet<&str> = self
            .selectors()
            .filter_map(|selector| network.service_of(selector).0)
            .collect();
        let mut ids = Vec::from_iter(ids);
        ids.sort_by_key(|id| {
            let name = network.route_name(id);
            (name.chars().take_while(char::is_ascii_digit).count(), name)
        });
        ids.dedup_by_key(|id| network.route_name(id));
        ids
    }

    /// Names.
    pub fn stops(&self, network: &'a Network) -> Vec<&'a str> {
        let names = self
            .selectors()
            .filter_map(|selector| Some(network.stop_name(selector.stop.as_deref()?)));
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether each of the lower-case `words` is in its text, routes or stops.
    pub fn has_all(&self, words: &[&str], network: &'a Network) -> bool {
        if words.is_empty() {
            return true;
        }
        let texts = self.incident.relevant_alerts().flat_map(|t| {
            [
                t.alert.header.as_str(),
                t.alert.description.as_deref().unwrap_or(""),
            ]
        });
        let routes = self
            .routes(network)
            .into_iter()
            .map(|id| network.route_name(id));
        let all = searchable(
            &texts
                .chain(routes)
                .chain(self.stops(network))
                .collect::<Vec<_>>()
                .join(" "),
        );
        // "harb" finds Harbour, but bus 1 is not bus 111.
        let is_whole =
            |word: &str| word.len() < 3 || word.starts_with(|c: char| c.is_ascii_digit());
        words.iter().all(|word| {
            all.contains(word)
                && text::words(&all).any(|own| {
                    if is_whole(word) {
                        own == *word
                    } else {
                        own.starts_with(word)
                    }
                })
        })
    }

    fn selectors(&self) -> impl Iterator<Item = &'a Selector> + use<'a> {
        self.incident
            .relevant_alerts()
            .flat_map(|tracked| &tracked.alert.selectors)
    }
}

/// The effect as a reader takes it: some operators name a closure only in the header.
pub fn felt_effect(alert: &Alert) -> Effect {
    if alert.topic == Topic::Service {
        alert.effect.or_named_in(&alert.header)
    } else {
        alert.effect
    }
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
        let shelves = [0, 600, 1000].map(|at| Item::new(&work, minute(at)).unwrap().shelf);
        assert_eq!(shelves, [Shelf::Planned, Shelf::Now, Shelf::Now]);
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
        let (incident, network) = (
            incident(alert("1", "Détour at Côte-Vertu").on_route("1110")),
            Network::default(),
        );
        let finds = |words: &[&str]| {
            Item::new(&incident, minute(0))
                .unwrap()
                .has_all(words, &network)
        };
        assert!(finds(&["cote", "vert", "1110"]));
        assert!(!finds(&["111"]) && !finds(&["cote", "harbour"]) && !finds(&["tour"]));
    }
}
