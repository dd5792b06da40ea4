//! How often one operator has lately used each word. It tells a station's name from boilerplate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::terms::Term;

const MOST_ALERTS: u32 = 1000;
const MOST_TERMS: usize = 4096;

/// A bounded tally that holds no text. If it is lost, it is rebuilt from the known alerts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Vocabulary {
    alerts: u32,
    /// By the term's digest, how many of those alerts had it.
    uses: BTreeMap<u32, u32>,
}

impl Vocabulary {
    pub(super) fn is_empty(&self) -> bool {
        self.alerts == 0
    }

    pub(super) fn learn(&mut self, terms: &[Term]) {
        self.alerts += 1;
        for term in terms {
            *self.uses.entry(term.digest).or_default() += 1;
        }
    }

    /// Halves every count until the tally fits, so that older alerts weigh less.
    pub(super) fn trimmed(mut self) -> Self {
        while self.alerts > MOST_ALERTS || self.uses.len() > MOST_TERMS {
            self.alerts /= 2;
            self.uses.retain(|_, uses| {
                *uses /= 2;
                *uses > 0
            });
        }
        self
    }

    /// 1 for a term that one alert had, and near 0 for one that all have.
    pub(super) fn rarity(&self, term: Term) -> f32 {
        let alerts = self.alerts as f32 + 1.0;
        let uses = self.uses.get(&term.digest).map_or(1.0, |uses| *uses as f32);
        (alerts / (uses - 0.5)).ln() / (2.0 * alerts).ln()
    }
}
