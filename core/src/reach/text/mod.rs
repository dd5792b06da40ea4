//! Reads an alert's text: words into tokens, tokens into clauses, and a clause's places.

mod clauses;
mod compounds;
mod places;
mod route_lists;
mod sentences;
mod vocabulary;

pub use clauses::{Clause, Role, clauses};
pub use places::{Places, places};
pub use vocabulary::{Compass, Cue, Heading, Mark, Token, Trouble};
