//! Which incident an alert with a new id belongs to. docs/relating.md explains the rule.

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
