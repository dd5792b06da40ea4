//! `/`: open incidents by operator.

use std::collections::HashSet;

use jiff::Timestamp;
use linewatch_core::commute::{OperatorView, World};
use linewatch_core::transit::text;
use maud::{Markup, html};

use super::badge::badges;
use super::item::{Item, Shelf, searchable};
use super::parts;
use super::view::View;
use crate::store::{Condition, OperatorStatus};

const OPERATORS_A_PAGE: usize = 20;
/// For each operator, where there are several.
const INCIDENTS_AT_A_GLANCE: usize = 6;
const INCIDENTS_A_PAGE: usize = 50;

pub struct Board {
    /// By name.
    pub statuses: Vec<OperatorStatus>,
    pub world: World,
    pub hidden: HashSet<String>,
}

struct Section<'a> {
    status: &'a OperatorStatus,
    operator: &'a OperatorView,
    items: Vec<Item<'a>>,
}

pub fn render(board: &Board, view: &View, now: Timestamp) -> Markup {
    let mut sections = find(board, view, now);
    let count = |shelf| {
        sections
            .iter()
            .flat_map(|section| &section.items)
            .filter(|item| item.shelf == shelf)
            .count()
    };
    let counts = Shelf::ALL.map(|shelf| (shelf, count(shelf)));
    let is_alone = sections.len() == 1;
    let is_healthy = |section: &Section| section.status.health.condition(now) == Condition::Healthy;
    let troubled = sections
        .iter()
        .filter(|section| !is_healthy(section))
        .count();

    sections
        .iter_mut()
        .for_each(|section| section.items.retain(|item| item.shelf == view.shelf));
    // A broken feed might have had a match, so a search never hides it.
    sections.retain(|section| {
        is_alone || view.search.is_empty() || !section.items.is_empty() || !is_healthy(section)
    });
    sections.sort_by_key(|section| (section.items.is_empty(), is_healthy(section)));
    let (range, pager) = view.paged("/", sections.len(), OPERATORS_A_PAGE);
    let is_partial = range.len() < sections.len();

    html! {
        (controls(view, counts))
        @if troubled > 0 && is_partial {
            p #troubled .warning.warn { a href="/operators" { (text::count(troubled, "feed")) } " may be out of date." }
        }
        @if sections.is_empty() {
            p.card.empty { (if board.statuses.is_empty() { "No operator is being watched yet." } else { "Nothing here matches." }) }
        }
        @for section in &mut sections[range] { (operator(section, view, is_alone, now)) }
        (pager)
    }
}

/// What the reader's operator and words match, on every shelf.
fn find<'a>(board: &'a Board, view: &View, now: Timestamp) -> Vec<Section<'a>> {
    let search = searchable(&view.search);
    let section = |status: &'a OperatorStatus| {
        let operator = board.world.get(&status.id)?;
        let name = text::fold(&searchable(&format!("{} {}", status.id, status.name)));
        // In "metro red" the first word picks the operator, and need not be in the incident.
        let is_named = |word: &str| word.len() > 2 && text::has_phrase(&name, word);
        let words: Vec<&str> = text::words(&search)
            .filter(|word| !is_named(word))
            .collect();
        let public = operator
            .incidents
            .values()
            .filter(|incident| !board.hidden.contains(&incident.id));
        let items = public.filter_map(|incident| Item::new(incident, now));
        Some(Section {
            status,
            operator,
            items: items
                .filter(|item| item.has_all(&words, &operator.network))
                .collect(),
        })
    };
    let is_wanted =
        |status: &&OperatorStatus| view.operator.as_ref().is_none_or(|id| *id == status.id);
    board
        .statuses
        .iter()
        .filter(is_wanted)
        .filter_map(section)
        .collect()
}

fn controls(view: &View, counts: [(Shelf, usize); 3]) -> Markup {
    let start = View {
        page: 0,
        ..view.clone()
    };
    let label = |shelf| match shelf {
        Shelf::Now => "Now",
        Shelf::Planned => "Planned",
        Shelf::Notices => "Notices",
    };
    let heading = match view.shelf {
        Shelf::Now => "Incidents now",
        Shelf::Planned => "Planned work",
        Shelf::Notices => "Elevators, parking and other notices",
    };
    html! {
        h1 { (heading) }
        div #controls {
            nav.tabs aria-label="Kinds of incident" {
                @for (shelf, count) in counts {
                    a href=(View { shelf, ..start.clone() }.link("/")) aria-current=[(shelf == view.shelf).then_some("true")] {
                        (label(shelf)) " " span.count { (count) }
                    }
                }
            }
            form role="search" action="/" {
                @for (name, value) in start.fields().filter(|(name, _)| *name != "q") { input type="hidden" name=(name) value=(value); }
                input #search type="search" name="q" value=(view.search) placeholder="Route, stop or word" aria-label="Route, stop or word";
                button { "Search" }
            }
        }
        @if view.operator.is_some() || !view.search.is_empty() {
            p #narrowed {
                @if !view.search.is_empty() { a href=(View { search: String::new(), ..start.clone() }.link("/")) { "Clear the search" } }
                @if view.operator.is_some() { a href=(View { operator: None, ..start.clone() }.link("/")) { "All operators" } }
            }
        }
    }
}

fn operator(section: &mut Section, view: &View, is_alone: bool, now: Timestamp) -> Markup {
    let Section {
        status,
        operator,
        items,
    } = section;
    items.sort_by_cached_key(|item| item.rank(now));
    let glance = || (0..items.len().min(INCIDENTS_AT_A_GLANCE), html! {});
    let (range, pager) = if is_alone {
        view.paged("/", items.len(), INCIDENTS_A_PAGE)
    } else {
        glance()
    };
    let own_page = View {
        operator: Some(status.id.clone()),
        page: 0,
        ..view.clone()
    }
    .link("/");
    let is_healthy = status.health.condition(now) == Condition::Healthy;
    let nothing = match view.shelf {
        _ if !view.search.is_empty() => "Nothing here matches.",
        Shelf::Now => "No incidents reported.",
        Shelf::Planned => "No planned work reported.",
        Shelf::Notices => "No notices reported.",
    };
    html! {
        section.card.doubtful[!is_healthy] id={ "operator-" (status.id) } {
            header {
                h2 { a href=(own_page) { (status.name) } }
                (parts::feed_state(&status.health, now))
                @if is_healthy { span.aside { "The feed " (status.health.describe(now)) } }
            }
            (parts::feed_warning(&status.health, now))
            @if !items.is_empty() {
                ul.incidents { @for item in &items[range.clone()] { (row(item, operator, now)) } }
            } @else if is_healthy {
                p.empty { (nothing) }
            }
            @if !is_alone && range.len() < items.len() { a.more href=(own_page) { "Show all " (items.len()) } }
        }
        (pager)
    }
}

fn row(item: &Item, operator: &OperatorView, now: Timestamp) -> Markup {
    let (alert, network) = (&item.lead.alert, &*operator.network);
    let stops = item.stops(network);
    html! {
        li id={ "incident-" (item.incident.id) } {
            p.labels {
                (badges(&item.routes(network), network, 8))
                (parts::effect(alert))
                span.aside { (parts::timing(item, &operator.zone, now)) }
            }
            h3 { a href={ "/incidents/" (item.incident.id) } dir="auto" { (text::shorten(&alert.header, 280)) } }
            @if alert.description.is_some() || !stops.is_empty() {
                details {
                    summary { "Details" }
                    @if let Some(description) = &alert.description { p.prose dir="auto" { (text::shorten(description, 600)) } }
                    @if !stops.is_empty() { p.prose { "Stops: " (text::shorten(&text::list(&stops, 8), 400)) } }
                }
            }
        }
    }
}
