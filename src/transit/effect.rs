//! What an alert does to service, and how bad the operator says it is.

use serde::{Deserialize, Serialize};

/// Ordered from the mildest to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    #[serde(rename = "no-effect")]
    Nothing,
    AdditionalService,
    AccessibilityIssue,
    #[serde(rename = "other-effect", alias = "other")]
    Other,
    #[default]
    #[serde(alias = "unknown-effect")]
    Unknown,
    StopMoved,
    ModifiedService,
    Detour,
    ReducedService,
    #[serde(rename = "significant-delays", alias = "delays")]
    Delays,
    NoService,
}

impl Effect {
    /// Whether the operator said what the effect is.
    pub fn is_stated(self) -> bool {
        !matches!(self, Self::Unknown | Self::Other)
    }

    pub fn cuts_service(self) -> bool {
        matches!(self, Self::NoService | Self::ReducedService)
    }

    /// Whether a rider would expect it to be there still the next day.
    pub fn is_lasting(self) -> bool {
        self.is_stated() && self != Self::Delays
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Nothing | Self::Other | Self::Unknown => "Service alert",
            Self::AdditionalService => "Extra service",
            Self::AccessibilityIssue => "Accessibility",
            Self::StopMoved => "Stop moved",
            Self::ModifiedService => "Service change",
            Self::Detour => "Detour",
            Self::ReducedService => "Reduced service",
            Self::Delays => "Delays",
            Self::NoService => "No service",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    #[default]
    Unknown,
    Info,
    Warning,
    Severe,
}
