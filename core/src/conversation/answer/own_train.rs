//! The person's own train, for a question about how their ride stands.

use jiff::{SignedDuration, Timestamp};

use super::periods::Asked;
use crate::commute::{Occurrence, Prospect, Rider, Subscription, Way, trains};
use crate::conversation::context::Need;
use crate::conversation::grammar::Moment;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::transit::Period;

/// Trip feeds know little of a train that is further off.
const AHEAD: SignedDuration = SignedDuration::from_hours(3);
/// Someone who gives no time means to leave within this.
const SOON: SignedDuration = SignedDuration::from_mins(30);

/// For each subject, where a trip feed covers a ride that is near.
pub(super) fn of_each(
    talk: Talk,
    subjects: &[(&Subscription, &Asked)],
) -> Outcome<Vec<Option<Prospect>>> {
    let riders = subjects
        .iter()
        .map(|(it, _)| Rider::all_of(it, talk.world, talk.now));
    let riders = Vec::from_iter(riders);
    let rides = riders.iter().zip(subjects);
    let rides = Vec::from_iter(rides.map(|(riders, (_, asked))| ride_meant(riders, asked)));
    let legs = rides.iter().flatten().flat_map(|(riders, _)| riders);
    let operators = Vec::from_iter(legs.map(|rider| rider.operator.id.clone()));
    if operators.is_empty() {
        return Ok(vec![None; subjects.len()]);
    }
    let live = talk.fetched.live.as_ref();
    let live = live.ok_or(Stop::Need(Need::LiveTimes(operators)))?;
    let boards = trains::boards(talk.world, live, talk.now);
    let prospect = |(riders, times): (Vec<&Rider>, _)| {
        let from_leg = |first| trains::prospect(&riders[first..], times, &boards, talk.now);
        // "Is the 8:00 on time?" may be about a connection.
        let leaves_then = |it: &Prospect| {
            let off = it.own().scheduled.map(|at| at.duration_since(times[0]));
            it.is_named && off.is_some_and(|off| off.as_mins() == 0)
        };
        let named = (0..riders.len()).filter_map(from_leg).find(leaves_then);
        named.or_else(|| from_leg(0))
    };
    Ok(rides.into_iter().map(|it| it.and_then(prospect)).collect())
}

/// As it stands now, unless its live times have not been loaded.
pub fn if_known(talk: Talk, subject: &Subscription) -> Option<Prospect> {
    let asked = Asked::new(talk, &Moment::default(), &subject.spec).ok()?;
    of_each(talk, &[(subject, &asked)]).ok()?.pop()?
}

/// The legs of one way, and the times between which it starts.
fn ride_meant<'r, 'a>(
    riders: &'r [Rider<'a>],
    asked: &Asked,
) -> Option<(Vec<&'r Rider<'a>>, [Timestamp; 2])> {
    let is_covered = riders.iter().any(|rider| rider.operator.has_trip_feed);
    if !is_covered || riders.iter().all(|rider| rider.ride().is_none()) {
        return None;
    }
    let now = riders[0].now;
    let (way, times) = match asked.times.zip(asked.days.first()) {
        Some((times, day)) => {
            let (start, end) = times.on(*day, riders[0].zone)?;
            let nearest =
                travels(riders).min_by_key(|(_, it)| it.start.duration_since(start).abs());
            let way = asked.moment.way.or(nearest.map(|(_, it)| it.way));
            (way.unwrap_or(Way::Out), [start, end])
        }
        None => usual_times(riders, asked, now)?,
    };
    let legs = riders.iter().filter(|rider| rider.way == way).collect();
    (times[0] <= now + AHEAD).then_some((legs, times))
}

/// Those of the next ride in the times asked about. For a ride with no times, the next half hour.
fn usual_times(riders: &[Rider], asked: &Asked, now: Timestamp) -> Option<(Way, [Timestamp; 2])> {
    let from = now + SignedDuration::from_mins(asked.moment.in_minutes.unwrap_or(0));
    let is_of_now = asked.days.is_empty();
    if travels(riders).next().is_none() {
        return is_of_now.then_some((Way::Out, [from, from + SOON]));
    }
    let is_meant = |(rider, travel): &(&Rider, Occurrence)| {
        let ride = rider.watched_during(*travel);
        let overlaps = |period: &Period| period.overlaps(ride);
        !ride.has_ended(from) && (is_of_now || asked.periods(rider).iter().any(overlaps))
    };
    let (_, next) = travels(riders)
        .filter(is_meant)
        .min_by_key(|(_, it)| it.start)?;
    Some((next.way, [next.start, next.end]))
}

/// For each leg, its windows around the present that have times of day.
fn travels<'r, 'a>(riders: &'r [Rider<'a>]) -> impl Iterator<Item = (&'r Rider<'a>, Occurrence)> {
    let own = |rider: &'r Rider<'a>| {
        let occurrences = rider.occurrences(rider.now).into_iter();
        occurrences.map(move |occurrence| (rider, occurrence))
    };
    let all = riders.iter().flat_map(own);
    all.filter(|(_, occurrence)| !occurrence.times.is_all_day())
}
