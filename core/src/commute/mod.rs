//! What a destination is owed now, and why. Pure: `plan` makes every decision.

mod ending;
mod filter;
mod follow_up;
mod headline;
pub mod interest;
mod lapse;
mod level;
mod matches;
mod matching;
mod message;
mod missing_names;
mod news;
mod outage;
mod plan;
mod reason;
mod resolved;
mod rider;
mod situation;
mod standing;
mod story;
mod subscription;
mod thread;
mod timing;
mod touch;
mod twins;
mod untold;
mod wanted;
mod window;

pub use filter::{Filter, MissingKind, MissingName, name_problems};
pub use headline::{Headline, Scope};
pub use level::Level;
pub use message::{Message, Outage, Page, Placement, Plan, Subject, ThreadChange};
pub use news::Change;
pub use plan::plan;
pub use reason::{Finding, Kind, Mismatch, Reason};
pub use resolved::{Known, Resolved};
pub use rider::end_of_pause;
pub use situation::{
    Audience, Destination, LegUpdate, OperatorView, Situation, World, leg_updates,
};
pub use story::{Story, status};
pub use subscription::{Spec, Subscription};
pub use thread::{Posted, Thread};
pub use window::Window;
