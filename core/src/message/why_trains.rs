//! Why a destination was or was not told of its riders' own trains.

use std::collections::{BTreeSet, HashMap};

use super::subscription::describe_stored;
use super::{train, when};
use crate::commute::trains::{self, NotWatched, TripReason};
use crate::commute::{Rider, Situation};
use crate::polling::Health;
use crate::transit::text;

/// A line for each subscription, and one more where something is known of its train. `health` is
/// by operator.
pub fn why_trains(situation: Situation, health: &HashMap<String, Health>) -> Vec<String> {
    let mut lines = Vec::new();
    for subscription in &situation.destination.subscriptions {
        let riders = Rider::all_of(subscription, situation.world, situation.now);
        let Some(zone) = riders.first().map(|rider| rider.zone) else {
            continue;
        };
        let at = |time| when::moment(time, zone, situation.now);
        let finding = trains::explain(situation, &riders);
        let described = describe_stored(subscription, situation.world);
        lines.push(format!("• {described} — {}.", reason(finding.reason, at)));
        lines.extend(finding.news.map(|news| {
            let words = train::prospect(&news.prospect, zone, news.at);
            format!("  At {}: {words}", at(news.at))
        }));
    }
    let subscriptions = situation.destination.subscriptions.iter();
    for id in BTreeSet::from_iter(subscriptions.flat_map(|it| it.spec.operators())) {
        let operator = situation.world.get(id).zip(health.get(id));
        lines
            .extend(operator.and_then(|(it, health)| health.trip_warning(&it.name, situation.now)));
    }
    lines
}

fn reason(reason: TripReason, at: impl Fn(jiff::Timestamp) -> String) -> String {
    match reason {
        TripReason::NotWatched(cause) => format!("its trains are not watched, {}", because(cause)),
        TripReason::Paused(end) => format!("messages are paused until {}", at(end)),
        TripReason::NothingToTell(late) => format!(
            "nothing is owed about its train; that takes a cancellation, or {} lost in two polls \
             running, in its window",
            text::count(late.as_mins() as usize, "minute")
        ),
        TripReason::ToldByAlert => "an alert has told that its train is cancelled".into(),
        TripReason::UpToDate(told) => {
            format!(
                "its train was told at {}, and nothing worth a message has changed",
                at(told)
            )
        }
        TripReason::HeldUntil(until) => format!(
            "its train is told at most once in 10 minutes, so the news waits until {}",
            at(until)
        ),
        TripReason::NoLiveTimes => {
            "its train has no live times now, so nothing more is said".into()
        }
        TripReason::Over => "that ride is over".into(),
        TripReason::Disrupted | TripReason::Recovered => {
            "a message about its train is on its way".into()
        }
    }
}

fn because(cause: NotWatched) -> &'static str {
    match cause {
        NotWatched::NoRide => "since that needs a ride between two stops",
        NotWatched::NoTimes => "since it has no times of day",
        NotWatched::NoTripFeed => "since its operator has no trip feed",
        NotWatched::LateIsOff => "since `late` is off",
    }
}
