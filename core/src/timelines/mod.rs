//! What people receive, on a simulated clock, from the same decisions as `run`.

mod all_clears;
mod briefings;
mod churn;
mod commutes;
mod harness;
mod languages;
mod levels;
mod no_timetable;
mod outages;
mod properties;
mod reasons;
mod related;
mod renames;
mod reports;
mod rides;
mod scope;
mod several_feeds;
mod staff_only;
mod trains;
mod twins;
mod until;
mod updates;
mod ways_round;
mod windows;
mod wording;
mod zones;
