//! All that a turn of the conversation is made from.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;

use super::on_demand::NotStarted;
use super::read::Names;
use super::session::Session;
use crate::commute::{Destination, OperatorView, Situation, Spec, Subscription, World};
use crate::incident::Incident;
use crate::live::LiveByOperator;
use crate::polling::Health;
use crate::transit::{Directory, Zone};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub speaker: &'a Speaker,
    /// The id of the person's own destination, or else the channel's.
    pub destination: &'a str,
    /// Those that were made in this conversation, in the order of the list.
    pub commutes: &'a [Subscription],
    /// Those from the file or the API that post here. They cannot be changed.
    pub managed: &'a [Subscription],
    pub muted: &'a [Arc<Incident>],
    pub session: &'a Session,
    /// The id and the name of each operator in view: the file's, and those of the catalog that the
    /// commutes use or that `Need::Operators` has asked for.
    pub operators: &'a [(String, String)],
    /// `None` unless operators run on demand.
    pub directory: Option<&'a Directory>,
    pub world: &'a World,
    /// By operator.
    pub health: &'a HashMap<String, Health>,
    pub fetched: &'a Fetched,
    pub now: Timestamp,
}

/// What can be followed, and who is asking. It needs nothing that is stored.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub operators: &'a [(String, String)],
    pub directory: Option<&'a Directory>,
    pub speaker: &'a Speaker,
}

#[derive(Clone, Debug, Default)]
pub struct Speaker {
    /// False in a channel or a group chat.
    pub is_personal: bool,
    pub zone: Option<Zone>,
    /// What people type before a command, such as "/commute ".
    pub prefix: &'static str,
    /// The caller leads with questions of its own, as `linewatch init` does, and opens each ride
    /// for the person. Replies then do not greet, point to `help` or `undo`, or quote that opening.
    pub is_guided: bool,
}

/// What few turns need, and is too much to load for all. The caller adds it to `Fetched`, and asks
/// again.
#[derive(Clone, Debug)]
pub enum Need {
    /// These operators of the catalog, started if need be, and in view. Each then is in
    /// `Fetched::started` or `Fetched::not_started`.
    Operators(Vec<String>),
    /// These operators' schedules, and what their trip feeds say now.
    LiveTimes(Vec<String>),
    /// The operators' incidents that have ended since then.
    Ended(Vec<String>, Timestamp),
    /// The operators' incidents with this id, or with these words in a header.
    Search(Vec<String>, String),
    /// For each incident, and each destination that posts in this conversation.
    Cases(Vec<Arc<Incident>>),
    /// A case with no incident for each destination that posts in this conversation.
    TrainCases,
}

#[derive(Default)]
pub struct Fetched {
    pub started: Vec<String>,
    pub not_started: HashMap<String, NotStarted>,
    pub live: Option<LiveByOperator>,
    pub ended: Option<Vec<Arc<Incident>>>,
    pub found: Option<Vec<Arc<Incident>>>,
    pub cases: Option<Vec<Case>>,
    pub train_cases: Option<Vec<Case>>,
}

/// What a plan for one destination would be made from, with one incident in it however old.
pub struct Case {
    pub incident: Option<String>,
    pub destination: Destination,
    pub world: World,
    /// Why nothing can be sent to the destination.
    pub suspended: Option<String>,
}

impl Case {
    pub(super) fn situation(&self, now: Timestamp) -> Situation<'_> {
        Situation {
            destination: &self.destination,
            world: &self.world,
            now,
        }
    }
}

impl<'a> Context<'a> {
    pub(super) fn names(self) -> Names<'a> {
        Names {
            operators: self.operators,
            world: self.world,
            commutes: self.commutes,
        }
    }

    /// Those that can be followed, in the order of the configuration.
    pub(super) fn operator_views(self) -> impl Iterator<Item = &'a OperatorView> {
        let views = self
            .operators
            .iter()
            .filter_map(|(id, _)| self.world.get(id));
        views.map(AsRef::as_ref)
    }

    pub(super) fn offer(self) -> Offer<'a> {
        Offer {
            operators: self.operators,
            directory: self.directory,
            speaker: self.speaker,
        }
    }

    pub(super) fn is_in_view(self, operator: &str) -> bool {
        self.operators.iter().any(|(id, _)| id == operator)
    }

    pub(super) fn all_commutes(self) -> impl Iterator<Item = &'a Subscription> {
        self.commutes.iter().chain(self.managed)
    }

    pub(super) fn zone_of(self, spec: &'a Spec) -> Option<&'a Zone> {
        let home = self.world.get(spec.home_operator());
        home.map_or(spec.timezone.as_ref(), |operator| operator.zone_of(spec))
    }

    /// The date where the commute is.
    pub(super) fn today(self, spec: &Spec) -> Date {
        let zone = self.zone_of(spec).or(self.speaker.zone.as_ref());
        zone.unwrap_or(&Zone::UTC).local(self.now).date()
    }
}
