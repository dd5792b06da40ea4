//! What is remembered from one turn to the next. It is stored, so that any replica can go on.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::follow_up::Recent;
use super::question::Question;
use super::reply::{Mute, Reply};
use crate::commute::{Resolved, Spec, Subscription};

const QUESTION_LIFE: SignedDuration = SignedDuration::from_mins(30);
const RECENT_LIFE: SignedDuration = SignedDuration::from_mins(10);
const UNDO_LIFE: SignedDuration = SignedDuration::from_hours(24);
const MOST_UNDONE: usize = 5;
/// As long as a question keeps an operator running.
const OPERATOR_LIFE: SignedDuration = SignedDuration::from_hours(1);
const MOST_OPERATORS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub(crate) question: Option<Question>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) recent: Option<Recent>,
    /// The latest is last.
    pub(super) steps: Vec<Step>,
    /// Those of the catalog that the person has named, and when. The latest is last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operators: Vec<(String, Timestamp)>,
}

/// A change that can be taken back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub at: Timestamp,
    /// The whole list of commutes.
    before: Vec<KeptCommute>,
    /// Of the list that the change left.
    pub digest: String,
    pub mute: Option<Mute>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KeptCommute {
    id: String,
    spec: Spec,
    resolved: Vec<Resolved>,
}

impl Session {
    /// When nothing in it will be of use any more. `None` if it holds nothing.
    pub fn expires_at(&self) -> Option<Timestamp> {
        let question = self.question.as_ref().map(|it| it.at + QUESTION_LIFE);
        let recent = self.recent.as_ref().map(|it| it.at + RECENT_LIFE);
        question
            .max(recent)
            .max(self.operators.last().map(|(_, at)| *at + OPERATOR_LIFE))
            .max(self.steps.last().map(|step| step.at + UNDO_LIFE))
    }

    /// The question that awaits an answer, for a caller that asks it again.
    pub fn open_question(&self) -> Option<Reply> {
        self.question.as_ref().map(|question| Reply {
            choices: question.buttons(),
            ..Reply::new(&question.text)
        })
    }

    /// Without what has expired.
    pub(super) fn at(&self, now: Timestamp) -> Self {
        let mut session = self.clone();
        session.question.take_if(|it| it.at + QUESTION_LIFE <= now);
        session.recent.take_if(|it| it.at + RECENT_LIFE <= now);
        session.steps.retain(|step| step.at + UNDO_LIFE > now);
        session
            .operators
            .retain(|(_, at)| *at + OPERATOR_LIFE > now);
        session
    }

    pub(super) fn operators(&self) -> impl Iterator<Item = &String> {
        self.operators.iter().map(|(id, _)| id)
    }

    /// One that is known already keeps its time, so that talk of other things lets it stop.
    pub(super) fn note_operator(&mut self, id: &str, now: Timestamp) {
        if self.operators().all(|known| known != id) {
            self.operators.push((id.to_owned(), now));
        }
        self.operators
            .drain(..self.operators.len().saturating_sub(MOST_OPERATORS));
    }

    pub(super) fn add_step(&mut self, step: Step) {
        self.steps.push(step);
        self.steps
            .drain(..self.steps.len().saturating_sub(MOST_UNDONE));
    }
}

impl Step {
    pub fn new([before, after]: [&[Subscription]; 2], mute: Option<Mute>, at: Timestamp) -> Self {
        let kept = |it: &Subscription| KeptCommute {
            id: it.id.clone(),
            spec: it.spec.clone(),
            resolved: it.resolved.clone(),
        };
        Self {
            at,
            before: before.iter().map(kept).collect(),
            digest: digest(after),
            mute,
        }
    }

    pub fn commutes_before(&self) -> Vec<Subscription> {
        let restored = |KeptCommute { id, spec, resolved }| Subscription { id, spec, resolved };
        self.before.iter().cloned().map(restored).collect()
    }

    /// The value of its button.
    pub fn id(&self) -> String {
        format!("undo {}", short_id(self))
    }
}

pub fn digest(commutes: &[Subscription]) -> String {
    short_id(&Vec::from_iter(
        commutes.iter().map(|it| (&it.id, &it.spec)),
    ))
}

/// Core has no source of chance, so an id is a digest of what it stands for.
pub fn short_id(content: &impl Serialize) -> String {
    let written = serde_json::to_vec(content).unwrap_or_default();
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&written))
}
