//! What people receive, on a simulated clock, from the same decisions as `run`.

mod briefings;
mod follow_ups;
mod outages;
mod properties;
mod reasons;
mod related;
mod scope;
mod stage;
mod windows;
mod wording;
