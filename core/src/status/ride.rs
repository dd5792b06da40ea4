//! All that is known of one ride or one line: now, in the next two weeks and in the last two.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::diagram::Diagram;
use super::works::Work;
use crate::commute::{
    self, Leg, OperatorView, Prospect, Rider, Spec, Story, Subscription, Verdict, World, trains,
};
use crate::incident::{Incident, Tracked};
use crate::live::{LiveByOperator, Train};
use crate::polling::Health;
use crate::transit::Period;

/// How far back, and how far ahead, a ride's page looks.
pub const HISTORY: SignedDuration = SignedDuration::from_hours(14 * 24);
const TRAINS: usize = 5;
/// The verdict counts the time lost on the departures of so long.
const TIME_LOST_WITHIN: SignedDuration = SignedDuration::from_mins(30);
const WORTH_A_SENTENCE: SignedDuration = SignedDuration::from_mins(5);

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
    /// The timetable's names for its two stops, if it is a ride.
    pub ends: Option<[String; 2]>,
    /// The ids of the routes that make it.
    pub routes: Vec<String>,
    /// What touches someone who sets out now, the worst first.
    pub present: Vec<Story>,
    /// What starts within `HISTORY`, the soonest first.
    pub planned: Vec<Story>,
    /// Every open incident that concerns it, at whatever time.
    pub open: Vec<Arc<Incident>>,
    /// The latest first. Some never took effect.
    pub ended: Vec<Past>,
    pub works: Vec<Work>,
    pub trains: Vec<Train>,
    /// Set if the next trains lose the rider time.
    pub time_lost: Option<Prospect>,
    pub diagram: Option<Diagram>,
    /// Names that the feed has never used, where there is no timetable to check them.
    pub unseen_routes: Vec<String>,
}

pub struct Past {
    pub incident: Arc<Incident>,
    /// From when to when it was both listed and in effect. `None` if it was called off before.
    pub in_effect: Option<[Timestamp; 2]>,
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
    let first_rides = [now, now + TIME_LOST_WITHIN];
    let prospect = || trains::prospect(&[rider], first_rides, (&boards, &world), now);
    let prospect = operator.has_trip_feed.then(prospect).flatten();

    let during = |rider: &Rider| {
        vec![
            Period::at(now),
            Period::between(now, now + rider.until_ridden()),
        ]
    };
    let outlook = commute::outlook(&riders, during, known.health.can_be_believed(now), now);
    // Trip feeds go on predicting trains over a closed stretch, so none is recommended there.
    let is_cut = outlook.verdict == Verdict::Disrupted;
    let is_worth_saying = |it: &Prospect| !is_cut && it.trouble().reaches(WORTH_A_SENTENCE);
    let outlook = outlook.with_train(prospect, &subscription.spec);
    let is_present = |id: &String| outlook.stories.iter().any(|it| it.incident == *id);

    let is_soon = |_: &Rider, tracked: &Tracked| {
        let start = tracked.next_impact(now).and_then(|impact| impact.start);
        start.is_some_and(|start| start <= now + HISTORY)
    };
    let mut planned = commute::touching(&riders, now, is_soon);
    planned.retain(|story| !is_present(&story.incident));

    let concerns = |incident: &&Arc<Incident>| rider.is_concerned_by(incident);
    let open = Vec::from_iter(operator.incidents.values().filter(concerns).cloned());
    let ended = known
        .ended
        .iter()
        .filter(|it| !operator.incidents.contains_key(&it.id));
    let mut ended = Vec::from_iter(ended.filter(concerns).map(|it| past(it, rider)));
    ended.sort_by_key(|past| Reverse(past.incident.ended_at));
    let all = open.iter().chain(ended.iter().map(|past| &past.incident));

    Some(RideStatus {
        verdict: outlook.verdict,
        ends: rider.ride_names(),
        routes: rider.filter.routes.iter().cloned().collect(),
        diagram: Diagram::of(rider, &outlook.stories),
        works: all
            .flat_map(|incident| Work::all_of(incident, rider))
            .collect(),
        time_lost: outlook.train.filter(is_worth_saying),
        present: outlook.stories,
        unseen_routes: rider.filter.unseen_routes.clone(),
        trains: listed,
        planned,
        open,
        ended,
    })
}

fn past(incident: &Arc<Incident>, rider: &Rider) -> Past {
    let ended_at = incident.ended_at.unwrap_or(rider.now);
    let mut stretches = Vec::new();
    for tracked in incident
        .alerts
        .iter()
        .filter(|it| rider.overlap(it).is_ok())
    {
        let gone = tracked.ended.map_or(ended_at, |ended| ended.at);
        for impact in tracked.impact() {
            let start = impact.start.unwrap_or(tracked.first_seen);
            let end = impact.end.map_or(gone, |end| end.min(gone));
            stretches.extend((start <= end).then_some((start, end)));
        }
    }
    let start = stretches.iter().map(|(start, _)| *start).min();
    let end = stretches.iter().map(|(_, end)| *end).max();
    Past {
        incident: incident.clone(),
        in_effect: start.zip(end).map(<[Timestamp; 2]>::from),
    }
}
