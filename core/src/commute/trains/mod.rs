//! The rider's own train.
//!
//! The owner of an operator runs a `Judge` after each poll of the trip feeds, and stores the
//! `RideNews` that it gives. A destination's plan then decides from that what is owed.

mod cancellations;
mod confirm;
mod incidents;
mod judge;
mod messages;
mod notice;
mod prospect;
mod soon;
mod tracker;
mod watch;

pub use cancellations::boards;
pub use confirm::{RideNews, Trouble};
pub(super) use incidents::{awaited_until, were_told_as_trips};
pub use judge::{Follower, Judge};
pub use notice::{ToldTrip, TripFinding, TripReason, explain};
pub(super) use notice::{for_report, plan};
pub use prospect::{Prospect, ProspectLeg};
pub use soon::prospect_from;
pub use tracker::prospect;
pub use watch::{NotWatched, change_time};
