//! `/incidents/ID`: one incident, and how it has gone.

use jiff::Timestamp;
use linewatch_core::commute::OperatorView;
use linewatch_core::incident::{EventKind, Tracked};
use linewatch_core::message::HistoryLine;
use linewatch_core::message::when;
use linewatch_core::transit::{Zone, text};
use maud::{Markup, html};

use super::badge::badges;
use super::item::Item;
use super::parts;
use super::view::View;
use crate::store::Health;

const MOST_PERIODS: usize = 30;
const MOST_RELATED: usize = 50;
const MOST_NAMES: usize = 100;

pub fn render(
    item: &Item,
    events: &[HistoryLine],
    operator: &OperatorView,
    health: &Health,
    now: Timestamp,
) -> Markup {
    let (alert, network, zone) = (&item.lead.alert, &*operator.network, &operator.zone);
    let stops = item.stops(network);
    html! {
        article #incident .card {
            header {
                a.operator href=(View::of_operator(&operator.id).link("/")) { (operator.name) }
                (parts::feed_state(health, now))
            }
            @if let Some(at) = item.incident.ended_at {
                p.warning.plain {
                    strong { "Ended " (parts::time(at, zone, now)) }
                    @if let Some(last) = events.first() { ": " (last.note) } "."
                }
            } @else {
                (parts::feed_warning(health, now))
            }
            div.body {
                p.labels {
                    (badges(&item.routes(network), network, MOST_NAMES))
                    @if item.incident.ended_at.is_none() {
                        (parts::effect(alert))
                        span.aside { (parts::timing(item, zone, now)) }
                    }
                }
                h1 dir="auto" { (alert.header) }
                @if let Some(description) = &alert.description { p.prose dir="auto" { (description) } }
                @if !stops.is_empty() { p.prose { strong { "Stops: " } (text::list(&stops, MOST_NAMES)) } }
                @if let Some(url) = &alert.url { p { a href=(url) rel="noreferrer nofollow" { "More from the operator" } } }
            }
        }
        @if item.incident.ended_at.is_none() { (periods(item.lead, zone, now)) }
        (history(events, zone, now))
        (related(item, operator, now))
    }
}

/// One period is already told beside the headline.
fn periods(lead: &Tracked, zone: &Zone, now: Timestamp) -> Markup {
    let ahead: Vec<String> = lead
        .impact()
        .filter_map(|period| when::period(period.remaining(now)?, zone, now))
        .collect();
    html! {
        @if ahead.len() > 1 {
            section #periods .card {
                header { h2 { "When" } }
                ul.body.periods {
                    @for period in ahead.iter().take(MOST_PERIODS) { li { (period) } }
                    @if ahead.len() > MOST_PERIODS { li { "and " (text::count(ahead.len() - MOST_PERIODS, "more time")) } }
                }
            }
        }
    }
}

fn history(events: &[HistoryLine], zone: &Zone, now: Timestamp) -> Markup {
    let label = |kind| match kind {
        EventKind::Opened => "Opened",
        EventKind::Updated => "Updated",
        EventKind::Reopened => "Reopened",
        EventKind::Ended => "Ended",
    };
    let left_out = events
        .last()
        .map_or(0, |oldest| oldest.revision.saturating_sub(1) as usize);
    html! {
        section #timeline .card {
            header { h2 { "Timeline" } span.aside { "Newest first" } }
            ol.body.timeline {
                @for (index, event) in events.iter().enumerate() {
                    li id={ "revision-" (event.revision) } {
                        p.labels { strong { (label(event.kind)) } " " span { (event.note) } " " span.aside { (parts::time(event.at, zone, now)) } }
                        @if events.get(index + 1).is_none_or(|earlier| earlier.header != event.header) {
                            p.prose dir="auto" { (event.header) }
                        }
                    }
                }
                @if left_out > 0 { li { "and " (text::count(left_out, "earlier change")) } }
            }
        }
    }
}

fn related(item: &Item, operator: &OperatorView, now: Timestamp) -> Markup {
    let others: Vec<&Tracked> = item
        .incident
        .alerts
        .iter()
        .rev()
        .filter(|other| !std::ptr::eq(*other, item.lead))
        .collect();
    html! {
        @if !others.is_empty() {
            section #related .card {
                header { h2 { "Related alerts" } span.aside { (others.len().min(MOST_RELATED)) " of " (others.len()) } }
                ul.incidents {
                    @for Tracked { alert, ended, first_seen, .. } in others.into_iter().take(MOST_RELATED) {
                        li {
                            p.labels {
                                (badges(&Vec::from_iter(alert.routes()), &operator.network, 8))
                                @if ended.is_none() { (parts::effect(alert)) }
                                span.aside {
                                    (if ended.is_some() { "Ended " } else { "First seen " })
                                    (parts::time(ended.map_or(*first_seen, |ended| ended.at), &operator.zone, now))
                                }
                            }
                            p.prose dir="auto" { (alert.full_text()) }
                        }
                    }
                }
            }
        }
    }
}
