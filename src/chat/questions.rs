//! The commands that only read, and what the forms and the Home tab are filled from.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::handlers::Answer;
use super::{Caller, Chat, Reply};
use crate::commute::{self, Filter, OperatorView, Situation, Spec, Story, Subscription};
use crate::incident::Incident;
use crate::message;
use crate::store::{Condition, MAX_SUBSCRIPTIONS, StoreError};
use crate::transit::{Zone, text};

const LISTED_INCIDENTS: usize = 5;
const LISTED_OPERATORS: usize = 40;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Route,
    Stop,
}

impl Chat {
    pub async fn commutes(&self, caller: &Caller) -> Result<Vec<Commute>, StoreError> {
        self.assess(&self.db.subscriptions_of(&caller.place.id).await?).await
    }

    /// Those of the file's and the API's destinations that post in the caller's place. Chat cannot change them.
    pub(super) async fn fixed_subscriptions(&self, caller: &Caller) -> Result<Vec<Subscription>, StoreError> {
        let mut subscriptions = Vec::new();
        for destination in self.db.destinations_at(&caller.place).await? {
            if destination != caller.place.id {
                subscriptions.extend(self.db.subscriptions_of(&destination).await?);
            }
        }
        Ok(subscriptions)
    }

    async fn assess(&self, subscriptions: &[Subscription]) -> Result<Vec<Commute>, StoreError> {
        let operators: Vec<String> = subscriptions.iter().map(|each| each.spec.operator.clone()).collect();
        let health = self.db.health_of(operators.clone()).await?;
        let hidden = self.db.hidden_incidents().await?;
        let (world, now) = (self.db.load_world(operators, false, &self.world).await?, Timestamp::now());
        let commutes = subscriptions.iter().map(|subscription| {
            let (spec, id) = (&subscription.spec, subscription.id.clone());
            let Some((operator, health)) = world.get(&spec.operator).zip(health.get(&spec.operator)) else {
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
            status.push(format!("{}The feed {}.", if is_healthy { "" } else { "⚠️ " }, health.describe(now)));
            let zone = spec.timezone.clone().unwrap_or_else(|| operator.zone.clone());
            let paused_until = spec.paused_until.filter(|day| *day > zone.local(now).date());
            let spec = &Spec { paused_until, ..spec.clone() };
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

    /// For type-ahead: up to `limit` pairs of a value that a `Wish` takes and a label, the best first.
    pub async fn suggest(
        &self,
        operator: &str,
        kind: NameKind,
        typed: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let Some(operator) = self.operator(operator).await? else { return Ok(Vec::new()) };
        let network = &*operator.network;
        let label = |id: &String, long_name: &str| match network.route_name(id) {
            name if name == long_name || long_name.is_empty() => name.to_owned(),
            name => format!("{name} {long_name}"),
        };
        let all: BTreeMap<String, String> = match kind {
            NameKind::Route => {
                network.routes.iter().map(|(id, route)| (id.clone(), label(id, &route.long_name))).collect()
            }
            NameKind::Stop => network
                .stops
                .keys()
                .map(|id| (network.stop_name(id).to_owned(), network.stop_name(id).to_owned()))
                .collect(),
        };
        let wanted = text::fold(typed);
        let mut found: Vec<_> =
            all.iter().filter_map(|entry| Some((text::fold(entry.1).find(&wanted)?, entry))).collect();
        if found.is_empty() {
            let near = text::nearest(typed, all.values().map(String::as_str));
            found =
                all.iter().filter_map(|entry| Some((near.iter().position(|name| name == entry.1)?, entry))).collect();
        }
        found.sort_by_key(|(rank, (_, label))| (*rank, label.len()));
        Ok(found.into_iter().take(limit).map(|(_, (value, label))| (value.clone(), label.clone())).collect())
    }

    pub(super) async fn operator(&self, id: &str) -> Result<Option<Arc<OperatorView>>, StoreError> {
        Ok(self.db.load_world(vec![id.replace('\0', "")], false, &self.world).await?.remove(id))
    }

    pub(super) async fn list(&self, caller: &Caller) -> Answer {
        let commutes = self.commutes(caller).await?;
        let mut lines: Vec<String> =
            (1..).zip(&commutes).map(|(number, each)| format!("{number}. {}", each.description)).collect();
        let fixed = self.assess(&self.fixed_subscriptions(caller).await?).await?;
        if !fixed.is_empty() {
            lines.push("Set up by whoever runs linewatch, and only they can change these:".into());
            lines.extend(fixed.iter().map(|each| format!("• {}", each.description)));
        }
        Ok(if lines.is_empty() { self.nothing_yet(caller) } else { lines.join("\n").into() })
    }

    pub(super) async fn status(&self, caller: &Caller) -> Answer {
        let mut commutes = self.commutes(caller).await?;
        commutes.extend(self.assess(&self.fixed_subscriptions(caller).await?).await?);
        let parts: Vec<String> =
            commutes.iter().map(|each| format!("{}\n{}", each.description, each.status.join("\n"))).collect();
        Ok(if parts.is_empty() { self.nothing_yet(caller) } else { parts.join("\n\n").into() })
    }

    pub(super) async fn why(&self, caller: &Caller, which: &str) -> Answer {
        let (destinations, incidents) = self.find_incidents(caller, which).await?;
        let mut parts = Vec::new();
        for incident in incidents.iter().take(3) {
            let mut lines = vec![message::choices(std::slice::from_ref(incident)).trim_end().to_owned()];
            for id in &destinations {
                let Some(case) = self.db.load_case(id, Some(incident), &self.world).await? else { continue };
                lines.extend(message::why(
                    Situation { destination: &case.destination, world: &case.world, now: Timestamp::now() },
                    incident,
                    case.suspended.map(|cause| format!("I cannot post here: {cause}")),
                ));
            }
            parts.push(lines.join("\n"));
        }
        Ok(match parts.is_empty() {
            true if destinations.is_empty() => self.nothing_yet(caller),
            true => "I know of no such alert on your operators.".to_owned().into(),
            false => parts.join("\n\n").into(),
        })
    }

    /// The destinations that post in the caller's place, and the incidents of their operators that `which` fits.
    pub(super) async fn find_incidents(
        &self,
        caller: &Caller,
        which: &str,
    ) -> Result<(Vec<String>, Vec<Arc<Incident>>), StoreError> {
        let (destinations, mut operators) = (self.db.destinations_at(&caller.place).await?, Vec::new());
        for destination in &destinations {
            operators.extend(self.db.subscriptions_of(destination).await?.into_iter().map(|each| each.spec.operator));
        }
        if !which.trim().is_empty() {
            return Ok((destinations, self.db.find_incidents(which, Some(operators)).await?));
        }
        let world = self.db.load_world(operators, false, &self.world).await?;
        let mut latest: Vec<_> = world.values().flat_map(|operator| operator.incidents.values().cloned()).collect();
        let hidden = self.db.hidden_incidents().await?;
        latest.retain(|incident| !hidden.contains(&incident.id));
        latest.sort_by_key(|incident| Reverse(incident.changed_at));
        latest.truncate(LISTED_INCIDENTS);
        Ok((destinations, latest))
    }

    pub(super) fn operators(&self, word: &str) -> Reply {
        let (config, wanted) = (self.config(), text::fold(word));
        let all = config.operators.iter().map(|each| format!("{} — {}", each.id, each.name));
        let mut lines: Vec<String> = all.filter(|line| text::fold(line).contains(&wanted)).collect();
        match lines.len() {
            0 => lines
                .push(format!("I watch no operator with \"{word}\" in its name. Whoever runs linewatch can add one.")),
            count if count > LISTED_OPERATORS => {
                lines.truncate(LISTED_OPERATORS);
                lines.push(format!("…and {} more. Add a word to narrow it down.", count - LISTED_OPERATORS));
            }
            _ => {}
        }
        lines.join("\n").into()
    }

    pub(super) fn help(&self, caller: &Caller) -> Reply {
        let commands = [
            "list — the subscriptions here",
            "status — what is wrong on them now",
            "unsubscribe 2 — by its number in the list, or all",
            "pause until monday — and resume",
            "why — why you were or were not told; add words from the alert",
            "mute — and words from an alert, to hear no more of it",
            "operators — those that I watch",
        ];
        let commands = commands.map(|line| format!("{}{line}", caller.prefix)).join("\n");
        let whose = format!(
            "In a direct message a subscription is yours; in a channel it is the channel's. Each can have {MAX_SUBSCRIPTIONS}."
        );
        let text = format!(
            "I tell you about the disruptions that touch your ride.\n\n{}\n\n{commands}\n\n{whose}",
            self.examples(caller)
        );
        Reply { offers_form: true, ..text.into() }
    }

    pub(super) fn examples(&self, caller: &Caller) -> String {
        let (config, prefix) = (self.config(), caller.prefix);
        let operator = config.operators.first().map_or("OPERATOR", |operator| &operator.id);
        format!("{prefix}subscribe {operator} ROUTE weekdays 7:30-9:30\n{prefix}subscribe {operator} from STOP to STOP")
    }

    fn nothing_yet(&self, caller: &Caller) -> Reply {
        let who = if caller.is_personal { "You have" } else { "This channel has" };
        Reply {
            offers_form: true,
            ..format!("{who} no subscriptions yet. To add one:\n{}", self.examples(caller)).into()
        }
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
    let (mut current, planned): (Vec<&Story>, Vec<&Story>) =
        stories.iter().partition(|story| story.impact.is_some_and(|p| p.has_started(now)));
    current.sort_by_key(|story| Reverse(story.felt_effect()));
    let until =
        |story: &Story| message::when::of_story(story, now).map(|when| format!(" ({when})")).unwrap_or_default();
    let line = |story: &Story| format!("{}{}", text::shorten(&story.header, 160), until(story));
    let mut lines: Vec<String> = current
        .iter()
        .take(LISTED_INCIDENTS)
        .map(|story| format!("• {}: {}", story.felt_effect().label(), line(story)))
        .collect();
    match current.len() {
        0 if is_sure => lines.push("No disruption is reported.".into()),
        0 => lines.push("I know of no disruption, but I cannot be sure.".into()),
        count if count > LISTED_INCIDENTS => lines.push(format!("…and {} more.", count - LISTED_INCIDENTS)),
        _ => {}
    }
    lines.extend(
        planned.first().map(|next| format!("Next of {}: {}", text::count(planned.len(), "planned change"), line(next))),
    );
    lines
}
