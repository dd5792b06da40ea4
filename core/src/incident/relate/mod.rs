//! Which incident an alert with a new id belongs to.
//!
//! It is a twin if the same words, effect and dates come in one poll for another route, stop or
//! direction (`twins`). It is a reissue if it has a known alert's words and selectors. It is an
//! update if it scores enough against an incident's latest alert (`evidence`), or says the same in
//! other words (`rewording`). Anything else starts an incident, and so does weak evidence. Relating
//! hides no alert: subscriptions still match each one, and any text that differs is told.
//!
//! Limits: it uses no timetable, so a stretch that is replaced by one with two other ends starts a
//! new thread. So does an update that changes only a start or a date. Twins whose words differ stay
//! apart. A new operator's `vocabulary` tells stations from boilerplate poorly at first, and a
//! caveat in words that no list has goes unseen. docs/accuracy.md has the measurements.

mod aftermath;
mod all_clear;
mod assign;
mod evidence;
mod index;
mod late_twins;
mod mentions;
mod names;
mod profile;
mod rewording;
mod terms;
#[cfg(test)]
mod tests;
mod twins;
mod vocabulary;

pub(super) use all_clear::{clears_only_part, keep_live_if_partial, supersede};
pub use assign::{Relation, Sighting};
pub(super) use assign::{Target, assign};
pub(super) use late_twins::late_twins;
pub(super) use profile::are_disjoint;
pub use vocabulary::Vocabulary;
