//! What kind of trouble an alert reports, whichever words it uses.

use super::alert::Alert;
use super::effect::Effect;
use super::signs::{Reading, Sign};

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    Changed,
    Delayed,
    Stopped,
}

impl Trouble {
    /// The worst that its effect or its words say about service.
    pub fn of(alert: &Alert) -> Option<Self> {
        let description = alert.description.as_deref().unwrap_or_default();
        let reading = Reading::of(&alert.header, description);
        let stated = match alert.effect {
            Effect::NoService | Effect::Detour => Some(Self::Stopped),
            Effect::Delays => Some(Self::Delayed),
            Effect::ReducedService | Effect::StopMoved => Some(Self::Changed),
            _ => None,
        };
        let written = if reading.has_any(&[Sign::Stopped, Sign::Closed, Sign::Shuttle]) {
            Some(Self::Stopped)
        } else if reading.speaks_of_delay() {
            Some(Self::Delayed)
        } else {
            reading.has_any(&[Sign::Changed]).then_some(Self::Changed)
        };
        stated.max(written)
    }
}
