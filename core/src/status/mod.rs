//! How lines and rides stand, for readers who have no subscription.

mod diagram;
mod lines;
mod ride;
mod works;

pub use diagram::{Diagram, DiagramStop, Mark};
pub use lines::{Line, lines};
pub use ride::{HISTORY, Known, Past, RideStatus, ride};
pub use works::Work;
