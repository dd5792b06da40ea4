//! What people read for an effect, a topic, a level and a time zone.

use crate::commute::Level;
use crate::transit::{Effect, Importance, Topic, Zone};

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

impl Level {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Major => "what stops the ride or adds 20 minutes to it",
            Self::Normal => "what changes the ride or its time, but no advice or publicity",
            Self::Everything => "all that touches the ride, on every topic",
        }
    }
}

impl Importance {
    pub fn label(self) -> &'static str {
        match self {
            Self::Advice => "advice or publicity",
            Self::Slight => "a short delay",
            Self::Moderate => "a lesser disruption",
            Self::Unclear => "a disruption of unknown size",
            Self::Major => "a major disruption",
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
