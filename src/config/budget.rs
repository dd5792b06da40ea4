//! A limit on calls that every feed on one API key shares.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use linewatch_core::transit::Length;
use serde::Deserialize;

use super::OperatorConfig;
use super::error::Fault;

/// A token bucket.
#[derive(Clone, Debug, PartialEq)]
pub struct Budget {
    /// Holds no secret.
    pub key: String,
    pub burst: u32,
    /// One call comes back in this time.
    pub period: Duration,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BudgetTable {
    name: String,
    calls: i64,
    per: Length,
}

impl BudgetTable {
    pub(super) fn validate(self) -> Result<Budget, Fault> {
        let is_name =
            (1..=64).contains(&self.name.trim().len()) && !self.name.contains(char::is_control);
        Fault::unless(
            is_name,
            "name",
            "it must be 1 to 64 characters on one line, such as \"511.org\"",
        )?;
        Fault::unless(
            self.per >= Length::seconds(1),
            "per",
            "it must be 1s or more",
        )?;
        let calls = u32::try_from(self.calls).ok().filter(|calls| *calls > 0);
        let calls = calls
            .ok_or_else(|| Fault::new("calls", format!("it must be from 1 to {}", u32::MAX)))?;
        // A full bucket and what comes back during `per` can all be spent in one `per`, so they share `calls`.
        // The period is just too long for one more call to come back.
        let burst = (calls / 10).clamp(1, 100);
        let period = self.per.get() / (calls - burst + 1) + Duration::from_millis(1);
        Ok(Budget {
            key: self.name.trim().to_owned(),
            burst,
            period,
        })
    }
}

pub(super) fn check_agreement(operators: &[Arc<OperatorConfig>]) -> Result<(), Fault> {
    let mut first_users = BTreeMap::new();
    for (index, operator) in operators.iter().enumerate() {
        let Some(budget) = &operator.budget else {
            continue;
        };
        let (first, agreed) = *first_users
            .entry(&budget.key)
            .or_insert((&operator.id, budget));
        let problem = format!(
            "{first} has the budget \"{}\" too; give both the same `calls` and `per`",
            budget.key
        );
        Fault::unless(agreed == budget, "budget", problem)
            .map_err(|fault| fault.in_entry("operators", index))?;
    }
    Ok(())
}

/// One warning for each budget that its feeds would spend faster than it refills.
pub(super) fn warnings(operators: &[Arc<OperatorConfig>]) -> Vec<String> {
    let mut shared: BTreeMap<&str, (Duration, Vec<&OperatorConfig>)> = BTreeMap::new();
    for operator in operators {
        if let Some(budget) = &operator.budget {
            shared
                .entry(&budget.key)
                .or_insert((budget.period, Vec::new()))
                .1
                .push(operator);
        }
    }
    let warning = |(name, (period, users)): (&str, (Duration, Vec<&OperatorConfig>))| {
        let load: f64 = users
            .iter()
            .map(|user| period.div_duration_f64(user.interval.get()))
            .sum();
        let ids: Vec<&str> = users.iter().map(|user| user.id.as_str()).collect();
        let fitting = (period.as_secs_f64() * users.len() as f64).ceil();
        (load > 1.0).then(|| {
            format!(
                "the budget \"{name}\" is too small for the intervals of {}, so polls will come late; \
                 interval = \"{fitting}s\" on each would fit",
                ids.join(", ")
            )
        })
    };
    shared.into_iter().filter_map(warning).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_bucket_and_its_refill_stay_within_the_calls_allowed() {
        for calls in (1..200).chain([50_000, i64::from(u32::MAX)]) {
            for per in [1, 7, 60, 3600, 86_400].map(Length::seconds) {
                let budget = BudgetTable {
                    name: "key".into(),
                    calls,
                    per,
                }
                .validate()
                .unwrap();
                let refill = per.get().as_millis() / budget.period.as_millis();
                assert!(
                    budget.burst >= 1 && u128::from(budget.burst) + refill <= calls as u128,
                    "{calls} in {per}"
                );
            }
        }
    }
}
