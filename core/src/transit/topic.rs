//! Notices that most riders do not want, and that go only to those who ask.

use serde::{Deserialize, Serialize};

use super::{Effect, text};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    #[default]
    Service,
    Accessibility,
    Parking,
    Bikes,
    /// Extra service, and reminders that a line does not run at this hour.
    Timetable,
}

const STEMS: [(Topic, &[&str]); 3] = [
    (
        Topic::Accessibility,
        &[
            "elevator",
            "escalator",
            "wheelchair",
            "ascenseur",
            "ascensor",
            "elevador",
            "aufzug",
            "aufzüge",
            "fahrstuhl",
            "rolltreppe",
            "roltrap",
        ],
    ),
    (
        Topic::Parking,
        &["parking", "garage", "parkplatz", "stationnement"],
    ),
    (Topic::Bikes, &["bike", "bicycle", "fahrrad", "vélo"]),
];

/// "Trains bypass Central because of an escalator fire" is about service.
const SERVICE_STEMS: [&str; 11] = [
    "delay", "suspend", "detour", "divert", "bypass", "skip", "cancel", "evacuat", "verspät",
    "retard", "umleit",
];

impl Topic {
    /// Goes by the effect where the operator set one, else by the header's words.
    pub fn of(effect: Effect, header: &str) -> Self {
        match effect {
            Effect::AccessibilityIssue => Self::Accessibility,
            Effect::AdditionalService => Self::Timetable,
            Effect::Unknown | Effect::Other | Effect::Nothing => {
                Self::named_in(&text::fold(header))
            }
            _ => Self::Service,
        }
    }

    fn named_in(header: &str) -> Self {
        let has_any = |stems: &[&str]| {
            header
                .split(' ')
                .any(|word| stems.iter().any(|stem| word.starts_with(stem)))
        };
        let stops_service = ["no service", "not stopping", "shuttle buses"]
            .iter()
            .any(|p| text::has_phrase(header, p));
        if stops_service || has_any(&SERVICE_STEMS) {
            return Self::Service;
        }
        STEMS
            .iter()
            .find(|(_, stems)| has_any(stems))
            .map_or(Self::Service, |(topic, _)| *topic)
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn header_words_count_only_when_service_is_untouched() {
        assert_eq!(
            Topic::of(Effect::Unknown, "Union: Elevator out of service"),
            Topic::Accessibility
        );
        assert_eq!(
            Topic::of(
                Effect::Unknown,
                "Trains bypass Union after an escalator fire"
            ),
            Topic::Service
        );
        assert_eq!(
            Topic::of(Effect::NoService, "Bike on the tracks"),
            Topic::Service
        );
    }
}
