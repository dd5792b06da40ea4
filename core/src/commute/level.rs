//! How much a subscription is told.

use serde::{Deserialize, Serialize};

use crate::transit::Importance;

/// How much notifies. What a level holds back still shows in `status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// The ride cannot be made as usual, or takes 20 minutes more.
    Major,
    /// Also what changes the ride or its time. Advice and publicity do not notify.
    Normal,
    /// All that matches, on every topic.
    Everything,
}

impl Level {
    /// From the quietest to the loudest.
    pub const ALL: [Self; 3] = [Self::Major, Self::Normal, Self::Everything];

    pub fn name(self) -> &'static str {
        match self {
            Self::Major => "major",
            Self::Normal => "normal",
            Self::Everything => "everything",
        }
    }

    pub fn quieter(self) -> Self {
        match self {
            Self::Major | Self::Normal => Self::Major,
            Self::Everything => Self::Normal,
        }
    }

    pub fn louder(self) -> Self {
        match self {
            Self::Major => Self::Normal,
            Self::Normal | Self::Everything => Self::Everything,
        }
    }

    pub fn notifies_of(self, importance: Importance) -> bool {
        match self {
            Self::Major => importance >= Importance::Unclear,
            Self::Normal => importance > Importance::Advice,
            Self::Everything => true,
        }
    }
}
