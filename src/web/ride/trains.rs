//! A ride's next trains.

use jiff::Timestamp;
use linewatch_core::commute::Verdict;
use linewatch_core::live::{State, Train};
use maud::{Markup, html};

use crate::web::board::badge::badge;
use crate::web::public::Answer;

/// Cancelled ones are listed too, and a whole day's may be.
const MOST_ROWS: usize = 10;

pub fn section(answer: &Answer) -> Markup {
    let trains = &answer.status.trains;
    let is_live = trains.iter().any(|train| train.times.has_live_data());
    let source = match answer.status.verdict {
        Verdict::Disrupted if is_live => "Live times, which may not show the trouble",
        _ if is_live => "Live times",
        Verdict::Clear => "By the timetable",
        _ => "By the timetable, which knows of no trouble",
    };
    html! {
        section.card #trains {
            header { h2 { "Next departures" } @if !trains.is_empty() { span.aside { (source) } } }
            @if !trains.is_empty() {
                table {
                    thead { tr { th { "Leaves" } th { "Arrives" } @if has_several_routes(answer) { th { "Route" } } th { span.unseen { "State" } } } }
                    tbody { @for train in trains.iter().take(MOST_ROWS) { (row(train, answer, is_live)) } }
                }
            } @else if answer.operator.awaits_network {
                p.empty { "The timetable has not loaded yet." }
            } @else if answer.health.timetable_lapse(answer.now).is_some() {
                p.empty { "The operator's timetable does not cover today." }
            } @else {
                p.empty { "The timetable has none in the next week." }
            }
        }
    }
}

fn row(train: &Train, answer: &Answer, others_are_live: bool) -> Markup {
    let times = &train.times;
    let Answer { operator, now, .. } = answer;
    let clock = |at: Timestamp| {
        let local = operator.zone.local(at);
        let is_today = local.date() == operator.zone.local(*now).date();
        local
            .strftime(if is_today { "%H:%M" } else { "%a %H:%M" })
            .to_string()
    };
    let scheduled = times.scheduled.unwrap_or(times.leaves());
    let late = times.leaves().duration_since(scheduled).as_mins();
    let (class, words) = match times.state {
        State::Cancelled | State::Deleted => ("bad", "Cancelled".to_owned()),
        State::SkipsFirstStop => ("bad", "Skips your first stop".to_owned()),
        State::SkipsLastStop => ("bad", "Skips your last stop".to_owned()),
        State::Added => ("good", "Extra".to_owned()),
        State::Live | State::Left if late > 0 => ("warn", format!("{late} min late")),
        State::Live | State::Left if late < 0 => ("warn", format!("{} min early", -late)),
        State::Live | State::Left => ("good", "On time".to_owned()),
        State::Scheduled if others_are_live => ("plain", "No live time".to_owned()),
        State::Scheduled => ("plain", String::new()),
    };
    let runs = times.state.makes_the_ride();
    let network = &operator.network;
    html! {
        tr {
            td {
                @if runs { b { (clock(times.leaves())) } " " }
                @if !runs || late != 0 { s { span.unseen { "timetabled " } (clock(scheduled)) } }
            }
            td { @if let Some(arrives) = times.arrives().filter(|_| runs) { (clock(arrives)) } }
            @if has_several_routes(answer) {
                td { @if !train.route.is_empty() { (badge(&train.route, network.route_name(&train.route), network)) } }
            }
            td.effect.(class) { (words) }
        }
    }
}

fn has_several_routes(answer: &Answer) -> bool {
    answer.status.routes.len() != 1
}
