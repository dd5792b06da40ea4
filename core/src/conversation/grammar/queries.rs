//! Questions about a ride, a line or a time.

use super::intent::{Intent, Moment, Query, Target, Topic};
use super::places::Scope;
use super::schedule::{DaySet, half_of, way_of};
use crate::conversation::read::{Cue, Item, Length, Sentence};
use crate::transit::Mode;

use Cue::*;

#[rustfmt::skip]
const IGNORED: [Cue; 39] = [
    Is, Ask, Status, Fine, Okay, Trouble, Planned, Next, Stops, Happened, Normal, Major, Minor,
    Everything, All, Commute, Vehicle, Alerts, Travel, Tell, Show, List, About, With, If, Now, At,
    Not, Hedge, Lifts, Direction, Outbound, AllDay, Between, Also, To, Before, Took, Missed,
];

pub fn read(sentence: &Sentence) -> Option<Intent> {
    let mut rest = sentence.clone();
    let commute = Target::take_listed(&mut rest).indexes.pop();
    let mut moment = take_moment(&mut rest)?;
    moment
        .way
        .take_if(|_| rest.has_any(&[Now, Before]) && !rest.has(Next));
    let is_a_habit = moment.hours.is_some() && moment.days.iter().any(|it| it.is_weekly());
    if is_a_habit && !sentence.is_question && !sentence.has(Status) {
        return None;
    }
    let scope = Scope::take(&mut rest)?;
    if commute.is_some() && !scope.is_empty() {
        return None;
    }
    moment.is_next = rest.has(Next);
    let is_past = moment
        .days
        .iter()
        .any(|it| matches!(it, DaySet::Day(day) if day.is_past()));
    let is_of_a_route = !scope.is_empty() && !scope.is_a_whole_ride();
    let topic = if rest.has(Stops) && is_of_a_route {
        Topic::Stops
    } else if is_past || (rest.has(Happened) && (scope.is_empty() || !moment.days.is_empty())) {
        Topic::History
    } else if rest.has(Next) && !rest.has_any(&[Planned, Trouble, Fine, Okay]) {
        Topic::Trains
    } else if rest.has(Planned) {
        Topic::Planned
    } else {
        Topic::Verdict
    };
    let cues = [
        Is, Ask, Status, Fine, Okay, Trouble, Planned, Next, Stops, Happened,
    ];
    let names_something = !scope.is_empty() && sentence.names().all(|it| it.is_known());
    let asks = sentence.is_question || rest.has_any(&cues) || names_something || commute.is_some();
    let is_a_bare_day = !moment.days.is_empty() && rest.has_only(&[Commute]);
    let query = Query {
        topic,
        scope,
        commute,
        moment,
        mode: sentence.words().find_map(mode),
        is_about_lifts: rest.has(Lifts),
    };
    ((asks || is_a_bare_day) && rest.has_only(&IGNORED)).then_some(Intent::Ask(query))
}

fn mode(word: &str) -> Option<Mode> {
    match word {
        "bus" | "buses" => Some(Mode::Bus),
        "ferry" | "ferries" | "boat" => Some(Mode::Ferry),
        "rail" => Some(Mode::Rail),
        _ => None,
    }
}

fn take_moment(sentence: &mut Sentence) -> Option<Moment> {
    let hours = sentence.take_each(Item::hours);
    let mut moment = Moment {
        days: sentence.take_each(DaySet::of),
        hours: hours.first().copied(),
        half: sentence.take_each(half_of).pop(),
        way: sentence.take_each(way_of).into_iter().max(),
        ..Moment::default()
    };
    match sentence.take_each(Item::length)[..] {
        [] => {}
        [Length::Minutes(minutes)] => moment.in_minutes = Some(minutes),
        _ => return None,
    }
    (hours.len() < 2).then_some(moment)
}
