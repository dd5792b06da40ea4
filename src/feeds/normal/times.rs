//! Repairs the times that feeds get wrong.

use std::collections::BTreeSet;

use jiff::Timestamp;
use linewatch_core::transit::{PLAUSIBLE_SECONDS, Period};

use super::draft::{Oddity, Span};

/// The time that `written` means, in seconds or else in milliseconds, if it is plausible.
pub fn instant(written: u64) -> Option<Timestamp> {
    let seconds = [written, written / 1_000]
        .into_iter()
        .find(|seconds| is_plausible(*seconds))?;
    Timestamp::from_second(seconds.try_into().ok()?).ok()
}

fn is_plausible(seconds: u64) -> bool {
    i64::try_from(seconds).is_ok_and(|it| PLAUSIBLE_SECONDS.contains(&it))
}

/// Sorted and disjoint, and empty for "always".
pub fn periods(spans: &[Span], oddities: &mut BTreeSet<Oddity>) -> Vec<Period> {
    let mut sound = Vec::new();
    let mut reversed = Vec::new();
    for span in spans {
        let start = span.start.and_then(|written| repaired(written, oddities));
        let end = span.end.and_then(|written| repaired(written, oddities));
        if start.zip(end).is_some_and(|(start, end)| end <= start) {
            reversed.push(Period { start, end: None });
        } else {
            sound.push(Period { start, end });
        }
    }
    if !reversed.is_empty() {
        oddities.insert(Oddity::EndBeforeStart);
    }
    // An open end would cover the sound periods, so it is the repair only where there are none.
    let kept = if sound.is_empty() { reversed } else { sound };
    let mut merged = Period::merged(kept);
    merged.retain(|period| *period != Period::ALWAYS);
    merged
}

fn repaired(written: u64, oddities: &mut BTreeSet<Oddity>) -> Option<Timestamp> {
    let time = instant(written);
    if time.is_none() {
        oddities.insert(Oddity::AbsurdTime);
    } else if !is_plausible(written) {
        oddities.insert(Oddity::Milliseconds);
    }
    time
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: u64 = 1_799_064_000;

    #[test]
    fn absurd_times_are_repaired_and_reported() {
        let from_noon = vec![Period {
            start: instant(NOON),
            end: None,
        }];
        let minute = vec![Period {
            start: instant(NOON),
            end: instant(NOON + 60),
        }];
        let cases = [
            (vec![(NOON, 0)], &from_noon, Oddity::AbsurdTime),
            (vec![(NOON, u64::MAX)], &from_noon, Oddity::AbsurdTime),
            (
                vec![(NOON, 253_402_300_799)],
                &from_noon,
                Oddity::AbsurdTime,
            ),
            (vec![(0, 0)], &vec![], Oddity::AbsurdTime),
            (
                vec![(NOON * 1_000, (NOON + 60) * 1_000)],
                &minute,
                Oddity::Milliseconds,
            ),
            (vec![(NOON, NOON - 1)], &from_noon, Oddity::EndBeforeStart),
            (
                vec![(NOON - 5, NOON - 9), (NOON, NOON + 60)],
                &minute,
                Oddity::EndBeforeStart,
            ),
        ];
        for (written, expected, oddity) in cases {
            let spans: Vec<_> = written
                .iter()
                .map(|&(start, end)| Span {
                    start: Some(start),
                    end: Some(end),
                })
                .collect();
            let mut oddities = BTreeSet::new();
            assert_eq!(&periods(&spans, &mut oddities), expected, "{written:?}");
            assert_eq!(oddities, BTreeSet::from([oddity]), "{written:?}");
        }
    }
}
