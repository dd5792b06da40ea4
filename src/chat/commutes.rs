//! A caller's subscriptions as they stand now, for commands and for the Home tab.

use std::cmp::Reverse;

use jiff::Timestamp;
use linewatch_core::commute::{self, Filter, Spec, Story, Subscription};
use linewatch_core::message;
use linewatch_core::transit::{Zone, text};

use super::Caller;
use crate::app::App;
use crate::store::{Condition, StoreError};

pub(super) const LISTED_INCIDENTS: usize = 5;

/// One of the caller's subscriptions, as it stands now.
#[derive(Clone, Debug)]
pub struct Commute {
    /// `Command::Unsubscribe` takes it.
    pub id: String,
    pub operator: String,
    pub description: String,
    pub zone: Zone,
    /// What is wrong on it now, and then whether the feed can be believed.
    pub status: Vec<String>,
}

impl App {
    pub async fn commutes(&self, caller: &Caller) -> Result<Vec<Commute>, StoreError> {
        self.assess(&self.db.subscriptions_of(&caller.place.id).await?)
            .await
    }

    /// Those of the file's and the API's destinations that post in the caller's place. Chat cannot change them.
    pub(super) async fn fixed_subscriptions(
        &self,
        caller: &Caller,
    ) -> Result<Vec<Subscription>, StoreError> {
        let mut subscriptions = Vec::new();
        for destination in self.db.destinations_at(&caller.place).await? {
            if destination != caller.place.id {
                subscriptions.extend(self.db.subscriptions_of(&destination).await?);
            }
        }
        Ok(subscriptions)
    }

    pub(super) async fn assess(
        &self,
        subscriptions: &[Subscription],
    ) -> Result<Vec<Commute>, StoreError> {
        let operators: Vec<String> = subscriptions
            .iter()
            .map(|each| each.spec.operator.clone())
            .collect();
        let health = self.db.health_of(operators.clone()).await?;
        let hidden = self.db.hidden_incidents().await?;
        let (world, now) = (self.load_world(operators).await?, Timestamp::now());
        let commutes = subscriptions.iter().map(|subscription| {
            let (spec, id) = (&subscription.spec, subscription.id.clone());
            let Some((operator, health)) =
                world.get(&spec.operator).zip(health.get(&spec.operator))
            else {
                return unwatched(subscription);
            };
            let is_healthy = health.condition(now) == Condition::Healthy;
            let problems = Filter::new(spec, &operator.network).problems;
            let awaits_names = operator.awaits_network && spec.has_filter();
            // A name that does not resolve matches nothing, which is no proof of good service.
            let is_sure = is_healthy && problems.is_empty() && !awaits_names;
            let mut stories = commute::status(subscription, operator, now);
            stories.retain(|story| !hidden.contains(&story.incident));
            let mut status = status_lines(&stories, is_sure, now);
            status.extend(problems.into_iter().map(|(_, why)| format!("⚠️ {why}")));
            status.extend(awaits_names.then(|| "⏳ Names are still being loaded.".into()));
            status.push(format!(
                "{}The feed {}.",
                if is_healthy { "" } else { "⚠️ " },
                health.describe(now)
            ));
            let zone = spec
                .timezone
                .clone()
                .unwrap_or_else(|| operator.zone.clone());
            let paused_until = spec
                .paused_until
                .filter(|day| *day > zone.local(now).date());
            let spec = &Spec {
                paused_until,
                ..spec.clone()
            };
            Commute {
                id,
                operator: spec.operator.clone(),
                description: message::describe(spec, Some(operator)),
                zone,
                status,
            }
        });
        Ok(commutes.collect())
    }
}

/// Its operator has left the configuration. It still takes a place, so it must be seen and be removable.
fn unwatched(subscription: &Subscription) -> Commute {
    let spec = &subscription.spec;
    Commute {
        id: subscription.id.clone(),
        operator: spec.operator.clone(),
        description: message::describe(spec, None),
        zone: spec.timezone.clone().unwrap_or_default(),
        status: vec!["⚠️ I no longer watch this operator, so no alerts will come.".into()],
    }
}

fn status_lines(stories: &[Story], is_sure: bool, now: Timestamp) -> Vec<String> {
    let (mut current, planned): (Vec<&Story>, Vec<&Story>) = stories
        .iter()
        .partition(|story| story.impact.is_some_and(|p| p.has_started(now)));
    current.sort_by_key(|story| Reverse(story.shown_effect()));
    let until = |story: &Story| {
        message::when::of_story(story, now)
            .map(|when| format!(" ({when})"))
            .unwrap_or_default()
    };
    let line = |story: &Story| format!("{}{}", text::shorten(&story.header, 160), until(story));
    let mut lines: Vec<String> = current
        .iter()
        .take(LISTED_INCIDENTS)
        .map(|story| format!("• {}: {}", story.shown_effect().label(), line(story)))
        .collect();
    match current.len() {
        0 if is_sure => lines.push("No disruption is reported.".into()),
        0 => lines.push("I know of no disruption, but I cannot be sure.".into()),
        count if count > LISTED_INCIDENTS => {
            lines.push(format!("…and {} more.", count - LISTED_INCIDENTS))
        }
        _ => {}
    }
    lines.extend(planned.first().map(|next| {
        format!(
            "Next of {}: {}",
            text::count(planned.len(), "planned change"),
            line(next)
        )
    }));
    lines
}
