//! The boards of several operators at one moment, and each stage's trains in order of leaving.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use jiff::Timestamp;

use super::board::{Board, Departure};
use super::course::{LONGEST_WAIT, Stage};

pub struct Boards<'a> {
    by_operator: BTreeMap<&'a str, Board<'a>>,
    /// By the address of the stage, so that all its riders share the work.
    trains: RefCell<HashMap<*const Stage, Rc<Trains>>>,
}

impl<'a> Boards<'a> {
    /// Every stage that is asked about must live as long as the boards.
    pub fn new(by_operator: BTreeMap<&'a str, Board<'a>>) -> Self {
        Self {
            by_operator,
            trains: RefCell::default(),
        }
    }

    pub fn of(&self, operator: &str) -> Option<&Board<'a>> {
        self.by_operator.get(operator)
    }

    pub(super) fn trains(&self, stage: &Stage, board: &Board) -> Rc<Trains> {
        let list = || Trains::new(board.departures(&stage.key.ride, stage.passages(board)));
        let mut known = self.trains.borrow_mut();
        known.entry(stage).or_insert_with(|| list().into()).clone()
    }
}

/// Those that make a ride, and whose arrival is known.
pub(super) struct Trains {
    in_order: Vec<Departure>,
    /// For each, the index of the first to arrive among it and those after it.
    first_to_arrive: Vec<usize>,
}

impl Trains {
    fn new(mut departures: Vec<Departure>) -> Self {
        departures.retain(|it| it.state.makes_the_ride() && it.arrives().is_some());
        departures.sort_by_cached_key(Departure::leaves);
        let mut first_to_arrive = vec![0; departures.len()];
        let mut best = (Some(Timestamp::MAX), 0);
        for (index, departure) in departures.iter().enumerate().rev() {
            best = best.min((departure.arrives(), index));
            first_to_arrive[index] = best.1;
        }
        Self {
            in_order: departures,
            first_to_arrive,
        }
    }

    /// The one that arrives first, for a rider who is at the stop from `ready`.
    pub fn best_from(&self, ready: Timestamp) -> Option<Departure> {
        let next = self.in_order.partition_point(|it| it.leaves() < ready);
        let best = self.in_order[*self.first_to_arrive.get(next)?];
        Some(best).filter(|it| it.leaves() < ready + LONGEST_WAIT)
    }

    pub fn in_order(&self) -> &[Departure] {
        &self.in_order
    }
}
