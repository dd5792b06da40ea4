//! What is stored of an incident's recent changes: for each part, the run of changes that it is in.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::transit::is_default;

/// Two changes that are closer than this start a run.
const CLOSE_TOGETHER: SignedDuration = SignedDuration::from_mins(10);
/// A part has stood still after this many of its run's average gaps, and this many polls.
const STILL_GAPS: i32 = 3;
const STILL_POLLS: i32 = 10;
pub(super) const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(15);
const REMEMBER_RETURNS: SignedDuration = SignedDuration::from_mins(30);
/// Bounds the size of a stored incident.
const MOST_RUNS: usize = 48;

/// Something about an alert that can change by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Effect,
    Severity,
    /// Its routes, stops, directions and trips.
    Scope,
    Times,
    /// The words of the header, without its numbers.
    Header,
    Description,
    /// The number or link at this place in the text.
    Number(u32),
    /// A time of day in the text that keeps up with the present, as in "Last updated 12:07".
    Clock,
    /// Whether the feed reports it at all.
    Presence,
}

/// How an incident has been changing lately.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Churn {
    /// How many polls have changed it. Each change goes by its number in this count.
    pub(super) changes: u32,
    /// The latest change that is news whatever the runs say.
    pub(super) last_news: u32,
    /// The operator's, at the last change.
    pub(super) interval: SignedDuration,
    pub(super) runs: Vec<Run>,
    /// Digests of the words, stops and values that it lately had, the latest last.
    pub(super) lost: Vec<u32>,
    /// The last new estimate of the delay.
    pub(super) delay_minutes: u32,
    /// The revision of the latest line of its history that was churn.
    pub(super) history_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) part: Part,
    /// It counts only changes to something that the part has not lately had. So a third effect is
    /// news while two others take turns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) only_new: bool,
    pub(super) length: u32,
    pub(super) first_change: u32,
    pub(super) last_change: u32,
    pub(super) started_at: Timestamp,
    pub(super) changed_at: Timestamp,
}

impl Churn {
    /// How long a run's part must stand still. It follows the run's own pace, so that a quick burst
    /// of real edits is soon over, and a clock that moves each five minutes is not.
    pub(super) fn wait(&self, run: &Run) -> SignedDuration {
        if run.part == Part::Clock && run.length == 1 {
            return CLOSE_TOGETHER;
        }
        let gaps = run.length.saturating_sub(1).max(1) as i32;
        let average_gap = run.changed_at.duration_since(run.started_at) / gaps;
        let wait = (average_gap * STILL_GAPS).max(self.interval * STILL_POLLS);
        wait.min(LONGEST_WAIT)
    }

    /// Whether a change at `at` would belong to the run.
    pub(super) fn goes_on(&self, run: &Run, at: Timestamp) -> bool {
        let longest_gap = match run.part {
            // Forgetting these too soon would cost a false all-clear.
            Part::Presence | Part::Scope if !run.only_new => REMEMBER_RETURNS,
            _ if run.length == 1 => CLOSE_TOGETHER,
            _ => self.wait(run),
        };
        at.duration_since(run.changed_at) < longest_gap
    }

    /// Counts a change, and forgets the runs that are over.
    pub(super) fn start_change(&mut self, interval: SignedDuration, now: Timestamp) {
        self.changes += 1;
        self.interval = interval;
        let mut runs = std::mem::take(&mut self.runs);
        runs.sort_by_key(|run| std::cmp::Reverse(run.last_change));
        for run in runs {
            if self.goes_on(&run, now) && self.runs.len() < MOST_RUNS {
                self.runs.push(run);
            } else if run.part != Part::Presence {
                // Whoever has not seen how the run ended is owed that.
                self.last_news = self.last_news.max(run.last_change);
            }
        }
        if self.runs.is_empty() {
            self.lost.clear();
        }
    }

    pub(super) fn extend_run(&mut self, part: Part, only_new: bool, now: Timestamp) -> &mut Run {
        let is_it = |run: &Run| run.part == part && run.only_new == only_new;
        let position = self.runs.iter().position(is_it).unwrap_or_else(|| {
            self.runs.push(Run {
                part,
                only_new,
                length: 0,
                first_change: self.changes,
                last_change: self.changes,
                started_at: now,
                changed_at: now,
            });
            self.runs.len() - 1
        });
        let run = &mut self.runs[position];
        run.length += 1;
        run.last_change = self.changes;
        run.changed_at = now;
        run
    }
}
