//! Whether a rider wants an alert that touches their ride: by its topic, its weight and its words.

use super::reason::Mismatch;
use super::rider::Rider;
use crate::transit::{Alert, Severity, Topic, text};

impl Rider<'_> {
    pub(super) fn passes_filters(&self, alert: &Alert) -> Result<(), Mismatch> {
        let spec = self.spec;
        let asked_for_topic = spec.include.contains(&alert.topic)
            || (alert.topic == Topic::Accessibility && spec.accessibility);
        if !asked_for_topic {
            if alert.topic != Topic::Service && spec.has_filter() {
                return Err(Mismatch::Topic(alert.topic));
            }
            // A threshold applies only where the operator has stated a value.
            let is_mild = spec.min_effect.is_some_and(|least| alert.effect < least);
            if is_mild && alert.effect.is_stated() {
                return Err(Mismatch::MildEffect(alert.effect));
            }
            let is_low = spec
                .min_severity
                .is_some_and(|least| alert.severity < least);
            if is_low && alert.severity != Severity::Unknown {
                return Err(Mismatch::LowSeverity);
            }
        }
        if spec.exclude.is_empty() {
            return Ok(());
        }
        let words = text::fold(&alert.full_text());
        for phrase in &spec.exclude {
            if text::has_phrase(&words, &text::fold(phrase)) {
                return Err(Mismatch::Excluded(phrase.clone()));
            }
        }
        Ok(())
    }
}
