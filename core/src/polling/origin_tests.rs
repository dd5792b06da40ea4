use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use super::OriginStep::{Check, Read, WaitUntil};
use super::*;

const HOUR: u64 = 3600;
const READ: Option<&str> = Some("bytes");

fn at(seconds: u64) -> Timestamp {
    Timestamp::from_second(1_000_000 + seconds as i64).unwrap()
}

fn url(id: &str) -> Origin {
    Origin {
        id: id.into(),
        files: vec![OriginFile::default()],
        is_split: false,
    }
}

fn downloaded(size: u64, etag: Option<&str>, is_at_hand: bool) -> OriginState {
    let mut state = OriginState::default();
    let validators = Validators {
        etag: etag.map(Into::into),
        last_modified: None,
    };
    state.note_file(
        0,
        KnownFile {
            validators,
            digest: READ.map(Into::into),
            size,
            is_at_hand,
        },
    );
    state.note_all_files();
    state
}

fn hours_until_due(state: &OriginState) -> f64 {
    state.due_at.duration_since(at(0)).as_secs_f64() / HOUR as f64
}

#[test]
fn origins_that_load_together_are_refreshed_at_different_times_within_a_day() {
    let minutes = BTreeSet::from_iter((0..500).map(|number| {
        let mut state = downloaded(1, None, false);
        state.note_checked(&url(&number.to_string()), None, at(0));
        assert!((22.0..=24.0).contains(&hours_until_due(&state)));
        state.due_at.as_second() / 60
    }));
    assert!(minutes.len() > 100);
}

#[test]
fn other_agencies_are_read_from_a_copy_and_else_downloaded_with_no_condition() {
    let origin = url("a");
    for (is_at_hand, step) in [(true, Read), (false, Check)] {
        let mut state = downloaded(1, Some("v1"), is_at_hand);
        state.note_checked(&origin, None, at(0));
        assert_eq!(
            state.next_step(&origin, READ, Some(at(9)), at(9)),
            WaitUntil(state.due_at)
        );
        assert_eq!(state.next_step(&origin, None, Some(at(9)), at(9)), step);
        assert!(state.validators(&origin, 0, READ).etag.is_some());
        assert_eq!(
            state.validators(&origin, 0, None).etag.is_some(),
            is_at_hand
        );
    }
}

#[test]
fn a_restart_tries_again_at_once_unless_the_server_asked_for_a_wait() {
    let origin = url("a");
    let mut state = OriginState::default();
    let mut error = FetchError::new("HTTP 503");
    (0..20).for_each(|_| state.note_not_fetched(&origin, &error, at(0)));
    assert_eq!(
        state.next_step(&origin, None, None, at(9)),
        WaitUntil(at(HOUR))
    );
    assert_eq!(state.next_step(&origin, None, Some(at(9)), at(9)), Check);

    error.retry_after = Some(Duration::from_secs(5 * HOUR));
    state.note_not_fetched(&origin, &error, at(0));
    assert_eq!(
        state.next_step(&origin, None, Some(at(9)), at(9)),
        WaitUntil(at(5 * HOUR))
    );
}

#[test]
fn the_more_a_useless_download_cost_the_later_it_is_repeated() {
    let hours = |size, etag, flaw| {
        let mut state = downloaded(size, etag, false);
        state.note_checked(&url("a"), Some(flaw), at(0));
        hours_until_due(&state)
    };
    assert!(hours(900, None, Flaw::Broken) < 0.01);
    assert_eq!(hours(9 << 20, None, Flaw::Broken), 1.0);
    assert!((22.0..=24.0).contains(&hours(9 << 20, Some("v1"), Flaw::PastALimit)));
    assert_eq!(hours(9 << 20, None, Flaw::PastALimit), 7.0 * 24.0);
}

#[test]
fn a_reading_that_keeps_ending_the_process_is_put_off() {
    let origin = url("a");
    let mut state = downloaded(1, None, true);
    let begun = [(); 4].map(|()| state.begin_reading(at(0)));
    assert_eq!(begun, [true, true, true, false]);
    assert_eq!(
        state.next_step(&origin, None, Some(at(9)), at(9)),
        WaitUntil(at(HOUR))
    );
    assert!(state.begin_reading(at(HOUR)));
}
