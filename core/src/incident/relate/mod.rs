//! Which incident an alert with a new id belongs to. docs/relating.md explains the rule.

mod all_clear;
mod assign;
mod evidence;
mod index;
mod late_twins;
mod profile;
mod terms;
#[cfg(test)]
mod tests;
mod twins;
mod vocabulary;

pub(super) use all_clear::{clears_only_part, supersede};
pub use assign::{Relation, Sighting};
pub(super) use assign::{Target, assign};
pub(super) use late_twins::late_twins;
pub(super) use profile::are_disjoint;
pub use vocabulary::Vocabulary;
