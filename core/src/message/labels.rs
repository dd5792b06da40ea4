//! What people read for an effect, a topic and a time zone.

use crate::transit::{Effect, Topic, Zone};

impl Effect {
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

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Self::Service => "service",
            Self::Accessibility => "elevator and escalator",
            Self::Parking => "parking",
            Self::Bikes => "bike",
            Self::Timetable => "timetable",
        }
    }
}

impl Zone {
    /// "Europe/Oslo time", or "UTC". `Display` is stored, so it keeps the name as it is.
    pub fn label(&self) -> String {
        let name = self.to_string();
        if name == "UTC" || name == "Etc/UTC" {
            "UTC".to_owned()
        } else {
            format!("{name} time")
        }
    }
}
