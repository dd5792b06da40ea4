//! The next trains of a ride, with their live times.

use jiff::{SignedDuration, Timestamp};

use super::periods::Asked;
use super::verdict;
use crate::commute::{Prospect, Rider, Subscription, Verdict, Way, trains, upcoming};
use crate::conversation::context::Need;
use crate::conversation::grammar::Moment;
use crate::conversation::reply::Reply;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::live::{Board, Train};
use crate::message;
use crate::transit::Period;

const LISTED: usize = 3;

pub fn next(talk: Talk, subjects: &[Subscription], moment: &Moment) -> Outcome<Reply> {
    let is_a_ride = |it: &&Subscription| it.spec.legs.iter().all(|leg| leg.ride().is_some());
    let label = |it| (message::describe_legs(it, talk.world), it);
    let rides = Vec::from_iter(subjects.iter().filter(is_a_ride).map(label));
    if rides.is_empty() {
        return Err(Stop::refuse(
            "Name two stops, as in \"next train from Elm to Central\".",
        ));
    }
    let mut subject = talk.pick("For which ride?", rides)?.clone();
    let coming = upcoming(&subject, talk.world, talk.now, 7)
        .into_iter()
        .next();
    if moment.way.or(coming.map(|it| it.occurrence.way)) == Some(Way::Back) {
        subject.spec.legs = subject
            .spec
            .legs
            .iter()
            .rev()
            .map(|leg| leg.reversed())
            .collect();
        subject.spec.when = std::mem::take(&mut subject.spec.back);
        subject.spec.taking.retain(|it| it.way == Way::Back);
        subject
            .spec
            .taking
            .iter_mut()
            .for_each(|it| it.way = Way::Out);
        subject.resolved.reverse();
    }
    let Some(live) = &talk.fetched.live else {
        let operators = subject.spec.operators().cloned().collect();
        return Err(Stop::Need(Need::LiveTimes(operators)));
    };
    let riders = Rider::all_of(&subject, talk.world, talk.now);
    let asked = Asked::new(
        talk,
        &Moment {
            way: None,
            ..moment.clone()
        },
        &subject.spec,
    )?;
    let starts = riders.iter().take(1).flat_map(|rider| asked.periods(rider));
    let from = starts
        .filter_map(|it| it.start)
        .min()
        .unwrap_or(talk.now)
        .max(talk.now);

    let boards = trains::boards(talk.world, live, talk.now);
    let out = Vec::from_iter(riders.iter().filter(|rider| rider.way == Way::Out));
    let mut lines = Vec::new();
    let mut ready = from;
    for (index, rider) in out.iter().enumerate() {
        if index > 0 {
            ready += trains::change_time(out[index - 1], rider);
        }
        let listed = next_trains(rider, boards.of(&rider.operator.id), ready);
        lines.extend(message::next_trains(rider, &listed));
        let running = listed.iter().filter(|it| it.times.state.makes_the_ride());
        ready = running
            .filter_map(|it| it.times.arrives())
            .min()
            .unwrap_or(ready);
    }
    let train = trains::prospect_from(&out, from, &boards, talk.now);
    let train = train.filter(Prospect::is_worth_a_sentence);
    // The timetable does not know that a line is suspended.
    let during = |_: &Rider| vec![Period::at(from), Period::between(from, ready.max(from))];
    let (verdict, details) = verdict::assess(talk, &subject, 1, during, train);
    if verdict != Verdict::Clear {
        lines.insert(0, format!("{}.", verdict.label()));
        lines.extend(details);
    }
    Ok(Reply {
        verdict: Some(verdict).filter(|it| *it != Verdict::Clear),
        ..Reply::new(lines.join("\n"))
    })
}

/// Up to the third that makes the ride.
fn next_trains(rider: &Rider, board: Option<&Board>, from: Timestamp) -> Vec<Train> {
    let Some((board, ride)) = board.zip(rider.ride()) else {
        return Vec::new();
    };
    let departures = board.next_trains(&ride, from - SignedDuration::from_secs(1));
    let mut trains = Vec::from_iter(departures.iter().map(|it| board.train(it)));
    trains.dedup_by_key(|it| (it.times.leaves(), it.times.state, it.route.clone()));
    let mut running = 0;
    let mut missing = 0;
    trains.retain(|train| {
        let is_listed = running < LISTED;
        if train.times.state.makes_the_ride() {
            running += 1;
            return is_listed;
        }
        missing += 1;
        is_listed && missing <= LISTED
    });
    trains
}
