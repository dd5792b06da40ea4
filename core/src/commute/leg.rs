//! One operator's part of a journey: routes, stops, or a ride from one stop to another.

use serde::{Deserialize, Serialize};

use crate::transit::text::{NOT_PLAIN, has_command};
use crate::transit::{is_default, name_key};

/// A key that makes no sense, and why.
pub type BadKey = (&'static str, &'static str);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Leg {
    pub operator: String,
    #[serde(skip_serializing_if = "is_default")]
    pub routes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub stops: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub from: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub direction: Option<u8>,
}

impl Leg {
    /// All of an operator.
    pub fn on(operator: impl Into<String>) -> Self {
        Self {
            operator: operator.into(),
            ..Self::default()
        }
    }

    pub fn ride(&self) -> Option<(&str, &str)> {
        self.from.as_deref().zip(self.to.as_deref())
    }

    pub fn has_filter(&self) -> bool {
        !self.routes.is_empty() || self.has_stops()
    }

    pub fn has_stops(&self) -> bool {
        !self.stops.is_empty() || self.from.is_some()
    }

    /// The same leg on the way back.
    pub fn reversed(&self) -> Self {
        Self {
            from: self.to.clone(),
            to: self.from.clone(),
            direction: self.direction.map(|direction| direction ^ 1),
            ..self.clone()
        }
    }

    /// Written in one way, whatever the order, letter case and short forms of its names.
    pub(super) fn normalised(&self) -> Self {
        let as_set = |names: &[String]| {
            let mut keys: Vec<String> = names.iter().map(|name| name_key(name)).collect();
            keys.sort();
            keys.dedup();
            keys
        };
        Self {
            routes: as_set(&self.routes),
            stops: as_set(&self.stops),
            from: self.from.as_deref().map(name_key),
            to: self.to.as_deref().map(name_key),
            ..self.clone()
        }
    }

    pub fn check(&self) -> Result<(), BadKey> {
        let has_blank = |names: &[String]| names.iter().any(|name| name.trim().is_empty());
        match (&self.from, &self.to) {
            _ if has_command([&self.operator]) => Err(("operator", NOT_PLAIN)),
            _ if has_command(&self.routes) => Err(("routes", NOT_PLAIN)),
            _ if has_command(&self.stops) => Err(("stops", NOT_PLAIN)),
            _ if has_command(&self.from) => Err(("from", NOT_PLAIN)),
            _ if has_command(&self.to) => Err(("to", NOT_PLAIN)),
            (Some(_), None) => Err(("from", "a ride needs `to` as well as `from`")),
            (None, Some(_)) => Err(("to", "a ride needs `from` as well as `to`")),
            (Some(from), Some(to)) if from == to => {
                Err(("to", "a ride must end at another stop than it starts"))
            }
            _ if self.direction.is_some_and(|id| id > 1) => {
                Err(("direction", "it must be 0 or 1, as in the operator's GTFS"))
            }
            _ if has_blank(&self.routes) => Err(("routes", "a name is blank")),
            _ if has_blank(&self.stops) => Err(("stops", "a name is blank")),
            _ => Ok(()),
        }
    }
}
