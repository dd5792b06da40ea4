//! How lines and rides stand, for readers who have no subscription.

mod cancellations;
mod diagram;
mod history;
mod lines;
mod ride;
mod works;

pub use cancellations::Cancellations;
pub use diagram::{Diagram, DiagramStop, Mark};
pub use history::{HISTORY, Past};
pub use lines::{Line, lines};
pub use ride::{Known, RideStatus, ride};
pub use works::Work;
