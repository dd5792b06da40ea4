//! Pieces that several pages share.

use jiff::Timestamp;
use linewatch_core::commute::{Headline, Scope};
use linewatch_core::incident::Tracked;
use linewatch_core::message::{Tone, when};
use linewatch_core::polling::{Condition, Health};
use linewatch_core::transit::{Topic, Zone, text};
use maud::{Markup, html};

use super::item::Item;
use crate::config::Credit;

/// The CSS class that colours a feed's state.
pub fn colour_class(condition: Condition) -> &'static str {
    match condition {
        Condition::Healthy => "good",
        Condition::Waiting | Condition::NoAlerts => "plain",
        Condition::Failing | Condition::Unwatched => "bad",
        Condition::Frozen | Condition::Stale | Condition::NoTimetable => "warn",
    }
}

/// Nothing, unless the operator's licence asks for it.
pub fn credit(credit: Option<Credit>) -> Markup {
    let Some(credit) = credit else {
        return html! {};
    };
    html! {
        p.credit {
            span dir="auto" { (credit.text) }
            @match (&credit.licence, &credit.licence_url) {
                (name, Some(url)) => {
                    " · " a href=(url) rel="noreferrer nofollow" { (name.as_deref().unwrap_or("Licence")) }
                },
                (Some(name), None) => { " · " (name) },
                (None, None) => {},
            }
        }
    }
}

pub fn feed_state(health: &Health, now: Timestamp) -> Markup {
    let condition = health.condition(now);
    let word = match condition {
        Condition::Healthy => "Live",
        Condition::Waiting => "Waiting",
        Condition::Failing => "Failing",
        Condition::Frozen => "Frozen",
        Condition::Stale => "Stale",
        Condition::NoTimetable => "No timetable",
        Condition::Unwatched => "Unwatched",
        Condition::NoAlerts => "No alerts feed",
    };
    html! { span.state.(colour_class(condition)) { span.unseen { "Feed: " } (word) } }
}

/// Nothing while the feed is healthy.
pub fn feed_warning(health: &Health, now: Timestamp) -> Markup {
    let condition = health.condition(now);
    html! {
        @if condition != Condition::Healthy {
            p.warning.(colour_class(condition)) {
                (health.summary("", now)) ". "
                @if health.has_no_alerts { "Silence does not mean good service." }
                @else { "Incidents may be missing or out of date." }
            }
        }
    }
}

pub fn effect(tracked: &Tracked) -> Markup {
    let alert = &tracked.alert;
    let said = tracked.reach.as_ref().and_then(|reach| reach.said);
    let headline = Headline::of(alert, Scope::of_selectors(alert), said);
    let (label, class) = match (alert.topic, headline.tone()) {
        (Topic::Timetable, _) => ("Timetable", "plain"),
        (_, Tone::Severe) => (headline.kind(), "bad"),
        (_, Tone::Warning) => (headline.kind(), "warn"),
        _ => (headline.kind(), "plain"),
    };
    html! { span.effect.(class) { (label) } }
}

/// When an open incident is in effect.
pub fn timing(item: &Item, zone: &Zone, now: Timestamp) -> String {
    let impact = item.lead.next_impact(now);
    let since = || format!("Since {}", when::moment(item.since(now), zone, now));
    let first = impact
        .and_then(|impact| when::period(impact, zone, now))
        .unwrap_or_else(since);
    let periods_left = item.lead.impact().filter(|period| !period.has_ended(now));
    match periods_left.count() {
        0 => "Past its stated end".to_owned(),
        1 => first,
        periods => format!("{first}, and {}", text::count(periods - 1, "more time")),
    }
}

pub fn time(at: Timestamp, zone: &Zone, now: Timestamp) -> Markup {
    html! { time datetime=(format!("{at:.0}")) { (when::moment(at, zone, now)) } }
}
