//! What people receive, on a simulated clock, from the same decisions as `run`.

mod all_clears;
mod briefings;
mod harness;
mod outages;
mod properties;
mod reasons;
mod related;
mod renames;
mod scope;
mod updates;
mod windows;
mod wording;
