//! What touched a ride on some past day.

use jiff::SignedDuration;

use super::periods::Asked;
use crate::commute::{Rider, Subscription};
use crate::conversation::context::Need;
use crate::conversation::grammar::{DaySet, Moment};
use crate::conversation::read::Day;
use crate::conversation::reply::Reply;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::incident::Incident;
use crate::message::when;
use crate::transit::{Period, text};

const LISTED: usize = 10;
const HEADER_CHARS: usize = 200;

pub fn history(talk: Talk, subjects: &[Subscription], moment: &Moment) -> Outcome<Reply> {
    let mut moment = moment.clone();
    if moment.days.is_empty() {
        moment.days.push(DaySet::Day(Day::Offset(0)));
    }
    let mut paragraphs = Vec::new();
    for subject in subjects {
        let mut asked = Asked::new(talk, &moment.in_the_past(), &subject.spec)?;
        asked.is_past = true;
        let Some(ended) = &talk.fetched.ended else {
            let days = (talk.today(&subject.spec) - asked.days[0])
                .get_days()
                .clamp(0, 366);
            let since = talk.now - SignedDuration::from_hours(24 * i64::from(days + 2));
            let operators = subjects.iter().flat_map(|it| it.spec.operators()).cloned();
            return Err(Stop::Need(Need::Ended(operators.collect(), since)));
        };
        let riders = Rider::all_of(subject, talk.world, talk.now);
        let open = talk.world.values().flat_map(|it| it.incidents.values());
        let mut incidents = Vec::from_iter(ended.iter().chain(open));
        incidents.sort_by_key(|it| (it.opened_at, &it.id));
        incidents.dedup_by_key(|it| &it.id);
        let line = |incident: &&std::sync::Arc<Incident>| {
            let rider = riders.iter().find(|it| was_touched(it, incident, &asked))?;
            let header = incident
                .lead()?
                .alert
                .text_in(subject.spec.language.as_ref())
                .header;
            let at = |time| when::moment(time, rider.zone, talk.now);
            let end = incident
                .ended_at
                .map_or("still stands".to_owned(), |end| format!("to {}", at(end)));
            Some(format!(
                "• {} (from {}, {end})",
                text::shorten(header, HEADER_CHARS),
                at(incident.opened_at)
            ))
        };
        let mut lines = Vec::from_iter(incidents.iter().filter_map(line));
        let heading = match lines.len() {
            0 => "I have no record of an alert".to_owned(),
            count => text::count(count, "alert"),
        };
        lines.truncate(LISTED);
        lines.insert(
            0,
            format!(
                "{heading} for {} on {}.",
                asked.label,
                super::describe(talk, subject)
            ),
        );
        paragraphs.push(lines.join("\n"));
    }
    Ok(Reply::new(paragraphs.join("\n\n")))
}

fn was_touched(rider: &Rider, incident: &Incident, asked: &Asked) -> bool {
    let stood = Period::between(
        incident.opened_at,
        incident
            .ended_at
            .unwrap_or(rider.now)
            .max(incident.opened_at),
    );
    let was_in_effect = |period: &Period| {
        let mut impacts = incident.relevant_alerts().flat_map(|it| it.impact());
        period.overlaps(stood) && impacts.any(|impact| impact.overlaps(*period))
    };
    rider.is_concerned_by(incident) && asked.periods(rider).iter().any(was_in_effect)
}

impl Moment {
    /// "Monday" is the last one.
    fn in_the_past(&self) -> Self {
        use crate::conversation::read::Pick;
        let past = |set: &DaySet| match *set {
            DaySet::Day(Day::Weekday(day, Pick::Bare)) => {
                DaySet::Day(Day::Weekday(day, Pick::Last))
            }
            DaySet::Day(Day::Weekend(Pick::Bare)) => DaySet::Day(Day::Weekend(Pick::Last)),
            other => other,
        };
        Self {
            days: self.days.iter().map(past).collect(),
            ..self.clone()
        }
    }
}
