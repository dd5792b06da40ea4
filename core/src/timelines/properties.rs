//! What must hold for any history of a feed, and for every kind of reader.

use std::collections::HashMap;

use jiff::SignedDuration;
use proptest::prelude::*;

use super::stage::*;
use crate::commute::{self, Audience, Kind, Subject};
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
const READERS: [(&str, super::stage::Reader, &str); 6] = [
    ("flat", FLAT, RED),
    ("flat-mornings", FLAT, RED_MORNINGS),
    ("hook", WEBHOOK, RED),
    ("hook-mornings", WEBHOOK, RED_MORNINGS),
    ("slack", SLACK, RED),
    ("slack-mornings", SLACK, RED_MORNINGS),
];

/// What becomes of one of the feed's five alerts, and how many minutes then pass.
fn step() -> impl Strategy<Value = (usize, Option<Alert>, i64)> {
    let effect = prop::sample::select(vec![Effect::Delays, Effect::NoService, Effect::Unknown]);
    let hours = prop::option::weighted(0.3, (0..30i64, 1..30i64));
    let content = prop::option::weighted(0.7, (1..4u32, effect, prop::bool::weighted(0.8), hours));
    let wait = prop_oneof![2 => Just(0i64), 6 => 1..12i64, 2 => 12..90i64, 1 => 300..900i64];
    (0..TEXTS.len(), content, wait).prop_map(|(slot, content, wait)| {
        let alert = content.map(|(size, effect, is_red, hours)| {
            let alert = Alert {
                effect,
                ..alert(
                    &slot.to_string(),
                    &format!("{} {size}0 minutes.", TEXTS[slot]),
                )
            };
            let hour = |hours| at(START) + SignedDuration::from_hours(hours);
            let alert = alert.on_route(if is_red { "Red" } else { "Blue" });
            hours.into_iter().fold(alert, |alert, (start, length)| {
                alert.during(hour(start), hour(start + length))
            })
        });
        (slot, alert, wait)
    })
}

fn play(
    history: Vec<(usize, Option<Alert>, i64)>,
    mut after_each_step: impl FnMut(&Timeline),
) -> Timeline {
    let mut t = Timeline::of(START, &READERS);
    let mut feed = vec![None; TEXTS.len()];
    for (slot, alert, wait) in history {
        feed[slot] = alert;
        t.lists(&feed.iter().flatten().cloned().collect::<Vec<_>>())
            .run(wait);
        if wait > 0 {
            after_each_step(&t);
        }
    }
    t
}

fn history() -> impl Strategy<Value = Vec<(usize, Option<Alert>, i64)>> {
    prop::collection::vec(step(), 1..30)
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

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn nothing_follows_up_what_was_never_told_and_no_news_is_told_twice(history in history()) {
        let mut last = HashMap::new();
        for sent in play(history, |_| ()).sent {
            let kind = sent.message.kind;
            for commute::ThreadChange { after, .. } in &sent.message.threads {
                let key = (sent.destination.clone(), after.incident.clone());
                let is_first = matches!(kind, Kind::New | Kind::Briefing);
                prop_assert_eq!(last.contains_key(&key), !is_first, "{:?} to {}", kind, sent.destination);
                let news = match &sent.message.subject {
                    Subject::Incident { story, .. } if story.ending.is_some() => "over".to_owned(),
                    Subject::Incident { story: s, .. } => {
                        format!("{:?}", (&s.header, &s.also, s.effect, &s.routes, s.impact, s.last_end))
                    }
                    _ => "briefed".to_owned(),
                };
                if kind != Kind::Edit {
                    let before = last.insert(key, news.clone());
                    prop_assert!(kind == Kind::Reminder || before != Some(news), "{:?} again to {}", before, sent.destination);
                }
            }
        }
    }

    #[test]
    fn planning_again_at_once_owes_nothing(history in history()) {
        play(history, |t| {
            for (id, ..) in READERS {
                let plan = commute::plan(t.situation(id));
                assert_eq!((plan.messages, plan.notes), (vec![], vec![]), "{id}");
            }
        });
    }

    #[test]
    fn whatever_stands_through_a_morning_has_been_told_as_it_stands(history in history()) {
        let mut t = play(history, |_| ());
        let mornings = (3..14).map(|day| at("Mon 2 Mar 09:00") + SignedDuration::from_hours(24 * (day - 2)));
        let weekday = mornings.enumerate().find(|(day, at)| !matches!(day, 4..=6) && at.duration_since(t.now).as_hours() > 2);
        let morning = weekday.unwrap().1;
        t.run(morning.duration_since(t.now).as_mins());
        for (id, ..) in READERS {
            let situation = t.situation(id);
            for incident in situation.world["metro"].incidents.values() {
                let is_felt = |alert: &Alert| alert.routes().contains("Red") && alert.periods.iter().all(|p| p.contains(situation.now));
                let own = t.sent.iter().filter(|sent| sent.destination == id && sent.message.kind != Kind::Edit);
                let last = own.filter_map(|sent| sent.message.threads.iter().find(|change| change.after.incident == incident.id)).next_back();
                for tracked in incident.live().filter(|tracked| is_felt(&tracked.alert)) {
                    let told = last.and_then(|change| change.after.told.as_ref());
                    let has_heard = told.is_some_and(|told| !told.cleared && told.alerts.iter().any(|said| said.wording == tracked.wording));
                    prop_assert!(has_heard, "{} has not heard {:?}", id, tracked.alert.header);
                }
            }
        }
    }

    #[test]
    fn a_webhook_hears_the_end_of_all_that_it_heard_begin(history in history()) {
        let mut t = play(history, |_| ());
        t.lists(&[]).run(15);
        prop_assert_eq!(t.situation("hook").destination.audience, Audience::Machine);
        let own = t.sent.iter().filter(|sent| sent.destination == "hook");
        let last: HashMap<_, _> = own.map(|sent| (sent.message.incidents(), sent.message.kind)).collect();
        prop_assert!(last.values().all(|kind| *kind == Kind::Cleared), "{:?}", last);
    }
}
