//! A limit on calls that every feed on one API key shares.

use std::time::Duration;

use linewatch_core::delivery::Bucket;
use linewatch_core::transit::Length;
use serde::Deserialize;

use super::error::Fault;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BudgetTable {
    name: String,
    calls: i64,
    per: Length,
}

impl BudgetTable {
    pub(super) fn validate(self) -> Result<Bucket, Fault> {
        let name = self.name.trim();
        let is_name = (1..=64).contains(&name.len()) && !self.name.contains(char::is_control);
        let problem = "it must be 1 to 64 characters on one line, such as \"511.org\"";
        Fault::unless(is_name, "name", problem)?;
        Fault::check_at_least_a_second("per", self.per)?;
        let Ok(calls @ 1..) = u32::try_from(self.calls) else {
            let problem = format!("it must be from 1 to {}", u32::MAX);
            return Err(Fault::new("calls", problem));
        };
        // Within one `per`, feeds can spend a full bucket and all that refills it. Together
        // those must not pass `calls`, so the period is just too long for one refill more.
        let burst = (calls / 10).clamp(1, 100);
        let refills = calls - burst;
        let period = self.per.get() / (refills + 1) + Duration::from_millis(1);
        Ok(Bucket {
            key: name.to_owned(),
            burst,
            period,
        })
    }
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
