//! A way round a suspension, on the operator's routes that are running. It is added to what is said
//! anyway, and is no part of a thread, so it never makes a message.
//!
//! It is the quickest with up to two changes, and keeps off all that any alert closes during the
//! ride. For a rider who needs step-free access, it also avoids other stations with steps or a
//! broken lift. It takes no account of delays, single cancelled trips, or buses that the timetable
//! lacks.

mod closure;
mod finder;
mod moment;
mod service;

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub use finder::{Query, WayFinder};

use super::message::{Message, Subject};
use super::rider::Rider;
use super::situation::Situation;
use super::story::Story;
use crate::incident::Incident;
use crate::journey::{Journey, Ride};
use crate::transit::{Named, Period};
use moment::Moment;

/// For one incident, in a channel that many commutes share.
const MOST_SHOWN: usize = 3;
const MOST_SEARCHED: usize = 6;
/// A way is of use if it takes no longer than twice the usual ride and this.
const MOST_EXTRA: SignedDuration = SignedDuration::from_mins(60);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WayRound {
    pub subscription: String,
    /// The subscription's.
    pub name: Option<String>,
    /// When the rider would set out.
    pub at: Timestamp,
    /// About how long it takes, with waits and walks. It is rounded up to 5 minutes.
    pub seconds: u32,
    /// The stops of the commute that it joins. Its rides may start or end a short walk from them.
    pub from: Named,
    pub to: Named,
    pub rides: Vec<RideRound>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RideRound {
    pub route: Named,
    pub from: Named,
    pub to: Named,
}

/// The times that a question is about, for each leg.
type Asked<'a> = Option<&'a dyn Fn(&Rider) -> Vec<Period>>;

pub fn add_to_messages(messages: &mut [Message], situation: Situation) {
    let mut riders = None;
    for message in messages {
        let stories = match &mut message.subject {
            Subject::Incident { story, .. } => std::slice::from_mut(&mut **story),
            Subject::Briefing { stories, .. } => stories,
            _ => continue,
        };
        for story in stories.iter_mut().filter(|it| it.ending.is_none()) {
            let operator = situation.world.get(&story.operator);
            let incident = operator.and_then(|it| it.incidents.get(&story.incident));
            // Most incidents suspend nothing, and cost no more than this.
            if operator.zip(incident).is_some_and(|(it, incident)| {
                let mut alerts = incident.live();
                alerts.any(|tracked| closure::suspends(tracked, &it.network))
            }) {
                let riders = riders.get_or_insert_with(|| all_riders(situation));
                add_to_story(story, riders, None);
            }
        }
    }
}

fn all_riders(situation: Situation<'_>) -> Vec<Rider<'_>> {
    let subscriptions = situation.destination.subscriptions.iter();
    let riders = subscriptions.flat_map(|it| Rider::all_of(it, situation.world, situation.now));
    riders.collect()
}

/// With nothing `asked`, it is for the first ride that the incident touches.
pub fn add_to_story(story: &mut Story, riders: &[Rider], asked: Asked) {
    let suspended = riders.chunk_by(|a, b| a.id == b.id).filter_map(|legs| {
        let own = legs.iter().filter(|it| it.operator.id == story.operator);
        let touched = own.filter_map(|rider| {
            let incident = rider.operator.incidents.get(&story.incident)?;
            Suspension::of(rider, incident, asked)
        });
        Some((touched.min_by_key(|it| it.moment)?, legs))
    });
    let mut ways: Vec<WayRound> = Vec::new();
    for (suspension, legs) in suspended.take(MOST_SEARCHED) {
        let is_new = |way: &WayRound| ways.iter().all(|other| other.rides != way.rides);
        ways.extend(suspension.way_round(legs).filter(is_new));
    }
    ways.truncate(MOST_SHOWN);
    story.ways_round = ways;
}

/// One leg that cannot be ridden as usual.
struct Suspension<'a> {
    rider: &'a Rider<'a>,
    moment: Moment,
    /// Those of the leg's routes that the incident is about.
    routes: BTreeSet<String>,
}

impl<'a> Suspension<'a> {
    fn of(rider: &'a Rider<'a>, incident: &'a Incident, asked: Asked) -> Option<Self> {
        // With its feed down, nobody knows what is running.
        if rider.filter.origins.is_empty() || rider.operator.is_out_of_reach() {
            return None;
        }
        let network = &rider.operator.network;
        let alerts = incident.live().filter(|it| closure::suspends(it, network));
        let suspensions = alerts.filter_map(|tracked| {
            let overlap = rider.overlap(tracked).ok()?;
            let asked = asked.map(|periods_of| periods_of(rider));
            let mut routes = BTreeSet::from_iter(overlap.routes.iter().map(|id| id.to_string()));
            if routes.is_empty() {
                routes = rider.filter.routes.clone();
            }
            Some(Self {
                rider,
                moment: Moment::of(rider, tracked, asked.as_deref())?,
                routes,
            })
        });
        suspensions.min_by_key(|it| it.moment)
    }

    /// `legs` are all of its subscription's.
    fn way_round(&self, legs: &[Rider]) -> Option<WayRound> {
        let own = std::slice::from_ref(self.rider);
        let of_leg = self.search(own);
        // An alert also touches those who ride only as far as the trains still go.
        let is_usual = |way: &WayRound| match &way.rides[..] {
            [only] => {
                let has_its_ends = only.from == way.from && only.to == way.to;
                has_its_ends && self.routes.contains(&only.route.id)
            }
            _ => false,
        };
        if of_leg.as_ref().is_some_and(is_usual) {
            return None;
        }
        let joined = Some(self.legs_joined(legs)).filter(|joined| joined.len() > 1);
        joined.and_then(|joined| self.search(joined)).or(of_leg)
    }

    /// The leg and its neighbours on the same operator, since the best way may avoid their change.
    fn legs_joined<'l>(&self, legs: &'l [Rider<'l>]) -> &'l [Rider<'l>] {
        let is_a_ride = |it: &Rider| !it.filter.origins.is_empty();
        let mut runs = legs.chunk_by(|a, b| {
            a.way == b.way && a.operator.id == b.operator.id && is_a_ride(a) && is_a_ride(b)
        });
        let is_own = |it: &Rider| (it.way, it.index) == (self.rider.way, self.rider.index);
        runs.find(|run| run.iter().any(is_own)).unwrap_or_default()
    }

    fn search(&self, legs: &[Rider]) -> Option<WayRound> {
        let (first, last) = legs.first().zip(legs.last())?;
        let operator = first.operator;
        let lead_in = self.rider.starts_after - first.starts_after;
        let at = moment::rounded(first.now.max(self.moment.at.checked_sub(lead_in).ok()?))?;
        let usual =
            SignedDuration::from_secs(legs.iter().map(|it| i64::from(it.filter.seconds)).sum());
        let longest = usual * 2 + MOST_EXTRA;
        let during = Period::between(at, at.checked_add(longest).ok()?);
        let is_step_free = first.spec.accessibility;
        let query = Query {
            from: first.filter.origins.clone(),
            to: last.filter.destinations.clone(),
            at,
            longest,
            is_step_free,
        };
        let closures = closure::all_during(operator, during, is_step_free);
        let journey = operator.way_finder.find(operator, query, &closures)?;
        named(&journey, at, [first, last])
    }
}

fn named(journey: &Journey, at: Timestamp, [first, last]: [&Rider; 2]) -> Option<WayRound> {
    let network = &first.operator.network;
    let stop = |id: &String| Named::new(id, network.stop_name(id));
    let ride = |ride: &Ride| RideRound {
        route: Named::new(&ride.route, network.route_name(&ride.route)),
        from: stop(&ride.from),
        to: stop(&ride.to),
    };
    let end = |own: &BTreeSet<String>, used: &String| own.get(used).or(own.first()).map(stop);
    Some(WayRound {
        subscription: first.id.to_owned(),
        name: first.spec.name.clone(),
        at,
        seconds: journey.seconds_under_way().max(1).next_multiple_of(5 * 60),
        from: end(&first.filter.origins, &journey.rides.first()?.from)?,
        to: end(&last.filter.destinations, &journey.rides.last()?.to)?,
        rides: journey.rides.iter().map(ride).collect(),
    })
}
