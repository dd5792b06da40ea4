//! Time lost: the earliest arrival that a rider can now expect, on any train and through every
//! leg, less the arrival that the timetable promised.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::board::{Board, Departure, State};
use super::boards::{Boards, Trains};
use super::course::{Course, LONGEST_WAIT, NEAREST_WITHIN};
use crate::transit::Passage;

/// Predictions are not exact, so a rider who is this late for their own train still catches it.
const GRACE: SignedDuration = SignedDuration::from_mins(1);
/// An earlier train that leaves sooner than this is not worth running for.
const TIME_TO_CATCH: SignedDuration = SignedDuration::from_mins(2);
/// An added train has no scheduled time, and is known again by about when it leaves.
const SAME_ADDED_TRAIN: SignedDuration = SignedDuration::from_mins(3);

#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    /// For each leg, the timetable's train, with what is now known of it.
    pub promised: Vec<Departure>,
    /// For each leg, the train to take. It ends early if one has none.
    pub expected: Vec<Departure>,
    /// Never negative.
    pub lost: SignedDuration,
}

/// One promise of a course, against the live times.
pub struct Itinerary<'a> {
    legs: Vec<Leg<'a>>,
    course: &'a Course,
    boards: &'a Boards<'a>,
    /// When the rider is at the first stop.
    starts: Timestamp,
    promised_arrival: Timestamp,
}

struct Leg<'a> {
    board: &'a Board<'a>,
    change: SignedDuration,
    promised: Departure,
    /// The train that the rider is taken to be on, or to have been on.
    boarded: Option<Departure>,
}

impl<'a> Itinerary<'a> {
    /// `None` if a leg's operator has no board.
    pub fn new(course: &'a Course, promise: &[Passage], boards: &'a Boards<'a>) -> Option<Self> {
        let mut legs = Vec::with_capacity(promise.len());
        for ((stage, change), passage) in course.stages.iter().zip(promise) {
            let board = boards.of(&stage.key.operator)?;
            legs.push(Leg {
                board,
                change: *change,
                promised: board.departure(&stage.key.ride, passage),
                boarded: None,
            });
        }
        Some(Self {
            legs,
            course,
            boards,
            starts: promise.first()?.leaves,
            promised_arrival: promise.last()?.arrives,
        })
    }

    /// The rider's own train on the first leg.
    pub fn own(&self) -> &Departure {
        &self.legs[0].promised
    }

    /// Feeds drop a cancelled trip once its time is past, which does not make it run.
    pub fn keep_cancelled(&mut self, known: State, now: Timestamp) {
        let own = &mut self.legs[0].promised;
        if now >= self.starts && !known.makes_the_ride() && !own.has_live_data() {
            own.state = known;
        }
    }

    /// The rider stays on each of the trains expected before that has left since. Otherwise a
    /// train that is held up on its way would be swapped for one that they can no longer reach.
    pub fn stay_aboard(&mut self, expected_before: &[Departure], now: Timestamp) {
        // With no earlier poll to go by, they are on their own train once it has left.
        let own = [*self.own()];
        let is_under_way =
            now >= self.starts && own[0].has_live_data() && own[0].state != State::Live;
        let expected_before = match expected_before {
            [] if is_under_way => &own,
            known => known,
        };
        for (index, before) in expected_before.iter().enumerate().take(self.legs.len()) {
            if before.leaves() > now {
                return;
            }
            let Some(boarded) = as_boarded(before, self.find_again(index, before), now) else {
                return;
            };
            let leg = &mut self.legs[index];
            if is_same_train(&leg.promised, &boarded) {
                leg.promised = boarded;
            }
            leg.boarded = Some(boarded);
        }
    }

    fn find_again(&self, index: usize, before: &Departure) -> Option<Departure> {
        let promised = self.legs[index].promised;
        if is_same_train(&promised, before) {
            return Some(promised);
        }
        let trains = self.trains(index);
        let mut all = trains.in_order().iter();
        all.find(|it| is_same_train(it, before)).copied()
    }

    fn trains(&self, index: usize) -> Rc<Trains> {
        let (stage, _) = &self.course.stages[index];
        self.boards.trains(stage, self.legs[index].board)
    }

    /// A loss below `negligible` may be overstated, which spares looking at any other train.
    pub fn loss(&self, negligible: SignedDuration) -> Loss {
        let mut expected = self.follow(None, |_, _| None);
        if self.lost_by(&expected) >= negligible {
            expected = self.quickest(None);
        }
        Loss {
            promised: self.legs.iter().map(|leg| leg.promised).collect(),
            lost: self.lost_by(&expected),
            expected,
        }
    }

    /// The last train before the rider's own that can still be caught, if it would save time.
    pub fn earlier(&self, loss: &Loss, now: Timestamp) -> Option<Departure> {
        let from = (now + TIME_TO_CATCH).max(self.starts - NEAREST_WITHIN);
        let saves_time = |train: &&Departure| {
            (from..self.starts).contains(&train.leaves())
                && !is_same_train(train, self.own())
                && self.lost_by(&self.quickest(Some(**train))) + GRACE <= loss.lost
        };
        let trains = self.trains(0);
        trains.in_order().iter().rev().find(saves_time).copied()
    }

    fn quickest(&self, first: Option<Departure>) -> Vec<Departure> {
        self.follow(first, |index, ready| {
            let trains = self.trains(index);
            let best = trains.best_from(ready)?;
            // The board lists a train that only `keep_cancelled` knows not to run.
            let promised = &self.legs[index].promised;
            match is_same_train(&best, promised) && !promised.state.makes_the_ride() {
                true => trains.best_from(best.leaves() + SignedDuration::from_secs(1)),
                false => Some(best),
            }
        })
    }

    /// Leg by leg, the promised train or `other`, whichever arrives first.
    fn follow(
        &self,
        mut first: Option<Departure>,
        other: impl Fn(usize, Timestamp) -> Option<Departure>,
    ) -> Vec<Departure> {
        let mut taken = Vec::with_capacity(self.legs.len());
        let mut arrived = self.starts;
        for (index, leg) in self.legs.iter().enumerate() {
            let ready = arrived + leg.change;
            let choose = || {
                let promised = Some(leg.promised).filter(|it| can_be_caught(it, ready));
                let choices = promised.into_iter().chain(other(index, ready));
                choices.min_by_key(Departure::arrives)
            };
            let train = first.take().or(leg.boarded).or_else(choose);
            let Some((train, arrives)) = train.and_then(|it| Some((it, it.arrives()?))) else {
                break;
            };
            arrived = arrives;
            taken.push(train);
        }
        taken
    }

    fn lost_by(&self, taken: &[Departure]) -> SignedDuration {
        let last = taken.get(self.legs.len() - 1);
        let arrival = last.and_then(Departure::arrives);
        let lost = arrival.map_or(LONGEST_WAIT, |at| at.duration_since(self.promised_arrival));
        lost.clamp(SignedDuration::ZERO, LONGEST_WAIT)
    }
}

/// A departure that is only inferred from later stops is no proof that a train left early.
fn can_be_caught(promised: &Departure, ready: Timestamp) -> bool {
    let leaves = match promised.state {
        State::Left => promised
            .scheduled
            .max(promised.expected)
            .unwrap_or_default(),
        _ => promised.leaves(),
    };
    promised.state.makes_the_ride() && ready.duration_since(leaves) <= GRACE
}

/// The time lost on the promised trains alone, if they all run and connect. Another train may do
/// better. Most rides need no more than this, so it allocates nothing.
pub fn lost_as_promised(
    course: &Course,
    promise: &[Passage],
    boards: &Boards,
) -> Option<SignedDuration> {
    let mut arrived = promise.first()?.leaves;
    for ((stage, change), passage) in course.stages.iter().zip(promise) {
        let train = boards
            .of(&stage.key.operator)?
            .departure(&stage.key.ride, passage);
        can_be_caught(&train, arrived + *change).then_some(())?;
        arrived = train.arrives()?;
    }
    Some(arrived.duration_since(promise.last()?.arrives))
}

/// `None` if the train has not left after all, or does not make the ride.
fn as_boarded(before: &Departure, current: Option<Departure>, now: Timestamp) -> Option<Departure> {
    let Some(current) = current.filter(Departure::has_live_data) else {
        return Some(*before);
    };
    match current.state {
        State::Live | State::Added => Some(current).filter(|it| it.leaves() <= now),
        // The feed has dropped the first stop, and no longer says when the train left there.
        State::Left | State::Scheduled => {
            let mut boarded = current;
            boarded.state = State::Left;
            boarded.expected = Some(before.leaves());
            boarded.expected_arrival = current.expected_arrival.or(before.expected_arrival);
            Some(boarded)
        }
        _ => None,
    }
}

pub fn is_same_train(a: &Departure, b: &Departure) -> bool {
    let times = |it: &Departure| (it.scheduled, it.scheduled_arrival);
    let is_near = || a.leaves().duration_since(b.leaves()).abs() <= SAME_ADDED_TRAIN;
    times(a) == times(b) && (a.scheduled.is_some() || is_near())
}
