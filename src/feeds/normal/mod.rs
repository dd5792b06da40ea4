//! The one place where what a feed says becomes an alert in normal form.

mod draft;
mod entry;
mod html;
mod ids;
mod language;
mod links;
mod plain;
mod repetition;
mod tags;
mod times;
mod wording;

pub use draft::{Draft, Oddity, Span, TaggedText, untagged};
pub use entry::{NormalEntry, with_unique_ids};
pub use ids::{clean as clean_id, numbered};
pub use plain::one_line;
pub use repetition::Repetition;
pub use times::instant;
