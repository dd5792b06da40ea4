//! Tells a destination, once, that it follows a route, stop or ride which the timetable lacks.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use super::filter::MissingName;
use super::message::{Message, Placement, Plan, Subject, ThreadChange};
use super::reason::Kind;
use super::rider::Rider;
use super::situation::{OperatorView, Situation};
use super::thread::{Thread, Told};

/// What has been said is kept in a thread like an incident's, under this key.
fn thread_key(operator: &str) -> String {
    format!("names:{operator}")
}

fn digest(name: &MissingName) -> u32 {
    xxh3_64(name.typed.as_bytes()) as u32
}

pub fn plan(situation: Situation, operator: &OperatorView, riders: &[Rider], plan: &mut Plan) {
    // While there is no timetable, nothing is known to be missing or to be back.
    if operator.network.routes.is_empty() {
        return;
    }
    let key = thread_key(&operator.id);
    let stored = situation.destination.threads.get(&key);
    let before = stored
        .cloned()
        .unwrap_or_else(|| Thread::new(&operator.id, &key));
    let confirmed = before.told.as_ref().filter(|_| !before.unconfirmed);
    let was_told = confirmed.map_or(&[][..], |told| &told.sentences);

    let mut still_told = BTreeSet::new();
    let mut untold = BTreeSet::new();
    for rider in riders {
        for name in &rider.filter.missing {
            if was_told.contains(&digest(name)) {
                still_told.insert(digest(name));
            } else if let Err(reason) = rider.is_listening(situation.now) {
                plan.look_again_by(reason.lapses());
            } else {
                untold.insert(name.clone());
            }
        }
    }

    let told = Told {
        at: situation.now,
        sentences: still_told
            .iter()
            .copied()
            .chain(untold.iter().map(digest))
            .collect(),
        ..Told::default()
    };
    // A thread with nothing told is deleted, so a name that comes back and goes again is told
    // again.
    let after = Thread {
        told: (!told.sentences.is_empty()).then(|| told.into()),
        unconfirmed: false,
        ..before.clone()
    };
    if !untold.is_empty() {
        plan.messages.push(Message {
            kind: Kind::NamesMissing,
            at: situation.now,
            placement: Placement::TopLevel,
            subject: Subject::MissingNames {
                operator: operator.id.clone(),
                operator_name: operator.name.clone(),
                names: Vec::from_iter(untold),
            },
            threads: vec![ThreadChange { before, after }],
        });
    } else if before.unconfirmed || still_told.len() < was_told.len() {
        plan.notes.push(after);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commute::MissingKind;

    #[test]
    fn the_stored_digest_of_a_name_stays_the_same() {
        let name = MissingName {
            kind: MissingKind::Stop,
            typed: "Birch".into(),
            last_known_as: None,
        };
        assert_eq!(digest(&name), 3_779_142_432);
    }
}
