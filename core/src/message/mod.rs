//! What a message says, for any channel. Pure.

mod briefing;
mod card;
mod compose;
mod departure;
mod event;
mod health;
mod history;
mod labels;
mod next_trains;
mod notice;
mod prose;
pub mod reach;
mod report;
mod status;
mod subscription;
mod timetable;
mod title;
pub mod train;
mod trip_event;
mod trip_feed;
pub mod way_round;
pub mod when;
mod why;
mod why_trains;

pub use briefing::by_effect;
pub use card::{Card, Line, Links, Tone};
pub use compose::card;
pub use departure::ShownDeparture;
pub use event::event;
pub use history::{HistoryLine, cause, relation};
pub use next_trains::next_trains;
pub use notice::without_alerts;
pub use status::status_entry;
pub use subscription::{
    day, days_off, describe, describe_legs, describe_stored, describe_times, name_problems,
    no_zone, unchecked_names,
};
pub use timetable::{missing_heading, timetable_warnings};
pub use title::route;
pub use why::{choices, suspension, waiting, why};
pub use why_trains::why_trains;
