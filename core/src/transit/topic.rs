//! Notices that most riders do not want, and that go only to those who ask.

use serde::{Deserialize, Serialize};

use super::effect::Effect;
use super::signs::{Reading, Sign, Signs};
use super::text;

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

/// Under a header such as "Notice", this many sentences of the description may name the topic.
/// Only the first may, if the feed states an effect on service.
const OPENING_SENTENCES: usize = 3;
const ACCESS: [Sign; 3] = [Sign::Lift, Sign::Escalator, Sign::StepFree];

impl Topic {
    /// Another topic than service needs a word for it, and nothing to say that service is affected.
    pub(super) fn of(effect: Effect, reading: &Reading, description: &str) -> Self {
        if effect == Effect::AccessibilityIssue {
            // Its description gives a way round, which may speak of other trains and of more time.
            let stops_service = reading.header.has_any(&[Sign::Closed, Sign::Delay])
                || reading.has_any(&[Sign::Stopped]);
            return if stops_service {
                Self::Service
            } else {
                Self::Accessibility
            };
        }
        if gives_usual_hours(reading) {
            return Self::Timetable;
        }
        if reading.touches_service() {
            return Self::Service;
        }
        if effect == Effect::AdditionalService {
            return Self::Timetable;
        }
        let named_in_description = || {
            let count = if effect > Effect::Unknown {
                1
            } else {
                OPENING_SENTENCES
            };
            let opening = text::sentences(description).take(count);
            let signs = Signs::of(&Vec::from_iter(opening).join("\n"), None);
            Self::named_in(&signs, effect).filter(|_| !is_a_side_note(&signs, &reading.header))
        };
        let named = Self::named_in(&reading.header, effect).or_else(named_in_description);
        named.unwrap_or_default()
    }

    fn named_in(signs: &Signs, effect: Effect) -> Option<Self> {
        if signs.has_any(&ACCESS) {
            return Some(Self::Accessibility);
        }
        // Feeds give "no service" for a closed car park, but also for a bicycle that stops trains.
        let effect_is_on_service = effect > Effect::Unknown;
        if effect_is_on_service && (effect == Effect::Delays || !signs.has(Sign::Fault)) {
            return None;
        }
        match signs.first_facility {
            Some(Sign::Parking) => Some(Self::Parking),
            Some(Sign::Bikes) => Some(Self::Bikes),
            _ if effect_is_on_service => None,
            _ if signs.has(Sign::ExtraService) && !signs.has(Sign::Fault) => Some(Self::Timetable),
            _ => None,
        }
    }
}

/// Notices of works often add that bikes are not carried, that extra buses run, or that those take
/// no wheelchairs.
fn is_a_side_note(opening: &Signs, header: &Signs) -> bool {
    let names_service = header.has(Sign::ServiceNoun);
    let names_trouble = header.has(Sign::Fault);
    if opening.has_any(&[Sign::Lift, Sign::Escalator]) {
        names_service && (names_trouble || !opening.has(Sign::Fault))
    } else if opening.has(Sign::StepFree) {
        names_service || (names_trouble && opening.has(Sign::ServiceNoun))
    } else {
        true
    }
}

/// Such a notice may say "no service on Sundays", but gives no cause and no dates.
fn gives_usual_hours(reading: &Reading) -> bool {
    let signs_of_an_exception = [
        Sign::Temporary,
        Sign::Cause,
        Sign::Fault,
        Sign::Hazard,
        Sign::Shuttle,
        Sign::Changed,
    ];
    reading.has_any(&[Sign::UsualHours])
        && !reading.has_any(&signs_of_an_exception)
        && !reading.speaks_of_delay()
}
