//! All that is known of one ride or one line: now, in the next two weeks and in the last two.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::cancellations::Cancellations;
use super::diagram::Diagram;
use super::history::{HISTORY, Past};
use super::works::Work;
use crate::commute::{
    self, Leg, OperatorView, Prospect, Rider, Spec, Story, Subscription, Verdict, WayRound, World,
    trains,
};
use crate::incident::{Incident, Tracked};
use crate::live::{Board, LiveByOperator, Train};
use crate::polling::Health;
use crate::transit::{Named, Period, Ride};

const TRAINS: usize = 5;

/// What is known of one operator.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub operator: &'a Arc<OperatorView>,
    pub health: &'a Health,
    pub live: &'a LiveByOperator,
    /// Those that ended within `HISTORY`.
    pub ended: &'a [Arc<Incident>],
}

pub struct RideStatus {
    pub verdict: Verdict,
    /// Its two stops, if it is a ride.
    pub ends: Option<[Named; 2]>,
    /// The ids of the routes that make it.
    pub routes: Vec<String>,
    /// What touches someone who sets out now, the worst first.
    pub present: Vec<Story>,
    /// What starts within `HISTORY`, the soonest first.
    pub planned: Vec<Story>,
    /// Every open incident that concerns it, at whatever time.
    pub open: Vec<Arc<Incident>>,
    /// Those that concerned it, the latest first. Some never took effect.
    pub ended: Vec<Arc<Incident>>,
    /// The latest first.
    pub past: Vec<Past>,
    pub works: Vec<Work>,
    pub trains: Vec<Train>,
    /// Set if the next trains lose the rider time.
    pub time_lost: Option<Prospect>,
    /// Only for a line.
    pub cancellations: Option<Cancellations>,
    pub diagram: Option<Diagram>,
    /// Names that the feed has never used, where there is no timetable to check them.
    pub unseen_routes: Vec<String>,
}

pub fn ride(leg: Leg, known: Known, now: Timestamp) -> Option<RideStatus> {
    let operator = known.operator;
    let world = World::from([(operator.id.clone(), operator.clone())]);
    let spec = Spec {
        legs: vec![leg],
        ..Spec::default()
    };
    let subscription = Subscription::new("", spec);
    let riders = Rider::all_of(&subscription, &world, now);
    let rider = riders.first()?;

    let boards = trains::boards(&world, known.live, now);
    let mut listed = Vec::new();
    if let Some((board, ride)) = boards.of(&operator.id).zip(rider.ride()) {
        let departures = board.first_trains(&ride, now, TRAINS);
        listed.extend(departures.iter().map(|it| board.train(it)));
    }
    let prospect = trains::prospect_from(&[rider], now, &boards, now);

    let is_a_line = rider.leg.ride().is_none();
    let routes = &rider.filter.routes;
    let board = boards.of(&operator.id).filter(|_| is_a_line);
    let cancellations =
        board.and_then(|it| Cancellations::of(routes.clone(), it, &operator.network, now));

    let during = |rider: &Rider| times_on_board(rider, &listed);
    let mut outlook = commute::outlook(&riders, during, known.health.can_be_believed(now), now);
    outlook
        .stories
        .sort_by_key(|story| Reverse(story.shown_effect()));
    if let Some(board) = boards.of(&operator.id) {
        for story in &mut outlook.stories {
            story
                .ways_round
                .retain(|way| !may_be_cancelled(way, board, &listed));
        }
    }
    // Trip feeds go on predicting trains over a closed stretch, so none is recommended there.
    let is_cut = outlook.verdict == Verdict::Disrupted;
    let is_worth_saying = |it: &Prospect| !is_cut && it.is_worth_a_sentence();
    let outlook = outlook.with_train(prospect, &subscription.spec);

    let concerns = |incident: &&Arc<Incident>| rider.is_concerned_by(incident);
    let open = Vec::from_iter(operator.incidents.values().filter(concerns).cloned());
    let is_over = |it: &&Arc<Incident>| !operator.incidents.contains_key(&it.id);
    let mut ended = Vec::from_iter(known.ended.iter().filter(is_over).filter(concerns).cloned());
    ended.sort_by_key(|incident| Reverse(incident.ended_at));
    let all = || open.iter().chain(&ended);
    let mut past = Vec::from_iter(all().flat_map(|incident| Past::all_of(incident, rider)));
    past.sort_by_key(|past| Reverse(past.end));

    Some(RideStatus {
        verdict: outlook
            .verdict
            .max(cancellations.map_or(Verdict::Clear, Cancellations::verdict)),
        ends: rider.ride_ends(),
        routes: routes.iter().cloned().collect(),
        diagram: Diagram::of(rider, &outlook.stories),
        works: all()
            .flat_map(|incident| Work::all_of(incident, rider))
            .collect(),
        planned: planned(rider, &outlook.stories),
        time_lost: outlook.train.filter(is_worth_saying),
        present: outlook.stories,
        unseen_routes: rider.filter.unseen_routes.clone(),
        trains: listed,
        cancellations,
        open,
        ended,
        past,
    })
}

/// Of someone who leaves at once, and of someone who waits for the next train.
fn times_on_board(rider: &Rider, trains: &[Train]) -> Vec<Period> {
    let next = trains.iter().find(|it| it.times.state.makes_the_ride());
    let starts = [Some(rider.now), next.map(|it| it.times.leaves())];
    let ride_from = |start: Timestamp| Period::between(start, start + rider.until_ridden());
    let rides = starts.into_iter().flatten().map(ride_from);
    rides.chain([Period::at(rider.now)]).collect()
}

/// A way round is found in the timetable alone, and does not say which trips it takes. `listed` are
/// the next trains of the usual ride.
fn may_be_cancelled(way: &WayRound, board: &Board, listed: &[Train]) -> bool {
    let under_way = way.at..way.at + SignedDuration::from_secs(way.seconds.into());
    way.rides.iter().any(|part| {
        let ride = Ride {
            origins: [part.from.id.clone()].into(),
            destinations: [part.to.id.clone()].into(),
            routes: [part.route.id.clone()].into(),
        };
        let departures = board.departures(&ride, &board.passages(&ride, under_way.clone()));
        let on_its_route = listed.iter().filter(|train| train.route == part.route.id);
        let mut all = departures
            .iter()
            .chain(on_its_route.map(|train| &train.times));
        all.any(|it| it.state.is_cancelled())
    })
}

/// Work that is `present` already is listed again if it has a later period.
fn planned(rider: &Rider, present: &[Story]) -> Vec<Story> {
    let now = rider.now;
    let starts_between = |period: &Period, after: Timestamp| {
        period
            .start
            .is_some_and(|start| after < start && start <= now + HISTORY)
    };
    let is_soon = |_: &Rider, it: &Tracked| it.impact().any(|period| starts_between(&period, now));
    let mut stories = commute::touching(std::slice::from_ref(rider), now, is_soon);
    for story in &mut stories {
        let shown = present.iter().find(|it| it.incident == story.incident);
        let after = shown.and_then(Story::start).unwrap_or(now);
        if story.start().is_some_and(|start| start > after) {
            continue;
        }
        let incident = rider.operator.incidents.get(&story.incident);
        let alerts = incident.into_iter().flat_map(|it| it.live());
        let periods = alerts
            .filter(|it| rider.overlap(it).is_ok())
            .flat_map(Tracked::impact);
        story.impact = periods.filter(|it| starts_between(it, after)).min();
        story.later_periods = story.later_periods.saturating_sub(1);
    }
    stories.retain(|story| story.impact.is_some());
    stories.sort_by_key(Story::start);
    stories
}
