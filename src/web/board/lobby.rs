//! `/lobby`: for a screen on a wall. It has nothing to press, and the worst lines fit on it.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;
use linewatch_core::status::Line;
use linewatch_core::transit::text;
use maud::{Markup, html};
use url::form_urlencoded;

use super::badge::badge;
use super::{grid, parts};
use crate::config::Config;
use crate::web::public::{Board, BoardOperator};

/// Four rows of four.
const TILES: usize = 16;
const HEADER_CHARS: usize = 110;
const WARNINGS: usize = 2;
const MOST_WITH_LIVE_TIMES: usize = 4;

/// The values of one parameter, which may be repeated. None at all means every one.
struct Wanted(Vec<String>);

impl Wanted {
    fn of(query: &str, name: &str) -> Self {
        let pairs = form_urlencoded::parse(query.as_bytes());
        let values = pairs.filter(|(key, value)| key == name && !value.is_empty());
        Self(
            values
                .map(|(_, value)| value.to_lowercase())
                .take(100)
                .collect(),
        )
    }

    fn not_among<'a>(&self, names: impl Iterator<Item = &'a String>) -> Vec<String> {
        let names = HashSet::<String>::from_iter(names.map(|name| name.to_lowercase()));
        let missing = self.0.iter().filter(|value| !names.contains(*value));
        missing
            .map(|value| format!("\"{}\"", text::shorten(value, 40)))
            .collect()
    }

    fn includes(&self, names: [&str; 2]) -> bool {
        self.0.is_empty()
            || names
                .iter()
                .any(|name| self.0.contains(&name.to_lowercase()))
    }
}

fn shown<'a>(board: &'a Board, wanted: &Wanted) -> Vec<&'a BoardOperator> {
    let is_wanted = |it: &&BoardOperator| wanted.includes([&it.status.id, &it.status.name]);
    board.0.iter().filter(is_wanted).collect()
}

/// The operators whose trip feeds the screen keeps polled, so that it shows cancellations.
pub fn with_live_times<'a>(board: &'a Board, query: &str) -> Vec<&'a str> {
    let operators = shown(board, &Wanted::of(query, "operator")).into_iter();
    let ids = operators
        .filter(|it| it.view.has_trip_feed)
        .map(|it| it.status.id.as_str());
    ids.take(MOST_WITH_LIVE_TIMES).collect()
}

pub fn render(board: &Board, query: &str, config: &Config, now: Timestamp) -> Markup {
    let [wanted, routes] = ["operator", "route"].map(|name| Wanted::of(query, name));
    let operators = shown(board, &wanted);
    let mut lines = Vec::new();
    for operator in &operators {
        let own = operator
            .lines
            .iter()
            .filter(|it| routes.includes([&it.id, &it.name]));
        lines.extend(own.map(|line| (*operator, line)));
    }
    let mut unknown = wanted.not_among(
        operators
            .iter()
            .flat_map(|it| [&it.status.id, &it.status.name]),
    );
    unknown.extend(routes.not_among(lines.iter().flat_map(|(_, line)| [&line.id, &line.name])));
    lines.sort_by_key(|(_, line)| Reverse(line.verdict));
    let rest = Vec::from_iter(lines.iter().skip(TILES).map(|(_, line)| *line));
    let names = Vec::from_iter(operators.iter().map(|it| it.status.name.as_str()));
    let doubtful = operators
        .iter()
        .filter(|it| !it.status.health.can_be_believed(now));
    let zone = operators
        .first()
        .map(|it| it.view.zone.clone())
        .unwrap_or_default();
    let credits = operators
        .iter()
        .filter_map(|it| config.credit(&it.status.id));
    let credits = Vec::from_iter(credits.map(|credit| credit.text));
    html! {
        div.lobby {
            header {
                h1 { @if names.is_empty() { "Lines" } @else { (text::list(&names, 3)) } }
                (parts::time(now, &zone, now))
            }
            @for each in doubtful.take(WARNINGS) {
                p.warning.warn { (each.status.health.summary(&format!(" of {}", each.status.name), now)) "." }
            }
            @if !unknown.is_empty() {
                p.warning.warn { "Nothing is known as " (text::list(&unknown, 3)) ". Check this screen's address." }
            } @else if lines.is_empty() {
                p.warning.warn { "No line is known yet, so this screen says nothing of service." }
            }
            ul.lines {
                @for (operator, line) in lines.iter().take(TILES) { (tile(line, operator, operators.len() > 1)) }
            }
            @if !rest.is_empty() { p.summary { (grid::summary_of_more(&rest)) } }
            @if !credits.is_empty() { p.credit { (text::list(&credits, 3)) } }
        }
    }
}

fn tile(line: &Line, operator: &BoardOperator, names_operator: bool) -> Markup {
    html! {
        li.(parts::verdict_class(line.verdict)) { div {
            (badge(&line.id, &line.name, &operator.view.network))
            (grid::verdict(line))
            small dir="auto" {
                @if names_operator { (text::shorten(&operator.status.name, 30)) }
                @if let Some((_, header)) = &line.trouble {
                    @if names_operator { ": " }
                    (text::shorten(header, HEADER_CHARS))
                }
            }
        } }
    }
}
