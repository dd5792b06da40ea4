//! Keys that tell cheaply which subscriptions a change could concern. They may select too many,
//! but never too few.

use std::collections::BTreeSet;

use super::level::Level;
use super::rider::Rider;
use crate::incident::{Changes, Ledger, Tracked};
use crate::transit::{Alert, Topic, name_key};

/// Meets every other key.
pub const ANY: &str = "*";
/// Elevator and other notices that go only to those who ask.
const ASKED_FOR: &str = "+";

fn route_key(id: &str) -> String {
    format!("r:{}", id.to_ascii_lowercase())
}

pub fn is_any(keys: &[String]) -> bool {
    keys.iter().any(|key| key == ANY)
}

pub fn union(first: &[String], second: &[String]) -> Vec<String> {
    simplest(first.iter().chain(second).cloned().collect())
}

/// `ANY` always stands alone, which the SQL relies on.
fn simplest(keys: BTreeSet<String>) -> Vec<String> {
    if keys.contains(ANY) {
        vec![ANY.to_owned()]
    } else {
        Vec::from_iter(keys)
    }
}

pub(super) fn of_riders(riders: &[Rider]) -> Vec<String> {
    simplest(riders.iter().flat_map(of_rider).collect())
}

fn of_rider(rider: &Rider) -> Vec<String> {
    let Rider {
        spec, leg, filter, ..
    } = rider;
    let routes = &filter.routes;
    // Someone who follows only stops cares about any route that an alert names there. And until
    // names can be looked up, no route can be ruled out.
    let follows_only_stops = leg.routes.is_empty() && leg.from.is_none();
    if routes.is_empty() || follows_only_stops || rider.operator.awaits_network {
        return vec![ANY.to_owned()];
    }
    let asks =
        spec.accessibility || !spec.include.is_empty() || spec.level == Some(Level::Everything);
    let mut keys: Vec<String> = routes.iter().map(|id| route_key(id)).collect();
    // A route that is seen for the first time is announced by each word of its id, and one that
    // fits a name has all the words of that name.
    for name in &filter.route_keys {
        let last_word = route_key(name.rsplit(' ').next().unwrap_or_default());
        if !keys.contains(&last_word) {
            keys.push(last_word);
        }
    }
    keys.extend(asks.then(|| ASKED_FOR.to_owned()));
    keys
}

/// Covers the changed incidents before and after, since a rider whose route is now left out must
/// hear of that too.
pub fn of_changes(before: &Ledger, changes: &Changes) -> Vec<String> {
    let changed = changes.incidents.iter().filter(|_| changes.is_news);
    let versions = changed
        .flat_map(|incident| [Some(incident), before.incidents.get(&incident.id)])
        .flatten();
    let mut keys: BTreeSet<String> = versions
        .flat_map(|incident| &incident.alerts)
        .flat_map(of_tracked)
        .collect();
    for id in &changes.new_routes {
        keys.extend(name_key(id).split(' ').map(route_key));
    }
    simplest(keys)
}

fn of_tracked(tracked: &Tracked) -> Vec<String> {
    let mut keys = of_alert(&tracked.alert);
    if tracked.was_about_service {
        keys.extend(of_scope(&tracked.alert));
    }
    // The timetable may have a trip on another route than the feed says.
    if let Some(reach) = &tracked.reach
        && tracked.alert.topic == Topic::Service
    {
        keys.extend(reach.routes().into_iter().map(route_key));
        if reach.parts.iter().any(|part| part.route.is_none()) {
            keys.push(ANY.to_owned());
        }
    }
    keys
}

fn of_alert(alert: &Alert) -> Vec<String> {
    if alert.topic == Topic::Service {
        of_scope(alert)
    } else {
        vec![ASKED_FOR.to_owned()]
    }
}

fn of_scope(alert: &Alert) -> Vec<String> {
    let routes = alert.routes();
    let stays_on_its_routes = alert
        .selectors
        .iter()
        .all(|each| each.route.is_some() || (each.stop.is_some() && each.trip.is_none()));
    if routes.is_empty() || alert.scope_in_text || !stays_on_its_routes {
        return vec![ANY.to_owned()];
    }
    routes.into_iter().map(route_key).collect()
}

#[cfg(test)]
mod tests {
    use proptest::option;
    use proptest::prelude::*;

    use super::*;
    use crate::commute::{Leg, Spec, Subscription, World};
    use crate::fixtures::{alert, minute, seeded, snapshot};
    use crate::incident::{Poll, reconcile};
    use crate::transit::Selector;

    fn with_rider<T>(spec: &Spec, read: impl Fn(&[Rider]) -> T) -> T {
        let world = World::from([(String::new(), Default::default())]);
        let subscription = Subscription::new("1", spec.clone());
        read(&Rider::all_of(&subscription, &world, minute(0)))
    }

    fn meet(spec: &Spec, alert: &Alert) -> bool {
        let followed = with_rider(spec, of_riders);
        let changed = of_alert(alert);
        is_any(&followed) || is_any(&changed) || followed.iter().any(|key| changed.contains(key))
    }

    #[test]
    fn another_route_is_left_alone() {
        let leg = Leg {
            routes: vec!["red".into()],
            ..Leg::default()
        };
        let spec = Spec {
            legs: vec![leg],
            ..Spec::default()
        };
        assert!(meet(&spec, &alert("1", "Delays").on_route("Red")));
        assert!(!meet(&spec, &alert("1", "Delays").on_route("Blue")));
    }

    #[test]
    fn an_alert_that_turned_to_another_topic_still_concerns_its_route() {
        let closure = alert("1", "Quay is closed").on_route("red");
        let lift = Alert {
            topic: Topic::Accessibility,
            ..closure.clone()
        };
        let mut ledger = Ledger::new("metro");
        let mut keys = Vec::new();
        for (at, listed) in [
            (0, closure),
            (1, lift.clone()),
            (
                2,
                Alert {
                    closed: true,
                    ..lift
                },
            ),
        ] {
            let poll = Poll {
                at: minute(at),
                interval: jiff::SignedDuration::from_mins(1),
            };
            let changes = reconcile(&ledger, &snapshot(&[listed]), poll);
            keys = of_changes(&ledger, &changes);
            ledger.apply(&changes, poll.at);
        }
        assert_eq!(keys, ["+", "r:red"]);
    }

    fn selector() -> impl Strategy<Value = Selector> {
        let ids = (
            option::of("[aAb]"),
            option::of("[xy]"),
            option::weighted(0.2, "t"),
        );
        ids.prop_map(|(route, stop, trip)| Selector {
            route: route.map(Into::into),
            stop: stop.map(Into::into),
            trip: trip.map(Into::into),
            ..Selector::default()
        })
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn whatever_matches_shares_a_key(
            selectors in prop::collection::vec(selector(), 0..3),
            routes in prop::collection::vec("[ab]", 0..2),
            stops in prop::collection::vec("[xy]", 0..2),
            [is_ride, accessibility, is_elevator, scope_in_text] in any::<[bool; 4]>(),
        ) {
            let topic = if is_elevator { Topic::Accessibility } else { Topic::Service };
            let alert = Alert { selectors, topic, scope_in_text, ..alert("1", "Route b is late") };
            let (from, to) = is_ride.then(|| ("x".to_owned(), "z".to_owned())).unzip();
            let legs = vec![Leg { routes, stops, from, to, ..Leg::default() }];
            let spec = Spec { legs, accessibility, ..Spec::default() };
            let tracked = Tracked::first_seen(&alert.clone().published(), minute(0));
            if with_rider(&spec, |riders| riders[0].overlap(&tracked).is_ok()) {
                prop_assert!(meet(&spec, &alert));
            }
        }
    }
}
