//! Puts the train that a person names in the place of one of today's times.

use jiff::{SignedDuration, ToSpan};

use super::Change;
use crate::commute::{Occurrence, Rider, Taking, Way};
use crate::conversation::grammar::{Order, Target, Tense, Train};
use crate::conversation::read::Name;
use crate::conversation::resolve::{commutes, windows};
use crate::conversation::talk::{Outcome, Stop, Talk};

/// A train this close to a usual time stands for it without a question.
const NEAR_USUAL: SignedDuration = SignedDuration::from_hours(3);
/// Of two that could be meant, it is the one that leaves within this time of now.
const NEAR_NOW: SignedDuration = SignedDuration::from_mins(90);
/// Or else the one that is this close to a usual time.
const NEXT_TO_USUAL: SignedDuration = SignedDuration::from_hours(1);
/// Somebody who has boarded may still be waiting to leave.
const BOARDS_EARLY: SignedDuration = SignedDuration::from_mins(15);
/// No ride that began longer ago is still under way.
const LONGEST_RIDE: SignedDuration = SignedDuration::from_hours(6);

/// One way to read the sentence.
#[derive(Clone, Copy)]
struct Reading {
    commute: usize,
    taking: Taking,
    usual: Occurrence,
    taken: Occurrence,
    /// What was said earlier of the same ride.
    replaces: Option<Taking>,
}

pub fn take(talk: Talk, target: &Target, train: &Train) -> Outcome<Change> {
    let indexes = commutes::meant(talk, target)?;
    let all = indexes.iter().flat_map(|at| readings(talk, *at, train));
    let mut readings = Vec::from_iter(all);
    if readings.is_empty() {
        return not_today(talk, train);
    }
    let is_near = |it: &Reading| it.usual.distance_to(it.taken.start) <= NEAR_USUAL;
    let from_now = |it: &Reading| it.taken.start.duration_since(talk.now).abs();
    prefer(&mut readings, is_near);
    prefer(&mut readings, |it| from_now(it) <= NEAR_NOW);
    prefer(&mut readings, |it| {
        it.usual.distance_to(it.taken.start) <= NEXT_TO_USUAL
    });
    let label = |it: &Reading| {
        let (commute, way) = (it.commute + 1, way_in_words(it.usual.way));
        let (new, old) = (it.taken.times, it.usual.times);
        format!("The {new} in place of {old} (#{commute}, {way})")
    };
    let reading = match readings[..] {
        [only] if !is_near(&only) => {
            talk.confirm(
                "That is far from your usual time. Is it that ride?",
                &label(&only),
            )?;
            only
        }
        _ => {
            let options = readings.iter().map(|it| (label(it), *it));
            talk.pick("Which ride is that?", options.collect())?
        }
    };
    Ok(change(talk, reading))
}

fn prefer(readings: &mut Vec<Reading>, is_better: impl Fn(&Reading) -> bool) {
    if readings.iter().any(&is_better) {
        readings.retain(is_better);
    }
}

fn way_in_words(way: Way) -> &'static str {
    match way {
        Way::Out => "the way out",
        Way::Back => "the way back",
    }
}

fn readings(talk: Talk, commute: usize, train: &Train) -> Vec<Reading> {
    let subscription = &talk.commutes[commute];
    let spec = &subscription.spec;
    let riders = Rider::all_of(subscription, talk.world, talk.now);
    let routine = riders.first().and_then(|rider| rider.routine);
    let Some(routine) = routine.filter(|_| spec.has_timed_ride()) else {
        return Vec::new();
    };
    let today = talk.today(spec);
    let is_possible = |taken: &Occurrence| {
        let ahead = taken.start.duration_since(talk.now);
        let is_today = routine.zone.local(taken.start).date() == today;
        let has_left = ahead <= BOARDS_EARLY;
        (-LONGEST_RIDE <= ahead && (is_today || ahead <= NEAR_USUAL))
            && (has_left || train.tense != Tense::Past)
    };
    let mut found = Vec::new();
    // A night's ride may belong to the day before or after.
    for day in [-1, 0, 1].map(|days: i32| today.saturating_add(days.days())) {
        let usual = routine.usual_on(day);
        let place_of = |taking: Taking| Some(taking.among(&usual, routine.zone)?.0);
        for way in [Way::Out, Way::Back] {
            for times in windows::readings(train.hours, train.half) {
                let time = times.start();
                let taking = Taking { day, way, time };
                let Some((place, taken)) = taking.among(&usual, routine.zone) else {
                    continue;
                };
                let is_of_today =
                    day == today || usual[place].distance_to(taken.start) <= NEAR_USUAL;
                if is_of_today
                    && is_possible(&taken)
                    && !usual[place].times.is_all_day()
                    && goes_that_way(train, way, &riders)
                {
                    let mut earlier = spec.taking.iter().copied();
                    found.push(Reading {
                        commute,
                        taking,
                        usual: usual[place],
                        taken,
                        replaces: earlier.find(|it| place_of(*it) == Some(place)),
                    });
                }
            }
        }
    }
    found
}

/// The time is that of the first leg, so a train from the stop of a change is not meant.
fn goes_that_way(train: &Train, way: Way, riders: &[Rider]) -> bool {
    let legs = riders.iter().filter(|rider| rider.way == way);
    let legs = Vec::from_iter(legs.filter_map(Rider::ride_names));
    let is_named = |name: &Name, stop: &String| name.is_like(&Name::unknown(stop));
    let starts_at = |name: &Name| legs.first().is_some_and(|[from, _]| is_named(name, from));
    let goes_to = |name: &Name| legs.iter().any(|[_, to]| is_named(name, to));
    train.way.is_none_or(|said| said == way)
        && train.from.as_ref().is_none_or(starts_at)
        && train.to.as_ref().is_none_or(goes_to)
}

fn change(talk: Talk, reading: Reading) -> Change {
    let mut change = Change::of(talk);
    let spec = &mut change.after[reading.commute].spec;
    let is_usual = reading.taken.times == reading.usual.times;
    if is_usual && reading.replaces.is_none() {
        change.if_unchanged = Some("That is your usual train, so nothing has changed.".to_owned());
        return change;
    }
    let yesterday = talk.today(spec).saturating_sub(1.day());
    spec.taking
        .retain(|it| it.day >= yesterday && Some(*it) != reading.replaces);
    spec.taking.extend((!is_usual).then_some(reading.taking));
    spec.taking.sort();
    let (times, way) = (reading.taken.times, way_in_words(reading.taken.way));
    change.headlines.push(format!(
        "Today I watch the {times} for {way}. Your usual times stay as they are."
    ));
    if !is_usual {
        let prefix = talk.speaker.prefix;
        let hint = format!("To take it every time, say {prefix}make it {times} from now on.");
        change.notes.push(hint);
    }
    change
}

/// The train fits none of today's rides.
fn not_today(talk: Talk, train: &Train) -> Outcome<Change> {
    match &train.otherwise {
        Some(order @ Order::Edit(_, dates, _)) => {
            let change = super::one(talk, order)?;
            if dates.is_empty() && change.after != talk.commutes {
                let question = "That fits no ride of yours today. Is it your time from now on?";
                talk.confirm(question, "Yes, from now on")?;
            }
            Ok(change)
        }
        _ => Err(Stop::refuse(format!(
            "That fits no ride that I watch for you around now, so nothing has changed. Name the \
             train from your first stop, or say {}list to see your times.",
            talk.speaker.prefix
        ))),
    }
}
