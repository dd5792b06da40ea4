//! What a destination is owed now, and why. Pure: `plan` makes every decision.
//!
//! An alert is told if it touches a leg (`matching`), the rider wants it (`wanted`), and it is the
//! time (`timing`). `untold` makes first messages and briefings, and `follow_up` all later ones. An
//! alert that was told is followed to its end, even if an edit makes it milder or excluded.
//!
//! A program gets the end of every incident that it was told of, also outside its windows, in a
//! pause or when muted. The exceptions all come from our side: a `drop` rule, an untouched entry
//! that an upgrade or a setting reads as over, or the removal of its subscription, operator or
//! destination.

mod account;
mod days_off;
mod edits;
mod ending;
mod filter;
mod follow_up;
mod headline;
mod held;
pub mod interest;
mod lapse;
mod late;
mod leg;
mod leg_problem;
mod level;
mod matches;
mod matching;
mod message;
mod missing_names;
mod name_checks;
mod news;
mod order;
mod outage;
mod plan;
mod reason;
mod report;
mod resolved;
mod rider;
mod routine;
mod situation;
mod standing;
mod story;
mod subscription;
#[cfg(test)]
mod subscription_tests;
mod taking;
mod thread;
mod time_of_day;
mod timing;
mod touch;
pub mod trains;
mod twins;
mod untold;
mod upcoming;
mod verdict;
mod wanted;
mod way_round;
mod window;
mod written;

pub use account::{Account, HeldAccount, Service};
pub use days_off::{DaysOff, PauseEnd};
pub use edits::predecessors;
pub use filter::{Filter, MissingKind, MissingName, MissingRide};
pub use headline::{Headline, Scope};
pub use late::Late;
pub use leg::Leg;
pub use leg_problem::{LegProblem, Remedy};
pub use level::Level;
pub use message::{Message, Outage, Page, Placement, Plan, Subject, ThreadChange, TripNotice};
pub use news::Change;
pub use plan::plan;
pub use reason::{Finding, Kind, Mismatch, Reason};
pub use resolved::{Known, Resolved};
pub use rider::Rider;
pub use routine::{Occurrence, Routine, Way};
pub use situation::{
    Audience, Destination, LegUpdate, OperatorView, Situation, World, leg_updates,
};
pub use story::{Story, TouchedLeg, touching};
pub use subscription::{DEFAULT_LEAD, MAX_SUBSCRIPTIONS, Spec, Subscription};
pub use taking::Taking;
pub use thread::{Posted, Thread};
pub use trains::{Prospect, ProspectLeg, RideNews};
pub use upcoming::{Travel, WatchedLeg, upcoming};
pub use verdict::{Outlook, Verdict, outlook};
pub use way_round::{Query as WayQuery, RideRound, WayFinder, WayRound};
pub use window::{DAILY, DAY_NAMES, Days, Times, WEEKDAYS, Week, Window};
