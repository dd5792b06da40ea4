//! What sending means: what is written before and after each request, and what follows a failure.

mod bucket;
mod hold;
mod label;
mod progress;
mod send;
mod stop;
#[cfg(test)]
mod tests;
mod work;

pub use bucket::{Bucket, Pace};
pub use hold::{Hold, HoldScope, Permission};
pub use label::Label;
pub use progress::{Among, Attempt, Claim, Event, LogEntry, Outcome, Progress, Release, Waiting};
pub use send::{Content, Next, SendError};
pub use stop::Stop;
pub use work::{After, Outgoing, Prepared, Work, prepare};
