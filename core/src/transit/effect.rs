//! What an alert does to service, and how bad the operator says it is.

use serde::{Deserialize, Serialize};

use super::text::{self, WordList};

/// What an alert does to service, from the mildest to the worst.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

    /// Some operators never state an effect, but write "No service" at the start of the header or
    /// after the line's name.
    pub fn or_named_in(self, header: &str) -> Self {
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
}

/// "There will be no subway service" does, and "No service changes" does not.
fn says_no_service(clause: &str) -> bool {
    const FILLERS: WordList = WordList("there is will be subway train bus");
    const NEGATED_STEMS: WordList = WordList("change impact disrupt alert interrupt delay");
    let folded = text::fold(clause);
    let mut words = folded.split(' ').filter(|word| !FILLERS.contains(word));
    words.next() == Some("no")
        && matches!(words.next(), Some("service" | "trains"))
        && !words
            .next()
            .is_some_and(|word| NEGATED_STEMS.has_stem_of(word))
}

/// How bad the operator says it is.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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
