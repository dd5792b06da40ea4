//! What an alert does to service, and how bad the operator says it is.

use serde::{Deserialize, Serialize};

use super::text;

/// Ordered from the mildest to the worst.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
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

    /// Some operators never state an effect, and open the header, or what follows the line's name, with "No service".
    pub fn or_named_in(self, header: &str) -> Self {
        let says_no_service = |clause: &str| {
            let folded = text::fold(clause);
            let is_filler = |word: &&str| {
                ["there", "is", "will", "be", "subway", "train", "bus"].contains(word)
            };
            let words: Vec<&str> = folded
                .split(' ')
                .filter(|word| !is_filler(word))
                .take(3)
                .collect();
            let is_about_trouble = |word: &&str| {
                ["change", "impact", "disrupt", "alert", "interrupt", "delay"]
                    .iter()
                    .any(|stem| word.starts_with(stem))
            };
            matches!(words[..], ["no", "service" | "trains", ..])
                && !words.iter().any(is_about_trouble)
        };
        if !self.is_stated() && header.splitn(2, ": ").any(says_no_service) {
            Self::NoService
        } else {
            self
        }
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

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    #[default]
    Unknown,
    Info,
    Warning,
    Severe,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_names_the_effect_only_where_none_is_stated() {
        for header in [
            "No service at Mill",
            "Line 9: There will be no subway service on Sunday.",
        ] {
            assert_eq!(
                Effect::Unknown.or_named_in(header),
                Effect::NoService,
                "{header}"
            );
            assert_eq!(Effect::Detour.or_named_in(header), Effect::Detour);
        }
        for header in [
            "No service changes this weekend",
            "No Scheduled Service",
            "Phones have no service at Mill",
        ] {
            assert_eq!(
                Effect::Unknown.or_named_in(header),
                Effect::Unknown,
                "{header}"
            );
        }
    }
}
