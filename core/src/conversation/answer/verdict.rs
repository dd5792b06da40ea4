//! How rides and lines stand. The verdict comes first, and the detail after it.

use jiff::SignedDuration;

use super::own_train;
use super::periods::Asked;
use crate::commute::{self, Outlook, Prospect, Rider, Story, Subscription, Verdict};
use crate::conversation::act::read_back::cautions;
use crate::conversation::grammar::{Query, Topic};
use crate::conversation::reply::Reply;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::message;
use crate::transit::{Period, text};

const LEAST_QUOTED: usize = 5;
/// How many incidents one answer quotes, shared among its commutes.
const QUOTED_IN_ALL: usize = 30;
/// How many characters of the operators' text one answer holds. It fits Slack and Teams.
const CHARS_IN_ALL: usize = 5_000;
const PLANNED_WITHIN: SignedDuration = SignedDuration::from_hours(14 * 24);

const NO_LIVE_TIMES: &str = "⚠️ With no alerts, only live times can show that all is well. They \
    cover a ride between two stops, shortly before it starts.";

pub const UNWATCHED: &str = "⚠️ I no longer watch this operator, so I cannot say how it is \
    running, and no alerts will come. Ask whoever runs linewatch.";

pub fn verdict(talk: Talk, subjects: &[Subscription], query: &Query) -> Outcome<Reply> {
    let mut paragraphs = Vec::new();
    let mut worst = Verdict::Clear;
    let mut label = String::new();
    let ask = |subject: &Subscription| Asked::new(talk, &query.moment, &subject.spec);
    let all_asked = subjects.iter().map(ask).collect::<Outcome<Vec<_>>>()?;
    let questions = Vec::from_iter(subjects.iter().zip(&all_asked));
    let trains = match query.topic {
        Topic::Planned => vec![None; subjects.len()],
        _ => own_train::of_each(talk, &questions)?,
    };
    for ((subject, asked), train) in questions.into_iter().zip(trains) {
        if asked
            .days
            .last()
            .is_some_and(|day| *day < talk.today(&subject.spec))
        {
            return Err(Stop::refuse("That is in the past. Ask what happened then."));
        }
        let is_ahead = query.topic == Topic::Planned && asked.days.is_empty();
        let periods = |rider: &Rider| match is_ahead {
            true => vec![Period::between(talk.now, talk.now + PLANNED_WITHIN)],
            false => asked.periods(rider),
        };
        let (verdict, mut lines) = assess(talk, subject, subjects.len(), periods, train);
        if subjects.len() > 1 {
            lines.insert(0, format!("{}.", verdict.label()));
        }
        paragraphs.push(format!(
            "{}\n{}",
            super::describe(talk, subject),
            lines.join("\n")
        ));
        worst = worst.max(verdict);
        label = if is_ahead {
            "the next two weeks".to_owned()
        } else {
            asked.label.clone()
        };
    }
    let when = if label.is_empty() {
        label
    } else {
        format!(" ({label})")
    };
    let gap = if subjects.len() > 1 { "\n\n" } else { "\n" };
    Ok(Reply {
        verdict: Some(worst),
        ..Reply::new(format!(
            "{}{when}.{gap}{}",
            worst.label(),
            paragraphs.join(gap)
        ))
    })
}

/// The verdict, and lines on what is wrong and on whether the feeds can be believed. `sharers` is
/// the number of subjects in the answer.
pub fn assess(
    talk: Talk,
    subject: &Subscription,
    sharers: usize,
    periods_of: impl Fn(&Rider) -> Vec<Period>,
    train: Option<Prospect>,
) -> (Verdict, Vec<String>) {
    let now = talk.now;
    let mut riders = Rider::all_of(subject, talk.world, now);
    // Nothing keeps the incidents of an operator that has left the file up to date.
    let is_watched = |id: &String| talk.health.get(id).is_some_and(|it| !it.is_unwatched);
    riders.retain(|rider| is_watched(&rider.operator.id));
    let (is_fresh, feeds) = feeds(talk, subject);
    let periods_of = |rider: &Rider| {
        // What was over by now is no news.
        let left =
            |period: Period| Some(period).filter(|it| !it.has_ended(now) || it.contains(now));
        Vec::from_iter(periods_of(rider).into_iter().filter_map(left))
    };
    let outlook = commute::outlook(&riders, periods_of, is_fresh, now);
    let Outlook {
        verdict,
        stories,
        train,
        without_alerts,
    } = outlook.with_train(train, &subject.spec);
    let mut planned = commute::touching(&riders, now, |_, _| true);
    planned.retain(|it| {
        it.start() > Some(now) && stories.iter().all(|own| own.incident != it.incident)
    });

    let quoted = (QUOTED_IN_ALL / sharers).max(LEAST_QUOTED);
    let entries = stories.len().min(quoted) + planned.len().min(1);
    let summary =
        |story: &Story| message::status_entry(story, CHARS_IN_ALL / sharers / entries.max(1), now);
    let train = train.zip(riders.first());
    let train = train.map(|(train, rider)| message::train::prospect(&train, rider.zone, now));
    let mut lines = Vec::from_iter(train);
    for story in stories.iter().take(quoted) {
        lines.push(format!("• {}: {}", story.headline.kind(), summary(story)));
    }
    if let Some(rest) = stories.get(quoted..).filter(|rest| !rest.is_empty()) {
        lines.push(format!("…and {} more:", rest.len()));
        let by_effect = message::by_effect(&Vec::from_iter(rest));
        lines.extend(by_effect.iter().map(|line| format!("• {line}")));
    }
    if let Some(next) = planned.first() {
        let changes = text::count(planned.len(), "planned change");
        lines.push(format!("Next of {changes}: {}", summary(next)));
    }
    lines.extend(cautions(talk, subject));
    lines.extend(feeds);
    lines.extend(without_alerts.map(|_| NO_LIVE_TIMES.to_owned()));
    (verdict, lines)
}

/// Whether the feed of every leg can be believed, and a line on each.
fn feeds(talk: Talk, subject: &Subscription) -> (bool, Vec<String>) {
    let mut operators = Vec::from_iter(subject.spec.operators());
    operators.dedup();
    let mut is_fresh = true;
    let mut lines = Vec::new();
    for id in &operators {
        let health = talk.health.get(*id).filter(|it| !it.is_unwatched);
        let Some((operator, health)) = talk.world.get(*id).zip(health) else {
            is_fresh = false;
            lines.push(UNWATCHED.to_owned());
            continue;
        };
        let is_healthy = health.is_well(talk.now);
        is_fresh &= health.can_be_believed(talk.now);
        let symbol = if is_healthy { "" } else { "⚠️ " };
        let whose = if operators.len() > 1 {
            format!(" of {}", operator.name)
        } else {
            String::new()
        };
        lines.push(format!("{symbol}{}.", health.summary(&whose, talk.now)));
        let is_a_ride = subject.spec.legs.iter().any(|leg| leg.ride().is_some());
        lines.extend(
            health
                .trip_warning(&operator.name, talk.now)
                .filter(|_| is_a_ride),
        );
    }
    (is_fresh, lines)
}
