//! What holds on any morning.

use jiff::SignedDuration;
use proptest::prelude::*;

use super::harness::{Morning, THE_7_42};
use crate::commute::{Kind, Subject};
use crate::fixtures::seeded;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Poll {
    Late(i64),
    Cancelled,
    Missing,
    Fails,
}

/// Each with how many minutes it lasts, and whether a restart comes before it.
fn mornings() -> impl Strategy<Value = Vec<(Poll, usize, bool)>> {
    let poll = prop_oneof![
        3 => (0..5i64).prop_map(Poll::Late),
        4 => (5..40i64).prop_map(Poll::Late),
        1 => Just(Poll::Cancelled),
        1 => Just(Poll::Missing),
        1 => Just(Poll::Fails),
    ];
    prop::collection::vec((poll, 1..5usize, prop::bool::weighted(0.2)), 5..25)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_all_clear_is_false_and_no_morning_is_noisy(steps in mornings(), is_named: bool) {
        let when = if is_named { "7:42" } else { "07:35-07:50" };
        let mut t = Morning::new("Mon 2 Mar 07:12", &THE_7_42.replace("7:42", when));
        let mut polls = Vec::new();
        let mut last_notified = None;
        let mut recoveries = 0;
        for (poll, minutes, restarts) in steps {
            if restarts {
                t.restarts();
            }
            match poll {
                Poll::Late(by) => t.says(&format!("r742 +{by}, r757 +{by}, r815 +{by}")),
                Poll::Cancelled => t.says("r742 cancelled"),
                Poll::Missing => t.says("r742 missing"),
                Poll::Fails => t.fails(),
            };
            for _ in 0..minutes {
                polls.push(poll);
                let sent = std::mem::take(&mut t.run(1).sent);
                for message in sent.iter().map(|it| &it.message).filter(|it| it.kind == Kind::Trip) {
                    let Subject::Trip(notice) = &message.subject else { unreachable!() };
                    let is_good = |poll: &Poll| matches!(poll, Poll::Late(0..5));
                    if notice.is_recovered {
                        recoveries += 1;
                        let known = polls.iter().rev().filter(|it| matches!(it, Poll::Late(_) | Poll::Cancelled));
                        prop_assert!(is_good(&poll), "{polls:?}");
                        prop_assert!(known.take(2).all(is_good), "{polls:?}");
                    }
                    let is_exempt = (notice.is_recovered && recoveries == 1)
                        || (is_named && poll == Poll::Cancelled);
                    let since = last_notified.map(|last| message.at.duration_since(last));
                    let is_in_turn = since.is_none_or(|it| it >= SignedDuration::from_mins(10));
                    prop_assert!(is_exempt || is_in_turn, "{polls:?}");
                    last_notified = Some(message.at);
                }
            }
        }
    }
}
