//! Which incident an alert with a new id belongs to. docs/relating.md explains the rule.

mod all_clear;
mod evidence;
mod index;
mod placing;
mod profile;
mod terms;
#[cfg(test)]
mod tests;
mod twins;
mod vocabulary;

pub(super) use all_clear::{clears_only_part, supersede};
pub(super) use placing::{Home, place};
pub(super) use profile::is_all_clear;
pub use vocabulary::Vocabulary;
