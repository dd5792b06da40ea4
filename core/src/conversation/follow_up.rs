//! Sentences that lean on the one before: "and the 5th", "what about tomorrow?", "make it 11".

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::grammar::{self, Absence, DaySet, Intent, Moment, Order, Query, Setting, Target};
use super::read::{Cue, Sentence};
use super::talk::Talk;

const MOST_QUESTIONS: usize = 4;

/// What the last sentence was about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub at: Timestamp,
    pub matter: Matter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Matter {
    TimeOff,
    /// A single trip or a report, whose time "it" may be.
    OtherTime,
    /// Each leans on the one before it.
    Questions(Vec<String>),
}

/// The intent as it is meant after the last one. `None` if neither is understood.
pub fn in_context(talk: Talk, sentence: &Sentence, intent: Option<Intent>) -> Option<Intent> {
    let is_lasting = |order: &Order| matches!(order, Order::Edit(_, dates, _) if dates.is_empty());
    let points_back = sentence.has_any(&[Cue::MakeIt, Cue::Instead]) && !sentence.has(Cue::ForGood);
    match (matter(talk), intent) {
        (Some(Matter::TimeOff), _) if let Some(days) = more_days(sentence) => Some(Intent::Orders(
            vec![Order::Absent(Target::default(), Absence::Days(days))],
        )),
        (Some(Matter::TimeOff | Matter::OtherTime), Some(Intent::Orders(orders)))
            if points_back && orders.iter().any(is_lasting) =>
        {
            Some(Intent::Perhaps(orders))
        }
        (Some(Matter::Questions(texts)), Some(Intent::Ask(query))) => Some(Intent::Ask(completed(
            query,
            sentence,
            last_query(talk, texts),
        ))),
        (_, intent) => intent,
    }
}

/// What to remember of an intent that was applied.
pub fn recent(talk: Talk, intent: &Intent, text: &str) -> Option<Recent> {
    let has_other_time = |order: &Order| match order {
        Order::Add(request) => request.is_once || request.schedule.days().any(|it| !it.is_weekly()),
        Order::Edit(_, dates, _) => !dates.is_empty(),
        Order::Take(..) => true,
        Order::Set(_, settings) => settings.iter().any(|it| matches!(it, Setting::Report(_))),
        _ => false,
    };
    let matter = match intent {
        Intent::Ask(query) if !query.scope.is_empty() || query.moment != Moment::default() => {
            let mut texts = match matter(talk) {
                Some(Matter::Questions(texts)) => texts.clone(),
                _ => Vec::new(),
            };
            texts.push(text.to_owned());
            Matter::Questions(texts.split_off(texts.len().saturating_sub(MOST_QUESTIONS)))
        }
        Intent::Orders(orders) | Intent::Perhaps(orders) => match orders.last()? {
            Order::Absent(_, Absence::Days(_) | Absence::Span { .. }) => Matter::TimeOff,
            order => has_other_time(order).then_some(Matter::OtherTime)?,
        },
        _ => return None,
    };
    Some(Recent {
        at: talk.now,
        matter,
    })
}

pub fn is_about_another_time(talk: Talk) -> bool {
    matter(talk) == Some(&Matter::OtherTime)
}

fn matter<'a>(talk: Talk<'a>) -> Option<&'a Matter> {
    talk.context.session.recent.as_ref().map(|it| &it.matter)
}

/// The days of "and the 5th too".
fn more_days(sentence: &Sentence) -> Option<Vec<DaySet>> {
    let mut rest = sentence.without_filler();
    let is_added = rest.has(Cue::Also) || rest.items.first().is_some_and(|it| it.is(Cue::And));
    let days = rest.take_each(DaySet::of);
    let is_only_days = !days.is_empty() && rest.has_only(&[Cue::Also]) && !rest.asks_to_add();
    (is_added && is_only_days && !sentence.is_question).then_some(days)
}

fn last_query(talk: Talk, texts: &[String]) -> Option<Query> {
    texts.iter().fold(None, |earlier, text| {
        let sentence = Sentence::read(text, talk.names());
        match grammar::parse(&sentence, talk.names()) {
            Ok(Some(Intent::Ask(query))) => Some(completed(query, &sentence, earlier)),
            _ => None,
        }
    })
}

/// What it leaves out is as in the question before, if it points back to that.
fn completed(mut query: Query, sentence: &Sentence, earlier: Option<Query>) -> Query {
    let opening = Vec::from_iter(sentence.words().take(2));
    let goes_on = matches!(opening[..], ["and", ..] | ["what" | "how", "about"]);
    let points_back = goes_on || sentence.has_word(&["it", "that", "they"]);
    let Some(earlier) = earlier.filter(|_| points_back) else {
        return query;
    };
    if query.scope.is_empty() && query.commute.is_none() && !sentence.has_word(&["my"]) {
        query.scope = earlier.scope;
    }
    if goes_on && query.moment == Moment::default() && !sentence.has(Cue::Now) {
        query.moment = earlier.moment;
    }
    query
}
