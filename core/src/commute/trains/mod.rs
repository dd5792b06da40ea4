//! The rider's own train.
//!
//! The owner of an operator runs a `Judge` after each poll of the trip feeds, and stores the
//! `RideNews` that it gives. A destination's plan then decides from that what is owed.
//!
//! `watch` says which rides are judged, `confirm` waits for two polls to agree, and `notice`
//! decides what is told. Other trains are only those of the same routes between the same two stops,
//! and the rider is taken to board the best that was known when it left. A train that the feed
//! lacks runs by the timetable, and is never called on time or cancelled.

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
