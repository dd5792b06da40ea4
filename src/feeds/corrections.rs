//! Applies an operator's rules to its alerts, spells their ids as the timetable does, and finds
//! the routes that only their text names.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use linewatch_core::transit::{
    Agencies, Alert, Entry, Network, ReusedIds, Selector, Share, Snapshot, text,
};

use super::respelling::Respelling;
use crate::config::Rules;

pub struct Corrections {
    rules: Rules,
    agencies: Option<Agencies>,
    /// Each folded name, with its route's id.
    route_names: Vec<(String, String)>,
    reused_ids: ReusedIds,
    /// What the last snapshot's alerts became, by source and id. Unchanged ones are reused.
    corrected: HashMap<(u64, String), Entry>,
}

impl Corrections {
    pub fn new(rules: Rules, network: &Network) -> Self {
        let names = network.routes.iter().flat_map(|(id, route)| {
            [&route.short_name, &route.long_name].map(|name| (text::fold(name), id.clone()))
        });
        let shared_feed = rules.shared_feed.as_ref();
        Self {
            agencies: shared_feed.map(|it| Agencies::new(&it.agencies, it.has_timetable, network)),
            rules,
            route_names: names.filter(|(name, _)| !name.is_empty()).collect(),
            reused_ids: ReusedIds::of(network),
            corrected: HashMap::new(),
        }
    }

    pub fn apply(&mut self, snapshot: &mut Snapshot, network: &Network) {
        if self.rules == Rules::default() && network.routes.is_empty() {
            return;
        }
        let mut previous = std::mem::take(&mut self.corrected);
        for entry in &mut snapshot.entries {
            if let Entry::Alert(alert) = entry {
                let key = (alert.source, alert.id.clone());
                *entry = previous
                    .remove(&key)
                    .unwrap_or_else(|| self.correct(alert, network));
                self.corrected.insert(key, entry.clone());
            }
        }
    }

    fn correct(&self, alert: &Arc<Alert>, network: &Network) -> Entry {
        let mut texts = [Some(&alert.header), alert.description.as_ref()]
            .into_iter()
            .flatten();
        if texts.any(|text| self.rules.drop.iter().any(|pattern| pattern.is_match(text))) {
            return Entry::Dropped(alert.clone());
        }
        let respelling = Respelling {
            rules: &self.rules,
            network,
        };
        let selectors = alert
            .selectors
            .iter()
            .flat_map(|it| self.unless_aliased(it))
            .flat_map(|it| respelling.selectors(&it))
            .flat_map(|it| self.reused_ids.readings(it));
        let mut selectors = BTreeSet::from_iter(selectors);
        if let Some(agencies) = &self.agencies {
            match agencies.share_of(&Vec::from_iter(selectors)) {
                Share::Ours(own) => selectors = own.into_iter().collect(),
                Share::Others => return Entry::Dropped(alert.clone()),
                Share::Undecided => {
                    let id = alert.id.clone();
                    return Entry::Undecided { id };
                }
            }
        }
        let names_nothing =
            |each: &Selector| each.route.is_none() && each.stop.is_none() && each.trip.is_none();
        if selectors.iter().all(names_nothing) {
            let named = self.routes_named_in(alert);
            // An operator-wide notice that mentions one line stays operator-wide.
            if !named.is_empty() && selectors.is_empty() && !alert.scope_in_text {
                selectors.insert(Selector::default());
            }
            selectors.extend(named);
        }
        if selectors.iter().eq(&alert.selectors) {
            return Entry::Alert(alert.clone());
        }
        let sections = alert.sections.iter().flat_map(|it| respelling.sections(it));
        let corrected = Alert {
            selectors: Vec::from_iter(selectors),
            sections: sections.collect(),
            ..Alert::clone(alert)
        };
        Entry::Alert(corrected.shared())
    }

    /// An id that several archives use is settled before it could pass for a name or a code.
    fn unless_aliased(&self, selector: &Selector) -> Vec<Selector> {
        let (route, stop) = (selector.route.as_deref(), selector.stop.as_deref());
        if route.is_some_and(|id| self.rules.route_aliases.contains_key(id))
            || stop.is_some_and(|id| self.rules.stop_aliases.contains_key(id))
        {
            return vec![selector.clone()];
        }
        self.reused_ids.readings(selector.clone())
    }

    /// The description is only the fallback: it tends to name the lines to take instead.
    fn routes_named_in(&self, alert: &Alert) -> Vec<Selector> {
        let named_in = |written: &str| -> Vec<Selector> {
            let words = text::fold(written);
            let names = self.route_names.iter();
            let named = names.filter(|(name, _)| text::mentions(&words, name));
            named.map(|(_, id)| Selector::route(id)).collect()
        };
        let in_header = named_in(&alert.header);
        match &alert.description {
            Some(description) if in_header.is_empty() => named_in(description),
            _ => in_header,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use linewatch_core::transit::Route;

    fn corrected(rules: Rules, alert: Alert) -> Entry {
        let route = |short: &str, long: &str| Route {
            short_name: short.into(),
            long_name: long.into(),
            ..Route::default()
        };
        let mut network = Network::default();
        network.routes.extend([
            ("H".to_owned(), route("", "Harbour Line")),
            ("r5".to_owned(), route("5", "Quay - Mill")),
        ]);
        let mut snapshot = Snapshot {
            generated_at: None,
            entries: vec![Entry::Alert(Arc::new(alert))],
            ..Snapshot::default()
        };
        Corrections::new(rules, &network).apply(&mut snapshot, &network);
        snapshot.entries.remove(0)
    }

    fn selectors(header: &str, scope_in_text: bool) -> Vec<Selector> {
        match corrected(
            Rules::default(),
            Alert {
                header: header.into(),
                scope_in_text,
                ..Alert::default()
            },
        ) {
            Entry::Alert(alert) => alert.selectors.clone(),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn routes_are_found_by_name_but_a_number_of_minutes_is_no_route() {
        assert_eq!(
            selectors("HARBOUR LINE: delays of 5 minutes", true),
            [Selector::route("H")]
        );
        assert_eq!(
            selectors("Route 5 is diverted", true),
            [Selector::route("r5")]
        );
    }

    #[test]
    fn an_operator_wide_notice_stays_operator_wide() {
        assert_eq!(
            selectors("Strike: only the Harbour Line runs", false),
            [Selector::default(), Selector::route("H")]
        );
    }

    #[test]
    fn rules_drop_alerts_and_alias_ids() {
        let rules = Rules {
            drop: vec!["^staff".to_owned().try_into().unwrap()],
            route_aliases: [("1:H".to_owned(), "H".to_owned())].into(),
            ..Rules::default()
        };
        let alert = |header: &str| Alert {
            header: header.into(),
            selectors: vec![Selector::route("1:H")],
            ..Alert::default()
        };
        assert!(matches!(
            corrected(rules.clone(), alert("STAFF: radio test")),
            Entry::Dropped(_)
        ));
        let kept = corrected(rules, alert("Short of staff"));
        assert!(matches!(kept, Entry::Alert(kept) if kept.routes().contains("H")));
    }
}
