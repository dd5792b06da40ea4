//! Pieces that several pages share.

use jiff::Timestamp;
use linewatch_core::message::when;
use linewatch_core::transit::{Alert, Effect, Topic, Zone, text};
use maud::{Markup, html};

use super::item::{Item, felt_effect};
use crate::store::{Condition, Health};

/// The class that colours a feed's state, and the word that says it without colour.
pub fn tone_and_word(condition: Condition) -> (&'static str, &'static str) {
    match condition {
        Condition::Healthy => ("good", "Live"),
        Condition::Waiting => ("plain", "Waiting"),
        Condition::Failing => ("bad", "Failing"),
        Condition::Frozen => ("warn", "Frozen"),
        Condition::Stale => ("warn", "Stale"),
    }
}

pub fn feed_state(health: &Health, now: Timestamp) -> Markup {
    let (tone, word) = tone_and_word(health.condition(now));
    html! { span.state.(tone) { span.unseen { "Feed: " } (word) } }
}

/// Nothing while the feed is healthy.
pub fn feed_warning(health: &Health, now: Timestamp) -> Markup {
    let condition = health.condition(now);
    html! {
        @if condition != Condition::Healthy {
            p.warning.(tone_and_word(condition).0) {
                "The feed " (health.describe(now)) ". Incidents may be missing or out of date."
            }
        }
    }
}

pub fn effect(alert: &Alert) -> Markup {
    let names_only_stops =
        !alert.selectors.is_empty() && alert.selectors.iter().all(|each| each.stop.is_some());
    let (tone, label) = match (alert.topic, felt_effect(alert)) {
        (Topic::Accessibility, _) => ("plain", "Accessibility"),
        (Topic::Parking, _) => ("plain", "Parking"),
        (Topic::Bikes, _) => ("plain", "Bikes"),
        (Topic::Timetable, _) => ("plain", "Timetable"),
        // Beside a route's badge, a bare "No service" would read as the whole route.
        (Topic::Service, Effect::NoService) if alert.concerns_only_trips() => {
            ("bad", "No service on some trips")
        }
        (Topic::Service, Effect::NoService) if names_only_stops => {
            ("bad", "No service at some stops")
        }
        (Topic::Service, Effect::NoService) => ("bad", Effect::NoService.label()),
        (Topic::Service, effect) => (
            if effect >= Effect::Detour {
                "warn"
            } else {
                "plain"
            },
            effect.label(),
        ),
    };
    html! { span.effect.(tone) { (label) } }
}

/// When an open incident is in effect.
pub fn timing(item: &Item, zone: &Zone, now: Timestamp) -> String {
    let impact = item.lead.next_impact(now);
    let since = || format!("Since {}", when::moment(item.since(now), zone, now));
    let first = impact
        .and_then(|impact| when::period(impact, zone, now))
        .unwrap_or_else(since);
    match item
        .lead
        .impact()
        .filter(|period| !period.has_ended(now))
        .count()
    {
        0 => "Past its stated end".to_owned(),
        1 => first,
        periods => format!("{first}, and {}", text::count(periods - 1, "more time")),
    }
}

pub fn time(at: Timestamp, zone: &Zone, now: Timestamp) -> Markup {
    html! { time datetime=(format!("{at:.0}")) { (when::moment(at, zone, now)) } }
}
