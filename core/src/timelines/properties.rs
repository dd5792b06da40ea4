//! What must hold for any history of a feed, and for every kind of reader.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::harness::*;
use crate::commute::{self, Audience, Kind, Subject, Thread};
use crate::fixtures::{alert, seeded};
use crate::transit::{Alert, Effect};

const START: &str = "Mon 2 Mar 06:00";
const TEXTS: [&str; 5] = [
    "Signal trouble near Cedar adds",
    "Flooded tunnel under Ash costs riders",
    "Police search Elm, so allow another",
    "Swans block Birch bridge for",
    "Broken rail outside Dogwood: expect waits reaching",
];
const READERS: [(&str, Reader, &str); 6] = [
    ("flat", FLAT, RED),
    ("flat-mornings", FLAT, RED_MORNINGS),
    ("hook", WEBHOOK, RED),
    ("hook-mornings", WEBHOOK, RED_MORNINGS),
    ("slack", SLACK, RED),
    ("slack-mornings", SLACK, RED_MORNINGS),
];

/// What becomes of one of the feed's five alerts, and how many minutes then pass.
#[derive(Debug)]
struct Step {
    slot: usize,
    alert: Option<Alert>,
    wait: i64,
}

fn step() -> impl Strategy<Value = Step> {
    let effect = prop::sample::select(vec![Effect::Delays, Effect::NoService, Effect::Unknown]);
    let hours = prop::option::weighted(0.3, (0..30i64, 1..30i64));
    let content = prop::option::weighted(0.7, (1..4u32, effect, prop::bool::weighted(0.8), hours));
    let wait = prop_oneof![2 => Just(0i64), 6 => 1..12i64, 2 => 12..90i64, 1 => 300..900i64];
    (0..TEXTS.len(), content, wait).prop_map(|(slot, content, wait)| {
        let alert = content.map(|(size, effect, is_red, hours)| {
            let header = format!("{} {size}0 minutes.", TEXTS[slot]);
            let route = if is_red { "Red" } else { "Blue" };
            let alert = alert(&slot.to_string(), &header)
                .with_effect(effect)
                .on_route(route);
            let hour = |hours| at(START) + SignedDuration::from_hours(hours);
            match hours {
                Some((start, length)) => alert.during(hour(start), hour(start + length)),
                None => alert,
            }
        });
        Step { slot, alert, wait }
    })
}

fn history() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec(step(), 1..30)
}

fn play(history: Vec<Step>, mut after_each_step: impl FnMut(&Timeline)) -> Timeline {
    let mut t = Timeline::of(START, &READERS);
    let mut feed = vec![None; TEXTS.len()];
    for step in history {
        feed[step.slot] = step.alert;
        let listed: Vec<Alert> = feed.iter().flatten().cloned().collect();
        t.lists(&listed).run(step.wait);
        if step.wait > 0 {
            after_each_step(&t);
        }
    }
    t
}

/// What a message says, in a form that is equal when the news is the same.
fn news(subject: &Subject) -> String {
    match subject {
        Subject::Incident { story, .. } if story.ending.is_some() => "over".to_owned(),
        Subject::Incident { story, .. } => {
            let what = (&story.header, &story.also, story.effect, &story.routes);
            format!("{what:?} {:?} {:?}", story.impact, story.last_end)
        }
        _ => "briefed".to_owned(),
    }
}

/// 09:00 on a weekday that is more than two hours after `now`.
fn next_weekday_morning(now: Timestamp) -> Timestamp {
    let monday = at("Mon 2 Mar 09:00");
    let days = [1, 2, 3, 4, 8, 9, 10, 11];
    let mornings = days.map(|day| monday + SignedDuration::from_hours(24 * day));
    let is_hours_ahead = |morning: &Timestamp| morning.duration_since(now).as_hours() > 2;
    mornings.into_iter().find(is_hours_ahead).unwrap()
}

/// A destination's thread as the last notification about an incident left it.
fn last_notified<'t>(t: &'t Timeline, destination: &str, incident: &str) -> Option<&'t Thread> {
    t.sent
        .iter()
        .filter(|sent| sent.destination == destination && sent.message.kind != Kind::Edit)
        .flat_map(|sent| &sent.message.threads)
        .map(|change| &change.after)
        .rfind(|thread| thread.incident == incident)
}

#[test]
fn new_times_held_overnight_are_settled_when_they_stop_being_news() {
    let mut t = Timeline::new("Mon 2 Mar 12:00", RED);
    t.lists(&[shuttles("Mon 2 Mar 12:00", "Tue 3 Mar 11:00")])
        .until("Mon 2 Mar 23:00");
    t.lists(&[shuttles("Tue 3 Mar 04:00", "Tue 3 Mar 11:00")])
        .until("Tue 3 Mar 04:01");
    assert_eq!(commute::plan(t.situation("me")).notes, []);
}

fn planning_again_at_once_owes_nothing(t: &Timeline) {
    for (id, ..) in READERS {
        let plan = commute::plan(t.situation(id));
        assert_eq!(plan.messages, [], "{id}");
        assert_eq!(plan.notes, [], "{id}");
    }
}

fn nothing_follows_up_what_was_never_told_and_no_news_is_told_twice(t: &Timeline) {
    let mut last_news = HashMap::new();
    for sent in &t.sent {
        let kind = sent.message.kind;
        let is_first = matches!(kind, Kind::New | Kind::Briefing);
        let news = news(&sent.message.subject);
        for incident in sent.message.incidents() {
            let key = (&sent.destination, incident);
            assert_eq!(last_news.contains_key(&key), !is_first, "{kind:?} {key:?}");
            if kind != Kind::Edit {
                let is_repeat = last_news.get(&key) == Some(&news);
                assert!(
                    kind == Kind::Reminder || !is_repeat,
                    "{news} again: {key:?}"
                );
                last_news.insert(key, news.clone());
            }
        }
    }
}

fn a_webhook_hears_the_end_of_all_that_it_heard_begin(t: &mut Timeline) {
    t.lists(&[]).run(15);
    assert_eq!(t.situation("hook").destination.audience, Audience::Machine);
    let own = t.sent.iter().filter(|sent| sent.destination == "hook");
    let kinds = own.map(|sent| (sent.message.incidents(), sent.message.kind));
    let last: HashMap<_, _> = kinds.collect();
    assert!(last.values().all(|kind| *kind == Kind::Cleared), "{last:?}");
}

proptest! {
    #![proptest_config(seeded(96))]

    /// Playing a history is what takes the time, so three checks share it.
    #[test]
    fn threads_start_once_repeat_nothing_and_end(history in history()) {
        let mut t = play(history, planning_again_at_once_owes_nothing);
        nothing_follows_up_what_was_never_told_and_no_news_is_told_twice(&t);
        a_webhook_hears_the_end_of_all_that_it_heard_begin(&mut t);
    }

    #[test]
    fn whatever_stands_through_a_morning_has_been_told_as_it_stands(history in history()) {
        let mut t = play(history, |_| ());
        t.run(next_weekday_morning(t.now).duration_since(t.now).as_mins());
        for (id, ..) in READERS {
            let situation = t.situation(id);
            let affects_red_now = |alert: &Alert| {
                let is_in_effect = alert.periods.iter().all(|p| p.contains(situation.now));
                is_in_effect && alert.routes().contains("Red")
            };
            for incident in situation.world["metro"].incidents.values() {
                let thread = last_notified(&t, id, &incident.id);
                let told = thread.and_then(|thread| thread.told.as_ref());
                let heard = told.filter(|told| !told.cleared).map_or(&[][..], |told| &told.alerts);
                for tracked in incident.live().filter(|tracked| affects_red_now(&tracked.alert)) {
                    let has_heard = heard.iter().any(|alert| alert.wording == tracked.wording);
                    prop_assert!(has_heard, "{} has not heard {:?}", id, tracked.alert.header);
                }
            }
        }
    }
}
