//! Whether a rider wants an alert that touches their ride: by its topic, its words and their level.

use super::level::Level;
use super::reason::{Mismatch, Reason};
use super::rider::Rider;
use super::situation::Audience;
use crate::transit::{Alert, Severity, Topic, text};

impl Rider<'_> {
    /// What fails these is not the rider's concern, and is left out of `status` too.
    pub(super) fn passes_filters(&self, alert: &Alert) -> Result<(), Mismatch> {
        let spec = self.spec;
        if !self.asked_for(alert.topic) {
            if alert.topic != Topic::Service && spec.level_or_default() != Level::Everything {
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

    /// Whether an alert that matches is worth a first message.
    pub(super) fn meets_level(&self, alert: &Alert, audience: Audience) -> Result<(), Reason> {
        let spec = self.spec;
        let has_thresholds = spec.min_effect.is_some() || spec.min_severity.is_some();
        if spec.level.is_none() && (audience == Audience::Machine || has_thresholds) {
            return Ok(());
        }
        let level = spec.level_or_default();
        if level.notifies_of(alert.importance) {
            Ok(())
        } else {
            Err(Reason::BelowLevel(level, alert.importance))
        }
    }

    pub(super) fn asked_for(&self, topic: Topic) -> bool {
        self.spec.include.contains(&topic)
            || (topic == Topic::Accessibility && self.spec.accessibility)
    }
}
