//! A loaded configuration, and the warnings about it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{Late, Spec};
use linewatch_core::conversation::NotStarted;
use linewatch_core::delivery::Bucket;
use linewatch_core::message;
use linewatch_core::transit::{Directory, text};

use super::catalog::Catalog;
use super::credit::Credit;
use super::destination::{DestinationConfig, Target};
use super::error::{ConfigError, Fault};
use super::mail::Mail;
use super::operator::OperatorConfig;
use super::settings::{Cluster, Database, Server};
use super::slack::Slack;
use super::teams::Teams;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub file: SourceFile,
    pub server: Server,
    pub database: Database,
    pub cluster: Cluster,
    pub slack: Slack,
    pub teams: Option<Teams>,
    pub mail: Option<Mail>,
    pub catalog: Arc<Catalog>,
    pub operators: Vec<Arc<OperatorConfig>>,
    pub destinations: Vec<DestinationConfig>,
    pub subscriptions: Vec<Spec>,
}

/// Where a configuration was read from.
#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    pub path: PathBuf,
    /// Of its text as it is written.
    pub digest: u64,
    /// Each subscription's index in the file, where repeats count too.
    pub subscription_indexes: Vec<usize>,
}

impl Config {
    pub fn operator(&self, id: &str) -> Option<&Arc<OperatorConfig>> {
        self.operators.iter().find(|operator| operator.id == id)
    }

    /// The present id of the operator that an address names. People keep addresses for years, so a
    /// former id counts, and so does another letter case where nothing has the exact one.
    pub fn operator_in_address(&self, typed: &str) -> Option<String> {
        let in_file = |is_same: fn(&str, &str) -> bool| {
            let by_id = self.operators.iter().find(|it| is_same(&it.id, typed));
            let by_former_id = self.operators.iter().find(|it| {
                let former = it.renamed_from.as_deref();
                former.is_some_and(|former| is_same(former, typed))
            });
            by_id.or(by_former_id).map(|it| it.id.clone())
        };
        let in_catalog = |id: &str| self.on_demand(id).map(|_| id.to_owned());
        in_file(str::eq)
            .or_else(|| in_catalog(typed))
            .or_else(|| in_file(str::eq_ignore_ascii_case))
            .or_else(|| in_catalog(&typed.to_lowercase()))
    }

    /// The catalog's operator with exactly this id, if it is to run on demand.
    pub fn on_demand(&self, id: &str) -> Option<Result<Arc<OperatorConfig>, ConfigError>> {
        let listing = self.directory()?.get(id)?;
        let is_wanted = listing.id == id && self.operator(id).is_none();
        is_wanted.then(|| self.catalog.operator(id))?
    }

    /// As `on_demand`, with why it cannot run.
    pub fn runnable(&self, id: &str) -> Result<Arc<OperatorConfig>, NotStarted> {
        let unknown = || NotStarted::Unusable("it is not in the catalog".into());
        let entry = self.on_demand(id).ok_or_else(unknown)?;
        entry.map_err(|error| NotStarted::Unusable(error.to_string()))
    }

    /// `None` unless operators run on demand.
    pub fn directory(&self) -> Option<&Directory> {
        (self.catalog.on_demand).then(|| self.catalog.directory().as_ref())
    }

    /// What the licence of an operator in the file, or else in the catalog, asks to be shown.
    pub fn credit(&self, id: &str) -> Option<Credit> {
        match self.operator(id) {
            Some(operator) => operator.credit.clone(),
            None => self.catalog.credit(id),
        }
    }

    pub fn destination(&self, id: &str) -> Option<&DestinationConfig> {
        self.destinations.iter().find(|each| each.id == id)
    }

    pub fn has_subscription(&self, spec: &Spec) -> bool {
        let mut all = self.subscriptions.iter();
        all.any(|each| each.destination == spec.destination && each.is_same_commute(spec))
    }

    /// `; did you mean "mbta"?` for a mistyped id, or nothing if no operator's id is like it.
    pub fn suggest_operator(&self, typed: &str) -> String {
        let ids = self.operators.iter().map(|each| each.id.as_str());
        text::did_you_mean(typed, ids)
    }

    pub fn suggest_destination(&self, typed: &str) -> String {
        let ids = self.destinations.iter().map(|each| each.id.as_str());
        text::did_you_mean(typed, ids)
    }

    /// Fails if sending to `target` needs credentials that this configuration lacks.
    pub fn check_credentials(&self, target: &Target) -> Result<(), Fault> {
        match target {
            Target::Slack { installation, .. } => {
                let has_token = installation.is_some() || self.slack.bot_token.is_some();
                let problem = "a slack destination needs `bot_token` in the [slack] table";
                Fault::unless(has_token, "kind", problem)
            }
            Target::Teams { .. } => {
                let problem = "a teams destination needs a [teams] table; \
                               \"teams-webhook\" needs only a `url`";
                Fault::unless(self.teams.is_some(), "kind", problem)
            }
            Target::Channel { kind, .. } => kind.check_settings(self),
        }
    }

    /// What is allowed, but will not work as its author hopes.
    pub fn warnings(&self) -> Vec<String> {
        let now = Timestamp::now();
        let mut warnings = self.budget_warnings();
        if self.database.url.is_some() && self.database.data_dir.is_some() {
            warnings.push("[database] has a `url`, so its `data_dir` is not used".into());
        }
        warnings.extend(self.mail.as_ref().and_then(Mail::warning));
        for operator in &self.operators {
            if let Some(key) = &operator.missing_gtfs_key {
                let id = &operator.id;
                warnings.push(format!(
                    "{id} has alerts but no timetable; a key in {key} would bring it"
                ));
            }
        }
        for subscription in &self.subscriptions {
            warnings.extend(self.warning_if_over(subscription, now));
            warnings.extend(warning_if_late_is_idle(subscription));
            warnings.extend(self.warning_if_no_alerts(subscription));
        }
        warnings
    }

    fn budget_warnings(&self) -> Vec<String> {
        let mut users_by_name: BTreeMap<&str, (&Bucket, Vec<&OperatorConfig>)> = BTreeMap::new();
        for operator in &self.operators {
            if let Some(budget) = &operator.budget {
                let entry = users_by_name.entry(&budget.key);
                let (_, users) = entry.or_insert((budget, Vec::new()));
                users.push(operator);
            }
        }
        users_by_name
            .values()
            .filter_map(|(budget, users)| warning_if_overspent(budget, users))
            .collect()
    }

    fn warning_if_no_alerts(&self, spec: &Spec) -> Option<String> {
        let mut silent = Vec::from_iter(spec.operators().map(String::as_str));
        silent.retain(|id| self.operator(id).is_some_and(|it| it.urls.is_empty()));
        silent.dedup();
        silent.first()?;
        let audience = self.destination(&spec.destination)?.target.audience();
        let note = message::without_alerts(&silent, spec, audience)?;
        Some(format!("a subscription of {}: {note}", spec.destination))
    }

    fn warning_if_over(&self, spec: &Spec, now: Timestamp) -> Option<String> {
        let operator_zone = self
            .operator(spec.home_operator())?
            .reading
            .timezone
            .as_ref();
        if !spec.is_over(operator_zone, now) {
            return None;
        }
        let windows: Vec<String> = spec.when.iter().map(ToString::to_string).collect();
        Some(format!(
            "every window of a subscription of {} to {} is in the past: {}",
            spec.destination,
            spec.home_operator(),
            windows.join(", ")
        ))
    }
}

fn warning_if_late_is_idle(spec: &Spec) -> Option<String> {
    let is_set = matches!(spec.late, Some(Late::After(_)));
    (is_set && !spec.has_timed_ride()).then(|| {
        format!(
            "`late` does nothing in a subscription of {} to {}: it needs `from`, `to` and times in `when`",
            spec.destination,
            spec.home_operator()
        )
    })
}

/// Warns if the operators that share `budget` would spend it faster than it refills.
fn warning_if_overspent(budget: &Bucket, users: &[&OperatorConfig]) -> Option<String> {
    // One fetch serves all who share a URL, at the shortest of their intervals.
    let mut fetches = BTreeMap::new();
    for user in users {
        for key in user.alert_keys() {
            let interval = fetches.entry(key).or_insert(user.interval.get());
            *interval = user.interval.get().min(*interval);
        }
    }
    let calls_per_period: f64 = fetches
        .values()
        .map(|interval| budget.period.div_duration_f64(*interval))
        .sum();
    if calls_per_period <= 1.0 {
        return None;
    }
    let ids: Vec<&str> = users.iter().map(|user| user.id.as_str()).collect();
    let seconds = (budget.period.as_secs_f64() * fetches.len() as f64).ceil();
    Some(format!(
        "the budget \"{}\" is too small for the intervals of {}, so polls will come late; \
         interval = \"{seconds}s\" on each would fit",
        budget.key,
        ids.join(", ")
    ))
}
