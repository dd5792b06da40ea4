//! `/`: each operator's lines, the worst first, and its open incidents.

use std::cmp::Reverse;

use jiff::Timestamp;
use linewatch_core::commute::{OperatorView, Verdict};
use linewatch_core::transit::text;
use maud::{Markup, html};

use super::badge::badges;
use super::item::{Item, Tab};
use super::search::{Section, search};
use super::view::View;
use super::{grid, parts};
use crate::config::Config;
use crate::web::Root;
use crate::web::public::Board;

const OPERATORS_A_PAGE: usize = 20;
/// How many of each operator's are shown when the page has several operators.
const INCIDENTS_IN_OVERVIEW: usize = 6;
const INCIDENTS_A_PAGE: usize = 50;
/// Until the reader asks for all of one operator's lines.
const LINES_IN_OVERVIEW: usize = 24;
const MOST_LINES: usize = 1000;

pub fn render(board: &Board, view: &View, config: &Config, now: Timestamp) -> Markup {
    let root = &Root::of(config);
    let mut sections = search(board, view, now);
    let counts = Tab::ALL.map(|tab| {
        let items = sections.iter().flat_map(|section| &section.items);
        (tab, items.filter(|item| item.tab == tab).count())
    });
    let is_alone = sections.len() == 1;
    let unhealthy = sections.iter().filter(|it| !it.is_healthy).count();

    for section in &mut sections {
        section.items.retain(|item| item.tab == view.tab);
        section.lines.retain(|_| view.tab == Tab::Now);
    }
    if !is_alone && !view.search.is_empty() {
        // A broken feed might have had a match, so a search never hides it.
        sections.retain(|it| !it.items.is_empty() || !it.lines.is_empty() || !it.is_healthy);
    }
    sections.sort_by_key(|section| {
        let if_no_lines = if section.is_healthy {
            Verdict::Clear
        } else {
            Verdict::Unknown
        };
        let worst = section
            .lines
            .first()
            .map_or(if_no_lines, |line| line.verdict);
        let worst = (view.tab == Tab::Now).then_some(worst);
        (Reverse(worst), section.items.is_empty(), section.is_healthy)
    });
    let (range, pager) = view.paged(&root.link("/"), sections.len(), OPERATORS_A_PAGE);
    let has_other_pages = range.len() < sections.len();

    html! {
        (controls(root, view, counts))
        @if unhealthy > 0 && has_other_pages {
            p #troubled .warning.warn {
                a href=(root.link("/operators")) { (text::count(unhealthy, "feed")) }
                " may be out of date."
            }
        }
        @if board.0.is_empty() {
            p.card.empty { "No operator is being watched yet." }
        } @else if sections.is_empty() {
            p.card.empty { "Nothing here matches." }
        }
        @for section in &mut sections[range] {
            (operator(section, config, view, is_alone, now))
        }
        (pager)
        p.aside { a href=(root.link("/lobby")) { "A view for a screen on a wall" } }
    }
}

fn controls(root: &Root, view: &View, counts: [(Tab, usize); 3]) -> Markup {
    let label = |tab| match tab {
        Tab::Now => "Now",
        Tab::Planned => "Planned",
        Tab::Notices => "Notices",
    };
    let heading = match view.tab {
        Tab::Now => "How the lines are running",
        Tab::Planned => "Planned work",
        Tab::Notices => "Elevators, parking and other notices",
    };
    let kept_fields = view
        .fields()
        .filter(|(name, _)| !["q", "page"].contains(name));
    html! {
        h1 { (heading) }
        div #controls {
            nav.tabs aria-label="Kinds of incident" {
                @for (tab, count) in counts {
                    a href=(view.link_with(root, |view| view.tab = tab))
                        aria-current=[(tab == view.tab).then_some("true")] {
                        (label(tab)) " " span.count { (count) }
                    }
                }
            }
            form role="search" action=(root.link("/")) {
                @for (name, value) in kept_fields { input type="hidden" name=(name) value=(value); }
                input #search type="search" name="q" value=(view.search)
                    placeholder="Stop, route or word" aria-label="Stop, route or word";
                button { "Search" }
            }
        }
        @if view.operator.is_some() || !view.search.is_empty() {
            p #narrowed {
                @if !view.search.is_empty() {
                    @let cleared = view.link_with(root, |view| view.search.clear());
                    a href=(cleared) { "Clear the search" }
                }
                @if view.operator.is_some() {
                    a href=(view.link_with(root, |view| view.operator = None)) { "All operators" }
                }
            }
        }
    }
}

/// An operator that `is_alone` on the page shows all its incidents, a page at a time.
fn operator(
    section: &mut Section,
    config: &Config,
    view: &View,
    is_alone: bool,
    now: Timestamp,
) -> Markup {
    let root = &Root::of(config);
    section.items.sort_by_cached_key(|item| item.rank(now));
    let Section {
        items,
        lines,
        stops,
        ..
    } = &*section;
    let (status, operator) = (&section.operator.status, &*section.operator.view);
    let room = if view.operator.is_some() {
        MOST_LINES
    } else {
        LINES_IN_OVERVIEW
    };
    let (lines, more_lines) = lines.split_at(lines.len().min(room));
    let (range, pager) = if is_alone {
        view.paged(&root.link("/"), items.len(), INCIDENTS_A_PAGE)
    } else {
        (0..items.len().min(INCIDENTS_IN_OVERVIEW), html! {})
    };
    let shown = &items[range];
    let own_page = view.link_with(root, |view| view.operator = Some(status.id.clone()));
    let if_empty = match view.tab {
        _ if !view.search.is_empty() && lines.is_empty() => "Nothing here matches.",
        Tab::Now => "No incidents reported.",
        Tab::Planned => "No planned work reported.",
        Tab::Notices => "No notices reported.",
    };
    html! {
        section.card.doubtful[!section.is_healthy] id={ "operator-" (status.id) } {
            header {
                h2 { a href=(own_page) { (status.name) } }
                (parts::feed_state(&status.health, now))
                @if section.is_healthy { span.aside { (status.health.summary("", now)) } }
            }
            (parts::feed_warning(&status.health, now))
            @if !stops.is_empty() && !lines.is_empty() {
                p.body dir="auto" { "Lines at " (text::shorten(&text::list(stops, 4), 200)) }
            }
            (grid::grid(lines, operator, root))
            @if !more_lines.is_empty() { a.more href=(own_page) { (grid::summary_of_more(more_lines)) } }
            @if !items.is_empty() {
                ul.incidents { @for item in shown { (row(root, item, operator, now)) } }
            } @else if section.is_healthy {
                p.empty { (if_empty) }
            }
            @if !is_alone && shown.len() < items.len() {
                a.more href=(own_page) { "Show all " (items.len()) }
            }
            (parts::credit(config.credit(&status.id)))
        }
        (pager)
    }
}

fn row(root: &Root, item: &Item, operator: &OperatorView, now: Timestamp) -> Markup {
    let id = &item.incident.id;
    let own_page = root.link(&format!("/incidents/{id}"));
    let alert = &item.lead.alert;
    let network = &operator.network;
    let stops = item.stop_names(network);
    html! {
        li id={ "incident-" (id) } {
            p.labels {
                (badges(&item.route_ids(network), item.incident, network, 8))
                (parts::effect(item.lead))
                span.aside { (parts::timing(item, &operator.zone, now)) }
            }
            h3 { a href=(own_page) dir="auto" { (text::shorten(&alert.header, 280)) } }
            @if alert.description.is_some() || !stops.is_empty() {
                details {
                    summary { "Details" }
                    @if let Some(description) = &alert.description {
                        p.prose dir="auto" { (text::shorten(description, 600)) }
                    }
                    @if !stops.is_empty() {
                        p.prose { "Stops: " (text::shorten(&text::list(&stops, 8), 400)) }
                    }
                }
            }
        }
    }
}
