//! `/incidents/ID`: one incident, and how it has gone.

use jiff::Timestamp;
use linewatch_core::commute::OperatorView;
use linewatch_core::incident::{EventKind, Tracked};
use linewatch_core::message::HistoryLine;
use linewatch_core::message::when;
use linewatch_core::polling::Health;
use linewatch_core::transit::{Zone, text};
use maud::{Markup, html};

use super::badge::badges;
use super::item::Item;
use super::parts;
use super::view::View;
use crate::config::Config;
use crate::web::Root;

const MAX_PERIODS: usize = 30;
const MAX_RELATED: usize = 50;
const MAX_NAMES: usize = 100;

pub fn render(
    item: &Item,
    events: &[HistoryLine],
    operator: &OperatorView,
    health: &Health,
    config: &Config,
    now: Timestamp,
) -> Markup {
    let alert = &item.lead.alert;
    let network = &operator.network;
    let zone = &operator.zone;
    let stops = item.stop_names(network);
    let credit = config.credit(&operator.id);
    let own_page = View::of_operator(&operator.id).link(&Root::of(config).link("/"));
    html! {
        article #incident .card {
            header {
                a.operator href=(own_page) { (operator.name) }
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
                    (badges(&item.route_ids(network), item.incident, network, MAX_NAMES))
                    @if item.incident.ended_at.is_none() {
                        (parts::effect(item.lead))
                        span.aside { (parts::timing(item, zone, now)) }
                    }
                }
                h1 dir="auto" { (alert.header) }
                @if let Some(description) = &alert.description {
                    p.prose dir="auto" { (description) }
                }
                @if !stops.is_empty() {
                    p.prose { strong { "Stops: " } (text::list(&stops, MAX_NAMES)) }
                }
                @for link in &alert.links {
                    @let label = if link.label.is_empty() { &link.url } else { &link.label };
                    p { a href=(link.url) rel="noreferrer nofollow" { (label) } }
                }
                @if let Some(url) = &alert.url {
                    p { a href=(url) rel="noreferrer nofollow" { "More from the operator" } }
                }
            }
            (parts::credit(credit))
        }
        @if item.incident.ended_at.is_none() { (periods(item.lead, zone, now)) }
        (history(events, zone, now))
        (related(item, operator, now))
    }
}

/// The periods still to come. A single one is already shown beside the header.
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
                    @for period in ahead.iter().take(MAX_PERIODS) { li { (period) } }
                    @if ahead.len() > MAX_PERIODS {
                        li { "and " (text::count(ahead.len() - MAX_PERIODS, "more time")) }
                    }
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
                        p.labels {
                            strong { (label(event.kind)) } " "
                            span { (event.note) } " "
                            span.aside { (parts::time(event.at, zone, now)) }
                        }
                        @let earlier = events.get(index + 1);
                        @if earlier.is_none_or(|earlier| earlier.header != event.header) {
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
    let newest_first = item.incident.alerts.iter().rev();
    let others = Vec::from_iter(newest_first.filter(|other| !std::ptr::eq(*other, item.lead)));
    let shown = &others[..others.len().min(MAX_RELATED)];
    html! {
        @if !others.is_empty() {
            section #related .card {
                header {
                    h2 { "Related alerts" }
                    span.aside { (shown.len()) " of " (others.len()) }
                }
                ul.incidents {
                    @for other in shown { (related_alert(other, item, operator, now)) }
                }
            }
        }
    }
}

fn related_alert(
    tracked: &Tracked,
    item: &Item,
    operator: &OperatorView,
    now: Timestamp,
) -> Markup {
    let alert = &tracked.alert;
    let time = |at| parts::time(at, &operator.zone, now);
    html! {
        li {
            p.labels {
                (badges(&Vec::from_iter(tracked.route_ids(&operator.network)), item.incident, &operator.network, 8))
                @if let Some(ended) = tracked.ended {
                    span.aside { "Ended " (time(ended.at)) }
                } @else {
                    (parts::effect(tracked))
                    span.aside { "First seen " (time(tracked.first_seen)) }
                }
            }
            p.prose dir="auto" { (alert.full_text()) }
        }
    }
}
