//! Pieces that several pages share.

use jiff::Timestamp;
use linewatch_core::commute::{Headline, Scope, Verdict};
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

pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Severe => "bad",
        Tone::Warning => "warn",
        _ => "plain",
    }
}

pub fn verdict_class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Clear => "good",
        Verdict::Minor => "warn",
        Verdict::Unknown => "plain",
        Verdict::Disrupted => "bad",
    }
}

pub fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Clear => "Clear",
        Verdict::Minor => "Minor disruption",
        Verdict::Unknown => "Unknown",
        Verdict::Disrupted => "Disrupted",
    }
}

/// A shape that the style sheet draws, so that colour is never the only sign.
pub fn verdict_sign(verdict: Verdict) -> Markup {
    html! { i.sign.(verdict_class(verdict)) aria-hidden="true" {} }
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
    let (label, class) = match alert.topic {
        Topic::Timetable => ("Timetable", "plain"),
        _ => (headline.kind(), tone_class(headline.tone())),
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
