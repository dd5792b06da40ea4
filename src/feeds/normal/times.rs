//! Repairs the times that feeds get wrong.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::Timestamp;
use linewatch_core::transit::Period;

use super::Oddity;

/// From 1980 to 2080, in POSIX seconds. Feeds write "always" and "never" as times outside it.
const PLAUSIBLE: Range<u64> = 315_532_800..3_471_292_800;

/// A period as written, supposedly in POSIX seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: Option<u64>,
    pub end: Option<u64>,
}

/// The time that `written` means, in seconds or else in milliseconds, if it is plausible.
pub fn instant(written: u64) -> Option<Timestamp> {
    let seconds = [written, written / 1_000]
        .into_iter()
        .find(|seconds| PLAUSIBLE.contains(seconds))?;
    Timestamp::from_second(seconds.try_into().ok()?).ok()
}

/// Sorted and disjoint, and empty for "always".
pub fn periods(spans: &[Span], oddities: &mut BTreeSet<Oddity>) -> Vec<Period> {
    let mut bound = |written: Option<u64>| {
        let time = instant(written?);
        if !PLAUSIBLE.contains(&written?) {
            oddities.insert(if time.is_some() {
                Oddity::Milliseconds
            } else {
                Oddity::AbsurdTime
            });
        }
        time
    };
    let (mut sound, reversed): (Vec<Period>, Vec<Period>) = (spans.iter())
        .map(|span| Period {
            start: bound(span.start),
            end: bound(span.end),
        })
        .partition(|period| {
            period
                .start
                .zip(period.end)
                .is_none_or(|(start, end)| start < end)
        });
    if !reversed.is_empty() {
        oddities.insert(Oddity::EndBeforeStart);
    }
    // An open end would swallow the sound periods, so it is the repair only where there are none.
    if sound.is_empty() {
        sound.extend(reversed.into_iter().map(|period| Period {
            end: None,
            ..period
        }));
    }
    let mut merged = Period::merged(sound);
    merged.retain(|period| *period != Period::ALWAYS);
    merged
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
