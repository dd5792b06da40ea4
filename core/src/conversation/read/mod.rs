//! From what a person typed to a list of items: cues, names, days and times.
//!
//! The words that it knows are in `vocabulary.toml`.

mod clock;
mod day;
mod disambiguate;
mod item;
mod lexer;
mod mention;
mod sentence;
mod spelling;
mod token;
mod vocabulary;

pub use clock::{Half, Hours};
pub use day::{Day, Length, Pick};
pub use item::{Item, Name};
pub use lexer::Names;
pub use mention::{Mention, is_a_place, mention};
pub use sentence::Sentence;
pub use spelling::{corrected, without_unknown};
pub use token::MAX_CHARS;
pub use vocabulary::Cue;
