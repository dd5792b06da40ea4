//! What MTA and MBTA say about an alert beyond the specification.

use linewatch_core::transit::{Effect, Topic};

use crate::feeds::normal::Draft;

/// Words in MTA's alert types. The first that is found counts.
const MERCURY_EFFECTS: [(&[&str], Effect); 8] = [
    (&["extra service"], Effect::AdditionalService),
    (
        &[
            "suspended",
            "no scheduled service",
            "no midday service",
            "no overnight service",
            "no weekend service",
        ],
        Effect::NoService,
    ),
    (&["delay", "slow speeds"], Effect::Delays),
    (&["reroute", "detour"], Effect::Detour),
    (&["reduced service", "cancellation"], Effect::ReducedService),
    (
        &[
            "skipped",
            "bypass",
            "express to local",
            "local to express",
            "substitute",
            "change",
        ],
        Effect::ModifiedService,
    ),
    (&["schedule"], Effect::ModifiedService),
    (&["notice", "transfer"], Effect::Other),
];

/// Words in MBTA's `effect_detail`. The first that is found counts.
const MBTA_DETAILS: [(&[&str], Effect, Option<Topic>); 10] = [
    (
        &["elevator", "escalator", "access_issue"],
        Effect::AccessibilityIssue,
        Some(Topic::Accessibility),
    ),
    (&["parking"], Effect::Other, Some(Topic::Parking)),
    (&["bike"], Effect::Other, Some(Topic::Bikes)),
    (
        &["extra_service"],
        Effect::AdditionalService,
        Some(Topic::Timetable),
    ),
    (&["delay"], Effect::Delays, None),
    (
        &[
            "suspension",
            "cancellation",
            "no_service",
            "station_closure",
            "stop_closure",
            "dock_closure",
        ],
        Effect::NoService,
        None,
    ),
    (&["detour", "snow_route"], Effect::Detour, None),
    (&["stop_move"], Effect::StopMoved, None),
    (&["shuttle"], Effect::ModifiedService, None),
    (
        &["service_change", "schedule_change", "track_change"],
        Effect::ModifiedService,
        None,
    ),
];

/// Applies the alert type of MTA's Mercury extension. The draft must have its id.
pub fn apply_mercury(draft: &mut Draft, alert_type: &str) {
    let kind = alert_type.to_lowercase();
    let effect = MERCURY_EFFECTS
        .iter()
        .find(|(words, _)| has_any(&kind, words));
    fill_effect(draft, effect.map_or(Effect::Unknown, |(_, effect)| *effect));
    if has_any(&kind, &["no scheduled service", "extra service"]) {
        draft.topic = Some(Topic::Timetable);
    }
    // Types such as "Reduced Service" are used for both, and then only the id tells.
    let id = draft.id.as_deref().unwrap_or_default();
    let is_planned = kind.starts_with("planned") || id.contains("planned_work");
    draft.estimated_end = !is_planned && draft.topic.is_none();
}

/// Other operators write free text in `effect_detail`, so only names in MBTA's style count.
pub fn apply_effect_detail(draft: &mut Draft, detail: &str) {
    if !detail.chars().all(|c| c.is_ascii_uppercase() || c == '_') {
        return;
    }
    let detail = detail.to_lowercase();
    if let Some((_, effect, topic)) = MBTA_DETAILS
        .iter()
        .find(|(words, ..)| has_any(&detail, words))
    {
        fill_effect(draft, *effect);
        draft.topic = *topic;
    }
}

fn fill_effect(draft: &mut Draft, effect: Effect) {
    if !draft.effect.is_stated() && effect != Effect::Unknown {
        draft.effect = effect;
    }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unplanned_mercury_alerts_have_an_estimated_end() {
        for (id, kind, expected) in [
            ("lmm:alert:1", "Delays", (Effect::Delays, None, true)),
            (
                "lmm:planned_work:1",
                "Reduced Service",
                (Effect::ReducedService, None, false),
            ),
            (
                "1",
                "Planned - Part Suspended",
                (Effect::NoService, None, false),
            ),
            (
                "1",
                "No Scheduled Service",
                (Effect::NoService, Some(Topic::Timetable), false),
            ),
        ] {
            let mut draft = Draft {
                id: Some(id.to_owned()),
                ..Draft::default()
            };
            apply_mercury(&mut draft, kind);
            assert_eq!(
                (draft.effect, draft.topic, draft.estimated_end),
                expected,
                "{kind}"
            );
        }
    }

    #[test]
    fn an_effect_detail_sets_the_topic_but_leaves_a_stated_effect() {
        let mut draft = Draft {
            effect: Effect::NoService,
            ..Draft::default()
        };
        apply_effect_detail(&mut draft, "Trains skip the parking garage stop");
        assert_eq!(draft.topic, None);
        apply_effect_detail(&mut draft, "PARKING_CLOSURE");
        assert_eq!(
            (draft.effect, draft.topic),
            (Effect::NoService, Some(Topic::Parking))
        );
    }
}
