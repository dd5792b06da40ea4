//! Notices that most riders do not want, and that go only to those who ask.

use serde::{Deserialize, Serialize};

use super::effect::Effect;
use super::text::{self, WordList};

/// What an alert is about. Subscriptions get only `service` unless they ask for more.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

const ACCESSIBILITY_STEMS: WordList = WordList(
    "elevator escalator wheelchair ascenseur ascensor elevador aufzug aufzüge fahrstuhl
     rolltreppe roltrap",
);
const PARKING_STEMS: WordList = WordList("parking garage parkplatz stationnement");
const BIKE_STEMS: WordList = WordList("bike bicycle fahrrad vélo");

/// "Trains bypass Central because of an escalator fire" is about service.
const SERVICE_STEMS: WordList =
    WordList("delay suspend detour divert bypass skip cancel evacuat verspät retard umleit");
const SERVICE_PHRASES: [&str; 3] = ["no service", "not stopping", "shuttle buses"];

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
        let words: Vec<&str> = header.split(' ').collect();
        let has_stem = |stem: &str| words.iter().any(|word| word.starts_with(stem));
        let has_any = |stems: WordList| stems.iter().any(has_stem);
        let has_phrase = |phrase: &&str| text::has_phrase(header, phrase);
        if SERVICE_PHRASES.iter().any(has_phrase) || has_any(SERVICE_STEMS) {
            Self::Service
        } else if has_any(ACCESSIBILITY_STEMS) {
            Self::Accessibility
        } else if has_any(PARKING_STEMS) {
            Self::Parking
        } else if has_any(BIKE_STEMS) {
            Self::Bikes
        } else {
            Self::Service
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
