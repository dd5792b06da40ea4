//! `/`: open incidents by operator.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{OperatorView, World};
use linewatch_core::polling::Condition;
use linewatch_core::transit::text;
use maud::{Markup, html};

use super::badge::badges;
use super::item::{Item, Tab, searchable};
use super::parts;
use super::view::View;
use crate::config::Config;
use crate::store::OperatorStatus;
use crate::web::Root;

const OPERATORS_A_PAGE: usize = 20;
/// How many of each operator's are shown when the page has several operators.
const INCIDENTS_IN_OVERVIEW: usize = 6;
const INCIDENTS_A_PAGE: usize = 50;

pub struct Board {
    /// By name.
    pub statuses: Vec<OperatorStatus>,
    pub world: World,
    /// The ids of suppressed incidents.
    pub hidden: HashSet<String>,
    pub config: Arc<Config>,
}

/// One operator's part of the page.
struct Section<'a> {
    status: &'a OperatorStatus,
    operator: &'a OperatorView,
    is_healthy: bool,
    items: Vec<Item<'a>>,
}

pub fn render(board: &Board, view: &View, now: Timestamp) -> Markup {
    let root = &Root::of(&board.config);
    let mut sections = search(board, view, now);
    let counts = Tab::ALL.map(|tab| {
        let items = sections.iter().flat_map(|section| &section.items);
        (tab, items.filter(|item| item.tab == tab).count())
    });
    let is_alone = sections.len() == 1;
    let unhealthy = sections.iter().filter(|it| !it.is_healthy).count();

    for section in &mut sections {
        section.items.retain(|item| item.tab == view.tab);
    }
    if !is_alone && !view.search.is_empty() {
        // A broken feed might have had a match, so a search never hides it.
        sections.retain(|section| !section.items.is_empty() || !section.is_healthy);
    }
    sections.sort_by_key(|section| (section.items.is_empty(), section.is_healthy));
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
        @if board.statuses.is_empty() {
            p.card.empty { "No operator is being watched yet." }
        } @else if sections.is_empty() {
            p.card.empty { "Nothing here matches." }
        }
        @for section in &mut sections[range] {
            (operator(section, &board.config, view, is_alone, now))
        }
        (pager)
    }
}

/// The incidents, of every tab, that match the reader's operator and words.
fn search<'a>(board: &'a Board, view: &View, now: Timestamp) -> Vec<Section<'a>> {
    let typed = searchable(&view.search);
    let mut sections = Vec::new();
    for status in &board.statuses {
        let is_wanted = view.operator.as_ref().is_none_or(|id| *id == status.id);
        let Some(operator) = board.world.get(&status.id).filter(|_| is_wanted) else {
            continue;
        };
        // In "metro red" the first word picks the operator, and need not be in the incident.
        let name = text::fold(&searchable(&format!("{} {}", status.id, status.name)));
        let names_operator = |word: &str| word.len() > 2 && text::has_phrase(&name, word);
        let words = Vec::from_iter(text::words(&typed).filter(|word| !names_operator(word)));
        let items = operator
            .incidents
            .values()
            // Nothing would ever end an incident of an operator that is not watched.
            .filter(|_| !status.health.is_unwatched)
            .filter(|incident| !board.hidden.contains(&incident.id))
            .filter_map(|incident| Item::new(incident, now))
            .filter(|item| item.has_all(&words, &operator.network));
        sections.push(Section {
            status,
            operator,
            is_healthy: status.health.condition(now) == Condition::Healthy,
            items: items.collect(),
        });
    }
    sections
}

fn controls(root: &Root, view: &View, counts: [(Tab, usize); 3]) -> Markup {
    let label = |tab| match tab {
        Tab::Now => "Now",
        Tab::Planned => "Planned",
        Tab::Notices => "Notices",
    };
    let heading = match view.tab {
        Tab::Now => "Incidents now",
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
                    placeholder="Route, stop or word" aria-label="Route, stop or word";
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
    let Section { status, items, .. } = &*section;
    let (range, pager) = if is_alone {
        view.paged(&root.link("/"), items.len(), INCIDENTS_A_PAGE)
    } else {
        (0..items.len().min(INCIDENTS_IN_OVERVIEW), html! {})
    };
    let shown = &items[range];
    let own_page = view.link_with(root, |view| view.operator = Some(status.id.clone()));
    let if_empty = match view.tab {
        _ if !view.search.is_empty() => "Nothing here matches.",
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
            @if !items.is_empty() {
                ul.incidents { @for item in shown { (row(root, item, section.operator, now)) } }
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
