//! The next trains of a ride, by the timetable.

use jiff::Timestamp;

use super::periods::Asked;
use super::verdict;
use crate::commute::{Rider, Subscription, Verdict, Way, upcoming};
use crate::conversation::context::Need;
use crate::conversation::grammar::Moment;
use crate::conversation::reply::Reply;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::live::{Board, LiveTimes};
use crate::message::{self, when};
use crate::transit::{Period, Ride};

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
        subject.resolved.reverse();
    }
    let Some(schedules) = &talk.fetched.schedules else {
        return Err(Stop::Need(Need::Schedules(
            subject.spec.operators().cloned().collect(),
        )));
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

    let mut lines = Vec::new();
    let mut ready = from;
    for rider in riders.iter().filter(|rider| rider.way == Way::Out) {
        let (operator, filter) = (rider.operator, &rider.filter);
        let ride = Ride {
            origins: filter.origins.clone(),
            destinations: filter.destinations.clone(),
            routes: filter.routes.clone(),
        };
        let live = LiveTimes {
            schedule: schedules.get(&operator.id).cloned().unwrap_or_default(),
            feeds: Vec::new(),
        };
        let board = Board::new(&operator.network, &live, &operator.zone, talk.now);
        let departures = board.next_trains(&ride, ready - jiff::SignedDuration::from_secs(1));
        let mut departures = Vec::from_iter(departures.iter().map(|it| board.train(it)));
        departures.dedup_by_key(|it| (it.times.leaves(), it.route.clone()));
        let [first, last] = rider.ride_names().unwrap_or_default();
        lines.push(format!("{first} to {last}, by the timetable:"));
        let at = |time: Timestamp| when::moment(time, rider.zone, talk.now);
        for it in departures.iter().take(LISTED) {
            let route = operator.network.route_name(&it.route);
            let arrives = rider
                .zone
                .local(it.times.arrives().unwrap_or_default())
                .strftime("%H:%M");
            lines.push(format!(
                "• {} {route}, arrives {arrives}",
                at(it.times.leaves())
            ));
        }
        match departures.first() {
            Some(next) => {
                ready = next.times.arrives().unwrap_or(ready) + jiff::SignedDuration::from_mins(2)
            }
            None => lines.push("I find none in the next 24 hours.".to_owned()),
        }
    }
    // The timetable does not know that a line is suspended.
    let during = |_: &Rider| vec![Period::at(from), Period::between(from, ready.max(from))];
    let (verdict, details) = verdict::assess(talk, &subject, 1, during);
    if verdict != Verdict::Clear {
        lines.insert(0, format!("{}.", verdict.label()));
        lines.extend(details);
    }
    Ok(Reply {
        verdict: Some(verdict).filter(|it| *it != Verdict::Clear),
        ..Reply::new(lines.join("\n"))
    })
}
