//! The form that chooses a ride, with what was wrong with the last try.

use linewatch_core::commute::Leg;
use linewatch_core::transit::text;
use maud::{Markup, html};

use super::query::BadQuery;
use crate::chat::ride_query;
use crate::config::Config;
use crate::web::Root;

/// With more operators than this, the id is typed.
const MOST_IN_A_MENU: usize = 100;

pub fn page(leg: &Leg, bad: Option<&BadQuery>, config: &Config) -> Markup {
    html! {
        h1 { "Is my ride all right?" }
        p.summary { "Choose two stops, and get a page to bookmark." }
        section.card {
            @if let Some(bad) = bad { (problem(leg, bad, &Root::of(config))) }
            (form(leg, bad, config))
        }
    }
}

fn problem(leg: &Leg, bad: &BadQuery, root: &Root) -> Markup {
    let mended = |value: &String| {
        let mut leg = leg.clone();
        let slot = if bad.key == "from" {
            &mut leg.from
        } else {
            &mut leg.to
        };
        *slot = Some(value.clone());
        root.link(&format!("/ride?{}", ride_query(&leg)))
    };
    let cause = text::capitalised(&bad.cause);
    html! {
        div #problem .warning.bad {
            p { (cause) @if !cause.ends_with('?') { "." } }
            @if !bad.choices.is_empty() {
                ul.choices { @for (label, value) in &bad.choices { li { a href=(mended(value)) { (label) } } } }
            }
        }
    }
}

pub fn form(leg: &Leg, bad: Option<&BadQuery>, config: &Config) -> Markup {
    let root = Root::of(config);
    let stop = |key: &str, label: &str, value: &Option<String>| {
        let is_wrong = bad.is_some_and(|bad| bad.key == key);
        html! {
            label for=(key) { (label) }
            input id=(key) name=(key) value=[value] list="stops" required autocomplete="off"
                maxlength="100" placeholder="A stop's name"
                aria-invalid=[is_wrong.then_some("true")]
                aria-describedby=[is_wrong.then_some("problem")];
        }
    };
    html! {
        form #choose .body action=(root.link("/ride")) {
            (operator(&leg.operator, config))
            (stop("from", "From", &leg.from))
            (stop("to", "To", &leg.to))
            button { "Check this ride" }
        }
        script src=(root.link("/board/stops.js")) defer {}
    }
}

fn operator(chosen: &str, config: &Config) -> Markup {
    let operators = &config.operators;
    let is_typed = config.catalog.on_demand || operators.len() > MOST_IN_A_MENU;
    let first = operators.first().map_or("", |it| &it.id);
    let chosen = if chosen.is_empty() { first } else { chosen };
    let options = html! {
        @for each in operators.iter().take(MOST_IN_A_MENU) {
            option value=(each.id) selected[each.id == chosen && !is_typed] { (text::shorten(&each.name, 60)) }
        }
    };
    html! {
        @if operators.len() == 1 && !is_typed {
            input type="hidden" name="operator" value=(first);
        } @else if is_typed {
            label for="operator" { "Operator" }
            input #operator name="operator" value=(chosen) list="operators" required
                autocapitalize="none" placeholder="Its id";
            datalist #operators { (options) }
        } @else {
            label for="operator" { "Operator" }
            select #operator name="operator" { (options) }
        }
    }
}
