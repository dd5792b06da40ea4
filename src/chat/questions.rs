//! The commands that only read.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{OperatorView, Situation};
use linewatch_core::incident::Incident;
use linewatch_core::message;
use linewatch_core::transit::text;

use super::commutes::LISTED_INCIDENTS;
use super::handlers::Answer;
use super::{Caller, Reply};
use crate::app::App;
use crate::store::{MAX_SUBSCRIPTIONS, StoreError};

const LISTED_OPERATORS: usize = 40;

impl App {
    pub async fn operator(&self, id: &str) -> Result<Option<Arc<OperatorView>>, StoreError> {
        Ok(self
            .load_world(vec![id.replace('\0', "")])
            .await?
            .remove(id))
    }

    pub(super) async fn list(&self, caller: &Caller) -> Answer {
        let commutes = self.commutes(caller).await?;
        let mut lines: Vec<String> = (1..)
            .zip(&commutes)
            .map(|(number, each)| format!("{number}. {}", each.description))
            .collect();
        let fixed = self
            .assess(&self.fixed_subscriptions(caller).await?)
            .await?;
        if !fixed.is_empty() {
            lines.push("Set up by whoever runs linewatch, and only they can change these:".into());
            lines.extend(fixed.iter().map(|each| format!("• {}", each.description)));
        }
        Ok(if lines.is_empty() {
            self.nothing_yet(caller)
        } else {
            lines.join("\n").into()
        })
    }

    pub(super) async fn status(&self, caller: &Caller) -> Answer {
        let mut commutes = self.commutes(caller).await?;
        commutes.extend(
            self.assess(&self.fixed_subscriptions(caller).await?)
                .await?,
        );
        let parts: Vec<String> = commutes
            .iter()
            .map(|each| format!("{}\n{}", each.description, each.status.join("\n")))
            .collect();
        Ok(if parts.is_empty() {
            self.nothing_yet(caller)
        } else {
            parts.join("\n\n").into()
        })
    }

    pub(super) async fn why(&self, caller: &Caller, which: &str) -> Answer {
        let (destinations, incidents) = self.find_incidents(caller, which).await?;
        let mut parts = Vec::new();
        for incident in incidents.iter().take(3) {
            let mut lines = vec![
                message::choices(std::slice::from_ref(incident))
                    .trim_end()
                    .to_owned(),
            ];
            for id in &destinations {
                let Some(case) = self.load_case(id, incident).await? else {
                    continue;
                };
                lines.extend(message::why(
                    Situation {
                        destination: &case.destination,
                        world: &case.world,
                        now: Timestamp::now(),
                    },
                    incident,
                    case.suspended
                        .map(|cause| format!("I cannot post here: {cause}")),
                ));
            }
            parts.push(lines.join("\n"));
        }
        Ok(match parts.is_empty() {
            true if destinations.is_empty() => self.nothing_yet(caller),
            true => "I know of no such alert on your operators."
                .to_owned()
                .into(),
            false => parts.join("\n\n").into(),
        })
    }

    /// The destinations that post in the caller's place, and the incidents of their operators that `which` fits.
    pub(super) async fn find_incidents(
        &self,
        caller: &Caller,
        which: &str,
    ) -> Result<(Vec<String>, Vec<Arc<Incident>>), StoreError> {
        let (destinations, mut operators) =
            (self.db.destinations_at(&caller.place).await?, Vec::new());
        for destination in &destinations {
            operators.extend(
                self.db
                    .subscriptions_of(destination)
                    .await?
                    .into_iter()
                    .map(|each| each.spec.operator),
            );
        }
        if !which.trim().is_empty() {
            return Ok((
                destinations,
                self.db.find_incidents(which, Some(operators)).await?,
            ));
        }
        let world = self.load_world(operators).await?;
        let mut latest: Vec<_> = world
            .values()
            .flat_map(|operator| operator.incidents.values().cloned())
            .collect();
        let hidden = self.db.hidden_incidents().await?;
        latest.retain(|incident| !hidden.contains(&incident.id));
        latest.sort_by_key(|incident| Reverse(incident.changed_at));
        latest.truncate(LISTED_INCIDENTS);
        Ok((destinations, latest))
    }

    pub(super) fn operators(&self, word: &str) -> Reply {
        let (config, wanted) = (self.config(), text::fold(word));
        let all = config
            .operators
            .iter()
            .map(|each| format!("{} — {}", each.id, each.name));
        let mut lines: Vec<String> = all
            .filter(|line| text::fold(line).contains(&wanted))
            .collect();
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
        let commands = commands
            .map(|line| format!("{}{line}", caller.prefix))
            .join("\n");
        let whose = format!(
            "In a direct message a subscription is yours; in a channel it is the channel's. Each can have {MAX_SUBSCRIPTIONS}."
        );
        let text = format!(
            "I tell you about the disruptions that touch your ride.\n\n{}\n\n{commands}\n\n{whose}",
            self.examples(caller)
        );
        Reply {
            offers_form: true,
            ..text.into()
        }
    }

    pub(super) fn examples(&self, caller: &Caller) -> String {
        let (config, prefix) = (self.config(), caller.prefix);
        let operator = config
            .operators
            .first()
            .map_or("OPERATOR", |operator| &operator.id);
        format!(
            "{prefix}subscribe {operator} ROUTE weekdays 7:30-9:30\n{prefix}subscribe {operator} from STOP to STOP"
        )
    }

    fn nothing_yet(&self, caller: &Caller) -> Reply {
        let who = if caller.is_personal {
            "You have"
        } else {
            "This channel has"
        };
        Reply {
            offers_form: true,
            ..format!(
                "{who} no subscriptions yet. To add one:\n{}",
                self.examples(caller)
            )
            .into()
        }
    }
}
