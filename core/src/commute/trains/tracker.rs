//! Follows one ride on one day from poll to poll.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::confirm::{Polls, Purpose, RideNews, Trouble};
use super::prospect::{MINUTE, Prospect, ProspectLeg};
use super::watch::{AROUND_A_REPORT, Watch, WatchedRide};
use crate::commute::rider::Rider;
use crate::live::{
    Boards, Course, CourseLeg, Departure, Itinerary, Loss, Stage, StageKey, lost_as_promised,
};
use crate::transit::Passage;

const WORTH_AN_EARLIER_TRAIN: SignedDuration = SignedDuration::from_mins(5);

pub(super) struct Tracker {
    pub watch: Watch,
    /// `None` until the schedules have been looked at.
    course: Option<Course>,
    /// As it is stored.
    news: Option<RideNews>,
    polls: Polls,
    /// The last poll's trains to take, of which the rider may since have boarded some.
    expected: Vec<Departure>,
    /// Whether some departure of a range was in trouble at the last poll.
    had_late_train: bool,
}

impl Tracker {
    pub fn new(watch: Watch, news: Option<RideNews>) -> Self {
        let legs = news.iter().flat_map(|news| &news.prospect.legs);
        Self {
            expected: legs.map_while(ProspectLeg::expected_times).collect(),
            watch,
            course: None,
            news,
            polls: Polls::default(),
            had_late_train: false,
        }
    }

    /// The same ride, with its names or times worked out anew.
    pub fn with_watch(self, watch: Watch) -> Self {
        Self {
            watch,
            course: None,
            ..self
        }
    }

    /// `None` once nobody can need it.
    pub fn into_news(self, now: Timestamp) -> Option<RideNews> {
        self.news.filter(|_| now < self.watch.expires())
    }

    pub fn forget_course(&mut self) {
        self.course = None;
    }

    pub fn find_course(&mut self, boards: &Boards, share: impl FnMut(StageKey) -> Arc<Stage>) {
        if self.course.is_none() {
            let occurrence = self.watch.occurrence;
            let times = [occurrence.start, occurrence.end];
            self.course = course(&self.watch.legs, times, boards, share);
        }
    }

    /// False once the ride is over. It needs no schedule.
    pub fn may_be_open(&self, now: Timestamp) -> bool {
        if now < self.watch.closes {
            return true;
        }
        let promises = self.course.iter().flat_map(|course| &course.promises);
        let promised = promises.filter(|_| self.watch.is_named()).flatten().last();
        let under_way_until = [
            promised.map(|passage| passage.arrives),
            self.expected.last().and_then(Departure::arrives),
            self.news.as_ref().map(|news| news.prospect.ends()),
        ];
        let until = under_way_until.into_iter().flatten().max();
        Some(now) < until && now < self.watch.expires()
    }

    /// `None` if the ride is not to be judged now.
    pub fn purpose(&self, now: Timestamp) -> Option<Purpose> {
        let watch = &self.watch;
        let first_departure = self.course.as_ref()?.first_departure?;
        let starts = match watch.is_named() {
            true => first_departure.min(watch.occurrence.start),
            false => watch.occurrence.start,
        };
        let is_near = |at: &Timestamp| now.duration_since(*at).abs() <= AROUND_A_REPORT;
        let purpose = Purpose {
            late: watch.late,
            is_open: watch.late.is_some() && starts.duration_since(now) <= watch.lead,
            report_since: (watch.report_at.filter(is_near)).map(|at| at - AROUND_A_REPORT),
        };
        let has_purpose = purpose.is_open || purpose.report_since.is_some();
        (has_purpose && self.may_be_open(now)).then_some(purpose)
    }

    /// Gives the news if this poll has changed it.
    pub fn judge(
        &mut self,
        subscription: &str,
        boards: &Boards,
        now: Timestamp,
    ) -> Option<RideNews> {
        let Some((purpose, course)) = self.purpose(now).zip(self.course.as_ref()) else {
            self.polls.skip();
            return None;
        };
        let is_followed = self.news.as_ref().is_some_and(|it| it.confirmed.is_some());
        let is_shown = is_followed || purpose.report_since.is_some();
        let negligible = purpose.late.filter(|_| !is_shown).unwrap_or(MINUTE);
        let is_named = self.watch.is_named();
        let found = match is_named {
            true => self.named_train(course, boards, negligible, now),
            false => {
                let is_calm = |promise: &&Vec<Passage>| {
                    !is_shown
                        && lost_as_promised(course, promise, boards)
                            .is_some_and(|it| it < negligible)
                };
                let promises = course.promises.iter().filter(|it| !is_calm(it));
                let to_come = still_to_come(course, promises, boards, negligible, now);
                let is_late =
                    |(_, loss): &(_, Loss)| purpose.late.is_some_and(|it| loss.lost >= it);
                let has_late_train = to_come.iter().any(is_late);
                let had_late_train = std::mem::replace(&mut self.had_late_train, has_late_train);
                self.train_of_range(to_come, had_late_train && has_late_train)
            }
        };
        let Some((itinerary, loss)) = found else {
            self.polls.skip();
            return None;
        };
        let trouble = Trouble::new(loss.lost, itinerary.own(), is_named);
        let is_quiet = !is_followed && self.polls.stays_quiet(trouble, purpose);
        let mut changed = None;
        if !is_quiet {
            let legs = &self.watch.legs;
            let current = describe(legs, (&itinerary, &loss), is_named, boards, now);
            let news = self.news.get_or_insert_with(|| RideNews {
                subscription: subscription.to_owned(),
                key: self.watch.key.clone(),
                ..RideNews::default()
            });
            if self.polls.update(news, current, purpose, now) {
                changed = Some(news.clone());
            }
        }
        if is_named {
            self.expected = loss.expected;
        }
        changed
    }

    /// `None` once the rider has arrived.
    fn named_train<'a>(
        &self,
        course: &'a Course,
        boards: &'a Boards,
        negligible: SignedDuration,
        now: Timestamp,
    ) -> Option<(Itinerary<'a>, Loss)> {
        let mut itinerary = Itinerary::new(course, course.promises.first()?, boards)?;
        if let Some(news) = &self.news {
            itinerary.keep_cancelled(news.prospect.own().state, now);
        }
        itinerary.stay_aboard(&self.expected, now);
        let loss = itinerary.loss(negligible);
        let last = loss.expected.get(self.watch.legs.len() - 1);
        let has_arrived = last.and_then(Departure::arrives).is_some_and(|at| at < now);
        (!has_arrived).then_some((itinerary, loss))
    }

    /// The thread stays with the train that it is about, unless another is worse and `is_late`
    /// in two polls running.
    fn train_of_range<'a>(
        &self,
        mut to_come: Vec<(Itinerary<'a>, Loss)>,
        is_late: bool,
    ) -> Option<(Itinerary<'a>, Loss)> {
        let worst = index_of_worst(&to_come)?;
        let Some(news) = self.news.as_ref().filter(|it| it.confirmed.is_some()) else {
            return Some(to_come.swap_remove(worst));
        };
        let scheduled = news.prospect.own().scheduled;
        let shown = to_come
            .iter()
            .position(|(it, _)| it.own().scheduled == scheduled);
        let lost = |index: usize| to_come[index].1.lost;
        let is_worse = shown.is_none_or(|shown| lost(worst) >= lost(shown) + MINUTE);
        let chosen = if is_worse && is_late { worst } else { shown? };
        Some(to_come.swap_remove(chosen))
    }
}

/// How a ride stands for someone who asks. `riders` are legs of one way, in order. If `times` are the same,
/// they name one train.
pub fn prospect(
    riders: &[&Rider],
    times: [Timestamp; 2],
    boards: &Boards,
    now: Timestamp,
) -> Option<Prospect> {
    let legs = WatchedRide::all_of(riders)?;
    let course = course(&legs, times, boards, |key| Arc::new(Stage::new(key)))?;
    let is_named = times[0] == times[1];
    let (itinerary, loss) = if is_named {
        let mut itinerary = Itinerary::new(&course, course.promises.first()?, boards)?;
        itinerary.stay_aboard(&[], now);
        let loss = itinerary.loss(MINUTE);
        (itinerary, loss)
    } else {
        let mut to_come = still_to_come(&course, course.promises.iter(), boards, MINUTE, now);
        to_come.swap_remove(index_of_worst(&to_come)?)
    };
    let found = describe(&legs, (&itinerary, &loss), is_named, boards, now);
    Some(found).filter(|it| it.ends() >= now)
}

/// `None` if a leg's operator has no schedule.
fn course(
    legs: &[WatchedRide],
    times: [Timestamp; 2],
    boards: &Boards,
    share: impl FnMut(StageKey) -> Arc<Stage>,
) -> Option<Course> {
    let legs = legs.iter().map(|leg| {
        Some(CourseLeg {
            operator: &leg.operator,
            board: boards.of(&leg.operator)?,
            ride: leg.ride.clone(),
            change: leg.change,
        })
    });
    Some(Course::new(legs.collect::<Option<_>>()?, times, share))
}

fn still_to_come<'a>(
    course: &'a Course,
    promises: impl Iterator<Item = &'a Vec<Passage>>,
    boards: &'a Boards,
    negligible: SignedDuration,
    now: Timestamp,
) -> Vec<(Itinerary<'a>, Loss)> {
    let all = promises.filter_map(|promise| Itinerary::new(course, promise, boards));
    let with_loss = |itinerary: Itinerary<'a>| {
        let loss = itinerary.loss(negligible);
        (itinerary, loss)
    };
    all.filter(|it| it.own().leaves() >= now)
        .map(with_loss)
        .collect()
}

/// Of several that lose the same minutes, the first to leave.
fn index_of_worst(to_come: &[(Itinerary, Loss)]) -> Option<usize> {
    let indexes = (0..to_come.len()).rev();
    indexes.max_by_key(|index| to_come[*index].1.lost.as_mins())
}

fn describe(
    legs: &[WatchedRide],
    (itinerary, loss): (&Itinerary, &Loss),
    is_named: bool,
    boards: &Boards,
    now: Timestamp,
) -> Prospect {
    let train = |leg: &WatchedRide, times: &Departure| Some(boards.of(&leg.operator)?.train(times));
    let describe_leg = |(index, leg): (usize, &WatchedRide)| {
        let [from, to] = leg.ends.clone();
        ProspectLeg {
            operator: leg.operator.clone(),
            from,
            to,
            planned: train(leg, &loss.promised[index]).unwrap_or_default(),
            take: loss.expected.get(index).and_then(|it| train(leg, it)),
        }
    };
    let is_worth_advice =
        loss.lost >= WORTH_AN_EARLIER_TRAIN || !itinerary.own().state.makes_the_ride();
    let earlier = is_worth_advice
        .then(|| itinerary.earlier(loss, now))
        .flatten();
    Prospect {
        is_named,
        legs: legs.iter().enumerate().map(describe_leg).collect(),
        earlier: earlier.and_then(|it| train(&legs[0], &it)),
        seconds_lost: loss.lost.as_secs(),
    }
}
