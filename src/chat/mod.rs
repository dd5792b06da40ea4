//! Gives the conversation what it needs from the database, and stores what it decides. Slack and
//! Teams share this, and differ only in transport and rendering.

mod caller;
mod events;
mod loading;
mod pages;
mod suggest;
mod surroundings;
mod turn;

pub use caller::Caller;
pub use events::{ACKNOWLEDGE_WITHIN, event_time, store_event};
pub use loading::when_loaded;
pub use pages::{link_pages, ride_query};
pub use suggest::{Choice, level_choice, suggest_routes, suggest_stops};
pub use surroundings::operator_names;
pub use turn::{
    DATABASE_APOLOGY, MOST_FETCHES, TOO_MANY_FETCHES, answer, answer_once, answer_without_store,
    is_first_request, standings,
};
