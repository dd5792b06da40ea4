//! How incidents are told for the first time: each alone, or together in a briefing.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use super::message::{Message, Page, Placement, Subject, ThreadChange};
use super::reason::Kind;
use super::situation::Audience;
use super::story::Story;
use super::thread::{Thread, Told};
use super::timing::Urgency;
use super::twins::TwinKey;
use crate::transit::{Effect, Severity};

/// More new incidents than this at once make a briefing.
const BURST: usize = 3;
/// What fits in one message on every channel.
const BRIEFING_LINES: usize = 20;
/// A mild notice that is older than this when it is briefed gets no all-clear.
const OLD_NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

/// How much text that no link leads to one message of a briefing holds. It fits every chat.
const BRIEFING_BYTES: usize = 6_000;
/// The same for a phone's notification, which holds 4 KB in all.
const NOTIFICATION_BYTES: usize = 3_000;

/// An incident that is to be told for the first time, alone or in a briefing.
pub struct Untold {
    pub story: Story,
    pub urgency: Urgency,
    /// It came before the window opened.
    pub has_waited: bool,
    pub appearance: u64,
    pub before: Thread,
    pub told: Told,
    pub twin_key: TwinKey,
}

/// The worst first.
pub fn messages(mut due: Vec<Untold>, audience: Audience, now: Timestamp) -> Vec<Message> {
    let is_burst = audience != Audience::Machine && is_burst(&due);
    due.sort_by_cached_key(|untold| {
        let story = &untold.story;
        (
            Reverse(story.gravity()),
            story.start(),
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
    let room = match audience {
        Audience::Replacing => NOTIFICATION_BYTES,
        _ => BRIEFING_BYTES,
    };
    messages.extend(briefing(briefed, room, now));
    messages
}

/// A window that opens on several incidents makes one push, however few they are.
fn is_burst(due: &[Untold]) -> bool {
    let has_urgent = due.iter().any(|it| it.urgency == Urgency::AtOnce);
    let waiting = due.iter().filter(|it| it.has_waited).count();
    (has_urgent && due.len() > BURST) || waiting > 1
}

impl Untold {
    fn into_story_and_change(self) -> (Story, ThreadChange) {
        let before = self.before;
        let mut after = before.clone();
        after.shown = Some(self.appearance);
        after.done = false;
        after.record(self.told);
        (self.story, ThreadChange { before, after })
    }

    fn is_old_notice(&self, now: Timestamp) -> bool {
        self.urgency == Urgency::AtOnce
            && now.duration_since(self.story.since) > OLD_NOTICE
            && self.story.shown_effect() < Effect::Detour
            && self.story.severity < Severity::Severe
    }
}

fn first_message(untold: Untold, now: Timestamp) -> Message {
    let (story, change) = untold.into_story_and_change();
    let subject = Subject::Incident {
        story: Box::new(story),
        changes: Vec::new(),
    };
    Message {
        kind: Kind::New,
        at: now,
        placement: Placement::TopLevel,
        subject,
        threads: vec![change],
    }
}

/// Every incident gets a line, in as many messages as that takes. Many channels have no commands,
/// and there may be no page to link to, so what a briefing left out could not be reached.
fn briefing(briefed: Vec<Untold>, room: usize, now: Timestamp) -> Vec<Message> {
    let incidents = briefed.len();
    let lengths = page_lengths(&briefed, room);
    let count = lengths.len();
    let mut rest = briefed.into_iter();
    let mut messages = Vec::new();
    for (number, length) in (1..).zip(lengths) {
        let mut stories = Vec::new();
        let mut threads = Vec::new();
        for mut untold in rest.by_ref().take(length) {
            untold.told.ends_quietly |= untold.is_old_notice(now);
            let (story, change) = untold.into_story_and_change();
            stories.push(story);
            threads.push(change);
        }
        let page = Page {
            number,
            count,
            incidents,
        };
        messages.push(Message {
            kind: Kind::Briefing,
            at: now,
            placement: Placement::TopLevel,
            subject: Subject::Briefing { stories, page },
            threads,
        });
    }
    messages
}

/// How many incidents each message of a briefing holds. A text with no link to its rest must not
/// be cut to make room for others.
fn page_lengths(briefed: &[Untold], room: usize) -> Vec<usize> {
    let mut lengths: Vec<usize> = Vec::new();
    let mut used = 0;
    for Untold { story, .. } in briefed {
        let description = story.description.as_ref().map_or(0, String::len);
        let rest = story.url.as_ref().map_or(description, String::len);
        let bytes = story.header.len() + rest;
        used += bytes;
        match lengths.last_mut() {
            Some(length) if *length < BRIEFING_LINES && used <= room => *length += 1,
            _ => {
                lengths.push(1);
                used = bytes;
            }
        }
    }
    lengths
}
