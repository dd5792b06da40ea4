//! The actors decide when things happen. What those things mean is decided in `linewatch-core`,
//! and the outside world is reached only through [`ports`].
//!
//! ```text
//! Supervisor ── starts, watches and restarts ──> Operator × N, Storage, Notifier
//! Operator:  timer -> fetch -> parse -> Storage -> Notifier -> schedule the next run
//! ```

mod current_timetable;
pub mod metrics;
mod notifier;
mod operator;
mod permits;
pub mod ports;
mod restart;
mod storage;
mod supervisor;
mod tasks;
#[cfg(test)]
mod tests;

pub use notifier::Wake;
pub use supervisor::{Drain, Probe, Reload, State, Supervisor};
