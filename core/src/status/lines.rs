//! The verdict on each of an operator's lines.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::cancellations::Cancellations;
use crate::commute::{self, Leg, OperatorView, Rider, Spec, Subscription, Verdict, World, trains};
use crate::live::LiveByOperator;
use crate::transit::{Mode, Period};

#[derive(Clone, Debug)]
pub struct Line {
    pub id: String,
    pub name: String,
    pub verdict: Verdict,
    /// What is wrong, in a word or two, and the header of its alert. The worst, if there is more.
    pub trouble: Option<(&'static str, String)>,
    /// Those that touch it now.
    pub incidents: Vec<String>,
}

/// The worst first, and then trains before buses, and bus 9 before bus 10. With no timetable, the
/// lines are those that alerts have named.
pub fn lines(
    operator: &Arc<OperatorView>,
    live: &LiveByOperator,
    has_fresh_feeds: bool,
    now: Timestamp,
) -> Vec<Line> {
    let world = World::from([(operator.id.clone(), operator.clone())]);
    let judge = |id| line(id, operator, &world, has_fresh_feeds, now);
    let mut lines = Vec::from_iter(route_ids(operator).into_iter().map(judge));
    if let Some(board) = trains::boards(&world, live, now).of(&operator.id) {
        let routes = board.routes_with_cancellations();
        for line in lines
            .iter_mut()
            .filter(|it| routes.contains(it.id.as_str()))
        {
            let own = BTreeSet::from([line.id.clone()]);
            let found = Cancellations::of(own, board, &operator.network, now);
            if let Some(worse) = found.filter(|it| it.verdict() > line.verdict) {
                line.verdict = worse.verdict();
                line.trouble = Some(("Cancellations", worse.sentence()));
            }
        }
    }
    lines.sort_by_cached_key(|line| {
        let route = operator.network.routes.get(&line.id);
        let is_bus = route.and_then(|it| Mode::of(it.route_type?)) == Some(Mode::Bus);
        let digits = line.name.chars().take_while(char::is_ascii_digit).count();
        (Reverse(line.verdict), is_bus, digits, line.name.clone())
    });
    lines
}

fn route_ids(operator: &OperatorView) -> BTreeSet<&str> {
    let routes = &operator.network.routes;
    if routes.is_empty() {
        return operator.seen_routes.iter().collect();
    }
    // Timetables keep routes on which nothing runs.
    let has_trips = routes.values().any(|route| !route.patterns.is_empty());
    let running = routes
        .iter()
        .filter(|(_, it)| !has_trips || !it.patterns.is_empty());
    running.map(|(id, _)| id.as_str()).collect()
}

fn line(id: &str, operator: &OperatorView, world: &World, is_fresh: bool, now: Timestamp) -> Line {
    let leg = Leg {
        routes: vec![id.to_owned()],
        ..Leg::on(&operator.id)
    };
    let spec = Spec {
        legs: vec![leg],
        ..Spec::default()
    };
    let subscription = Subscription::new("", spec);
    let riders = Rider::all_of(&subscription, world, now);
    let outlook = commute::outlook(&riders, |_| vec![Period::at(now)], is_fresh, now);
    let worst = outlook.stories.first();
    let named = worst.and_then(|story| story.routes.iter().find(|route| route.id == id));
    let name = named.map_or(operator.network.route_name(id), |route| &route.name);
    let trouble = worst.filter(|_| outlook.verdict != Verdict::Clear);
    Line {
        id: id.to_owned(),
        name: name.to_owned(),
        verdict: outlook.verdict,
        trouble: trouble.map(|story| (story.headline.kind(), story.header.clone())),
        incidents: outlook
            .stories
            .into_iter()
            .map(|story| story.incident)
            .collect(),
    }
}
