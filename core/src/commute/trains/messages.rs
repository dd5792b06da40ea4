//! The messages that a notice makes, and where each goes.

use jiff::{SignedDuration, Timestamp};
use xxhash_rust::xxh3::xxh3_64;

use super::confirm::RideNews;
use super::notice::{Notice, SHOW_STALE_AFTER};
use crate::commute::message::{Message, Placement, Subject, ThreadChange, TripNotice};
use crate::commute::reason::Kind;
use crate::commute::thread::Thread;

impl Notice<'_> {
    pub(super) fn notification(&self, is_recovered: bool, late: SignedDuration) -> Message {
        // Neither Slack nor Teams has replies to a reply.
        let is_reply = self.told_trip().is_some_and(|told| told.is_reply);
        let own_root = self.thread.root.as_ref().filter(|_| !is_reply);
        let may_join = own_root.is_none() && !self.is_read_alone();
        let beside = self.incident_thread().filter(|_| may_join);
        let placement = match own_root.or(beside.and_then(|it| it.root.as_ref())) {
            Some(root) => Placement::Reply {
                root: root.clone(),
                broadcast: true,
            },
            None => Placement::TopLevel,
        };
        let mut after = self.thread_after(is_recovered, beside.is_some());
        if own_root.is_none() {
            // This message becomes the one that is edited.
            after.root = None;
            after.shown = Some(self.appearance());
        }
        let mut message = self.message(Kind::Trip, placement, late, [self.thread.clone(), after]);
        if let Subject::Trip(notice) = &mut message.subject {
            notice.is_update = self.thread.notified > 0;
            notice.beside = beside.cloned();
        }
        message
    }

    pub(super) fn edit(&self, thread: Thread, late: SignedDuration) -> Option<Message> {
        // Live times change at every poll, and each edit would be a message of its own there.
        if self.is_read_alone() {
            return None;
        }
        let shown = Some(self.appearance());
        let root = thread.root.clone().filter(|_| thread.shown != shown)?;
        let after = Thread {
            shown,
            ..thread.clone()
        };
        Some(self.message(Kind::Edit, Placement::Edit { root }, late, [thread, after]))
    }

    pub(super) fn shown_stale_since(&self) -> Option<Timestamp> {
        let is_lasting = |since: &Timestamp| *since + SHOW_STALE_AFTER <= self.situation.now;
        self.news.stale_since.filter(is_lasting)
    }

    fn is_read_alone(&self) -> bool {
        self.situation.destination.audience.reads_each_alone()
    }

    fn appearance(&self) -> u64 {
        let shown = (&self.news.prospect, self.shown_stale_since());
        xxh3_64(&serde_json::to_vec(&shown).unwrap_or_default())
    }

    fn message(
        &self,
        kind: Kind,
        placement: Placement,
        late: SignedDuration,
        [before, after]: [Thread; 2],
    ) -> Message {
        let rider = &self.riders[0];
        let troubles = [self.news.confirmed, Some(self.news.prospect.trouble())];
        let notice = TripNotice {
            news: RideNews {
                stale_since: self.shown_stale_since(),
                ..self.news.clone()
            },
            name: rider.spec.name.clone(),
            zone: rider.zone.clone(),
            is_recovered: troubles.into_iter().flatten().all(|it| it.is_over(late)),
            is_update: false,
            beside: None,
        };
        Message {
            kind,
            at: self.situation.now,
            placement,
            subject: Subject::Trip(Box::new(notice)),
            threads: vec![ThreadChange { before, after }],
        }
    }
}
