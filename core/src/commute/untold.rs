//! How incidents are told for the first time: each alone, or together in a briefing.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use super::thread::Told;
use super::timing::Urgency;
use super::{Audience, Kind, Message, Placement, Story, Subject, Thread, ThreadChange};

/// More new incidents than this at once make a briefing.
const BURST: usize = 3;
/// What fits in one message on every channel.
const BRIEFING_LINES: usize = 20;
const OLD_NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

/// An incident that is to be told for the first time, alone or in a briefing.
pub struct Untold {
    pub story: Story,
    pub urgency: Urgency,
    pub appearance: u64,
    pub before: Thread,
    pub told: Told,
}

/// The worst first.
pub fn messages(mut due: Vec<Untold>, audience: Audience, now: Timestamp) -> Vec<Message> {
    let at_once = due
        .iter()
        .filter(|untold| untold.urgency == Urgency::AtOnce)
        .count();
    let is_burst =
        audience != Audience::Machine && (at_once > BURST || (at_once > 0 && due.len() > BURST));
    due.sort_by_cached_key(|untold| {
        let story = &untold.story;
        let start = story.impact.and_then(|impact| impact.start);
        (
            Reverse((story.shown_effect(), story.severity)),
            start,
            Reverse(story.since),
        )
    });
    let (briefed, alone): (Vec<_>, Vec<_>) = due
        .into_iter()
        .partition(|untold| is_burst || untold.urgency == Urgency::DailyBriefing);
    let mut messages: Vec<Message> = alone
        .into_iter()
        .map(|untold| first_message(untold, now))
        .collect();
    if !briefed.is_empty() {
        messages.push(briefing(briefed, now));
    }
    messages
}

impl Untold {
    fn step(self, only_counted: bool) -> (Story, ThreadChange) {
        let mut after = Thread {
            shown: Some(self.appearance),
            done: false,
            ..self.before.clone()
        };
        let state = self.told.wording;
        after.record(
            Told {
                only_counted,
                ..self.told
            },
            state,
        );
        (
            self.story,
            ThreadChange {
                before: self.before,
                after,
            },
        )
    }
}

fn first_message(untold: Untold, now: Timestamp) -> Message {
    let (story, step) = untold.step(false);
    let subject = Subject::Incident {
        story: Box::new(story),
        changes: Vec::new(),
    };
    Message {
        kind: Kind::New,
        at: now,
        placement: Placement::TopLevel,
        subject,
        threads: vec![step],
    }
}

fn briefing(briefed: Vec<Untold>, now: Timestamp) -> Message {
    let (mut stories, mut steps, mut old, mut beyond) = (Vec::new(), Vec::new(), 0, 0);
    for untold in briefed {
        let is_old = untold.urgency == Urgency::AtOnce
            && now.duration_since(untold.story.since) > OLD_NOTICE
            && !untold.story.shown_effect().cuts_service();
        let is_beyond = !is_old && stories.len() == BRIEFING_LINES;
        old += usize::from(is_old);
        beyond += usize::from(is_beyond);
        let (story, step) = untold.step(is_old || is_beyond);
        stories.extend((!is_old && !is_beyond).then_some(story));
        steps.push(step);
    }
    let subject = Subject::Briefing {
        stories,
        old,
        beyond,
    };
    Message {
        kind: Kind::Briefing,
        at: now,
        placement: Placement::TopLevel,
        subject,
        threads: steps,
    }
}
