//! Tells admins, once, that an operator's timetable has run out or has not begun.

use jiff::civil::Date;

use super::message::{Message, Placement, Plan, Subject, ThreadChange};
use super::reason::Kind;
use super::situation::{OperatorView, Situation};
use super::thread::{Thread, Told};
use crate::transit::Lapse;

/// What has been said is kept in a thread like an incident's, under this key.
fn thread_key(operator: &str) -> String {
    format!("lapse:{operator}")
}

/// What stands for a lapse in `Told::wording`: its day, as in 20270104. It is stored.
fn wording(day: Date) -> u64 {
    u64::from(day.year().unsigned_abs()) * 10_000 + day.month() as u64 * 100 + day.day() as u64
}

/// No timer is needed: each day's download marks admins as due.
pub fn plan(situation: Situation, operator: &OperatorView, plan: &mut Plan) {
    if !situation.destination.admin || operator.is_unwatched || operator.awaits_network {
        return;
    }
    let key = thread_key(&operator.id);
    let stored = situation.destination.threads.get(&key);
    let blank = Thread::new(&operator.id, &key);
    let Some(lapse) = operator.network.lapse_at(situation.now) else {
        // A thread with nothing told is deleted.
        plan.notes.extend(stored.map(|_| blank));
        return;
    };
    let (Lapse::RunOut { last: day } | Lapse::NotBegun { first: day }) = lapse;
    let before = stored.cloned().unwrap_or(blank);
    let confirmed = before.told.as_ref().filter(|_| !before.unconfirmed);
    if confirmed.is_some_and(|told| told.wording == wording(day)) {
        return;
    }
    let told = Told {
        at: situation.now,
        wording: wording(day),
        ..Told::default()
    };
    let after = Thread {
        told: Some(told.into()),
        unconfirmed: false,
        ..before.clone()
    };
    plan.messages.push(Message {
        kind: Kind::TimetableLapsed,
        at: situation.now,
        placement: Placement::TopLevel,
        subject: Subject::Timetable {
            operator: operator.id.clone(),
            operator_name: operator.name.clone(),
            lapse,
        },
        threads: vec![ThreadChange { before, after }],
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_day_is_stored_as_its_digits() {
        assert_eq!(super::wording(jiff::civil::date(2027, 1, 4)), 20_270_104);
    }
}
