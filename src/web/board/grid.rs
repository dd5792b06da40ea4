//! Lines as tiles in their own colours, each with its verdict.

use linewatch_core::commute::{Leg, OperatorView, Verdict};
use linewatch_core::status::Line;
use linewatch_core::transit::text;
use maud::{Markup, html};

use super::badge::badge;
use super::parts;
use crate::chat::ride_query;
use crate::web::Root;

pub fn grid(lines: &[&Line], operator: &OperatorView, root: &Root) -> Markup {
    html! {
        @if !lines.is_empty() {
            ul.lines { @for line in lines { (tile(line, operator, root)) } }
        }
    }
}

fn tile(line: &Line, operator: &OperatorView, root: &Root) -> Markup {
    let leg = Leg {
        routes: vec![line.id.clone()],
        ..Leg::on(&operator.id)
    };
    let network = &operator.network;
    let long_name = network.routes.get(&line.id).map(|route| &route.long_name);
    let long_name = long_name.filter(|name| !name.is_empty() && **name != line.name);
    html! {
        li.(parts::verdict_class(line.verdict)) {
            a href=(root.link(&format!("/ride?{}", ride_query(&leg)))) {
                (badge(&line.id, &line.name, network))
                (verdict(line))
                @match (&line.trouble, long_name) {
                    (Some((kind, _)), _) => small { (kind) },
                    (None, Some(name)) => small dir="auto" { (text::shorten(name, 40)) },
                    (None, None) => {},
                }
            }
        }
    }
}

pub fn verdict(line: &Line) -> Markup {
    html! { " " strong { (parts::verdict_sign(line.verdict)) (parts::verdict_word(line.verdict)) } " " }
}

/// "3 more lines: 1 disrupted, 2 clear".
pub fn summary_of_more(lines: &[&Line]) -> String {
    let verdicts = [
        Verdict::Disrupted,
        Verdict::Unknown,
        Verdict::Minor,
        Verdict::Clear,
    ];
    let counts = verdicts.into_iter().filter_map(|verdict| {
        let count = lines.iter().filter(|line| line.verdict == verdict).count();
        let word = parts::verdict_word(verdict).to_lowercase();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let more = text::count(lines.len(), "more line");
    format!("{more}: {}", Vec::from_iter(counts).join(", "))
}
