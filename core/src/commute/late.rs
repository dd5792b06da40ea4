//! How much time a rider must stand to lose on their own train before they are told.

use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::level::Level;
use super::situation::Audience;
use super::subscription::Spec;
use crate::transit::Length;

const LEAST: Length = Length::seconds(60);
const MOST: Length = Length::seconds(3 * 60 * 60);
pub(super) const USUAL: SignedDuration = SignedDuration::from_mins(10);
pub(super) const AT_LEVEL_MAJOR: SignedDuration = SignedDuration::from_mins(20);

/// Written as "10m" or "off".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "WrittenLate", into = "String")]
pub enum Late {
    Off,
    After(Length),
}

impl Late {
    /// Fails outside 1 minute to 3 hours.
    pub fn after(length: Length) -> Result<Self, String> {
        if (LEAST..=MOST).contains(&length) {
            Ok(Self::After(length))
        } else {
            Err(format!(
                "\"{length}\" is out of range; it must be from {LEAST} to {MOST}, or \"off\""
            ))
        }
    }
}

impl FromStr for Late {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        if written.trim().eq_ignore_ascii_case("off") {
            return Ok(Self::Off);
        }
        let unreadable =
            |_| format!("\"{written}\" is neither a length of time such as \"10m\" nor \"off\"");
        Self::after(written.parse().map_err(unreadable)?)
    }
}

impl fmt::Display for Late {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::After(length) => length.fmt(f),
        }
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a length of time such as \"10m\", or \"off\""
)]
enum WrittenLate {
    Text(String),
    Number(f64),
}

impl TryFrom<WrittenLate> for Late {
    type Error = String;

    fn try_from(written: WrittenLate) -> Result<Self, String> {
        match written {
            WrittenLate::Text(text) => text.parse(),
            WrittenLate::Number(number) => {
                Err(format!("{number} has no unit; write \"{number}m\""))
            }
        }
    }
}

impl From<Late> for String {
    fn from(late: Late) -> Self {
        late.to_string()
    }
}

impl Spec {
    /// The least time lost that is told. `None` if none is.
    pub fn late_for(&self, audience: Audience) -> Option<SignedDuration> {
        match self.late {
            Some(Late::Off) => None,
            Some(Late::After(length)) => Some(length.signed()),
            None if audience == Audience::Machine => None,
            None if self.level == Some(Level::Major) => Some(AT_LEVEL_MAJOR),
            None => Some(USUAL),
        }
    }
}
