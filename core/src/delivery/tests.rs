//! What follows each kind of failed send.

use std::time::Duration;

use super::*;
use crate::commute::{Audience, Destination, Kind, Message, Page, Placement, Posted, Subject};
use crate::commute::{Thread, ThreadChange};
use crate::fixtures::minute;

fn message(kind: Kind, placement: Placement) -> Message {
    let before = Thread::new("metro", "incident");
    let after = Thread {
        notified: 1,
        told: Some(Default::default()),
        ..before.clone()
    };
    Message {
        kind,
        at: minute(0),
        placement,
        subject: Subject::Briefing {
            stories: Vec::new(),
            page: Page {
                number: 1,
                count: 1,
                incidents: 1,
            },
        },
        threads: vec![ThreadChange { before, after }],
    }
}

/// Sends one message, which fails, and gives the write that releases the claim.
fn fail(audience: Audience, message: &Message, error: SendError) -> Progress {
    let destination = Destination {
        audience,
        ..Destination::default()
    };
    let (mut work, _) = Work::new(Claim {
        destination,
        failures: 2,
        ..Claim::default()
    });
    let mut outgoing = work.outgoing(message);
    work.begin(&outgoing);
    assert!(work.take_write().attempt.is_some());
    match work.settle(&mut outgoing, Err(error), minute(0), 0.0) {
        After::Stop(stop) => work.release(stop, minute(0)),
        other => panic!("{other:?}"),
    }
    work.take_write()
}

fn root() -> Posted {
    Posted {
        conversation: "C1".into(),
        id: "1.0".into(),
    }
}

#[test]
fn a_card_that_may_have_arrived_counts_as_told_and_is_planned_again_after_a_backoff() {
    let news = message(Kind::New, Placement::TopLevel);
    let write = fail(Audience::Flat, &news, SendError::in_doubt("timed out"));
    let thread = &write.threads["incident"];
    assert!(thread.unconfirmed && thread.told.is_some());
    assert_eq!(write.attempt, None);
    let release = write.release.unwrap();
    assert_eq!(release.failures, 3);
    assert_eq!(release.not_before, Some(minute(0) + Duration::from_secs(4)));
}

#[test]
fn an_event_stays_in_flight_and_changes_no_thread_until_it_is_accepted() {
    let news = message(Kind::New, Placement::TopLevel);
    let write = fail(Audience::Machine, &news, SendError::in_doubt("timed out"));
    assert!(matches!(write.attempt, Some(Attempt::Event(_))));
    assert!(write.threads.is_empty());
}

#[test]
fn a_throttled_edit_waits_and_holds_back_no_news() {
    let edit = message(Kind::Edit, Placement::Edit { root: root() });
    let throttled = SendError::refused(Next::Wait(Duration::from_secs(60)), "HTTP 429");
    let release = fail(Audience::Threaded, &edit, throttled).release.unwrap();
    assert_eq!(release.due_at, Some(minute(1)));
    assert_eq!(release.not_before, None);
}

#[test]
fn a_reply_whose_root_is_gone_is_planned_again_at_once_and_is_no_failure() {
    let reply = message(
        Kind::Update,
        Placement::Reply {
            root: root(),
            broadcast: false,
        },
    );
    let write = fail(
        Audience::Threaded,
        &reply,
        SendError::refused(Next::RootGone, "deleted"),
    );
    let release = write.release.unwrap();
    assert_eq!(release.due_at, Some(minute(0)));
    assert_eq!(release.failures, 2);
}
