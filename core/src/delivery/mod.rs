//! What sending means: what is written before and after each request, and what follows a failure.

mod bucket;
mod progress;
mod send;
#[cfg(test)]
mod tests;
mod work;

pub use bucket::{Bucket, Pace};
pub use progress::{Attempt, Claim, Event, LogEntry, Outcome, Progress, Release};
pub use send::{Content, Next, SendError};
pub use work::{After, Outgoing, Prepared, Stop, Work, prepare};
