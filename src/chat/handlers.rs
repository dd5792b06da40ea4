//! The commands that change something. Each acts on the caller's own place and no other.

use jiff::Timestamp;
use jiff::civil::Date;
use linewatch_core::commute::Subscription;
use linewatch_core::message;
use linewatch_core::transit::text;

use super::commutes::LISTED_INCIDENTS;
use super::{Caller, Command, DATABASE_APOLOGY, Reply, SubscribeRequest, subscribe, unsubscribe};
use crate::app::App;
use crate::store::{Added, MAX_SUBSCRIPTIONS, Origin, StoreError};
use linewatch_core::conversation::read_date;

pub(super) type Answer = Result<Reply, StoreError>;

impl App {
    /// Needs no database, so a transport can look at the command before it decides how to answer.
    pub fn parse(&self, typed: &str) -> Result<Command, String> {
        let config = self.config();
        let operators: Vec<_> = config
            .operators
            .iter()
            .map(|each| (each.id.as_str(), each.name.as_str()))
            .collect();
        Command::parse(typed, &operators)
    }

    pub async fn answer(&self, caller: &Caller, typed: &str) -> Reply {
        match self.parse(typed) {
            Ok(command) => self.perform(caller, command).await,
            Err(why) => why.into(),
        }
    }

    pub async fn perform(&self, caller: &Caller, command: Command) -> Reply {
        let answer = match command {
            Command::Help => Ok(self.help(caller)),
            Command::Form => Ok(Reply {
                offers_form: true,
                ..self.examples(caller).into()
            }),
            Command::Subscribe(wish) => self.subscribe(caller, *wish).await,
            Command::List => self.list(caller).await,
            Command::Unsubscribe(which) => self.unsubscribe(caller, &which).await,
            Command::Status => self.status(caller).await,
            Command::Pause(until) => self.pause(caller, Some(&until)).await,
            Command::Resume => self.pause(caller, None).await,
            Command::Why(which) => self.why(caller, &which).await,
            Command::Mute(which) => self.mute(caller, &which, true).await,
            Command::Unmute(which) => self.mute(caller, &which, false).await,
            Command::Operators(word) => Ok(self.operators(&word)),
        };
        answer
            .inspect(|reply| reply.change.iter().for_each(|_| self.wake_notifier()))
            .unwrap_or_else(|error| {
                tracing::warn!(%error, "a chat command failed");
                DATABASE_APOLOGY.to_owned().into()
            })
    }

    async fn subscribe(&self, caller: &Caller, wish: SubscribeRequest) -> Answer {
        let operator = match self.config().operator(&wish.operator) {
            Some(operator) => self.operator(&operator.id).await?,
            None => None,
        };
        let Some(operator) = operator else {
            return Ok("I do not watch that operator.".to_owned().into());
        };
        let (spec, caution) = match subscribe::resolve(wish, caller, &operator, Timestamp::now()) {
            Ok(resolved) => resolved,
            Err(why) => return Ok(why.into()),
        };
        let described = message::describe(&spec, Some(&operator));
        let today = spec
            .timezone
            .as_ref()
            .unwrap_or(&operator.zone)
            .local(Timestamp::now())
            .date();
        let earlier = self.db.subscriptions_of(&caller.place.id).await?;
        let pause = earlier
            .iter()
            .filter_map(|each| each.spec.paused_until)
            .max()
            .filter(|end| *end > today);
        let pause_note = |lead: &str| {
            let note = |end: Date| {
                format!(
                    "\n{lead} paused until {}, or until you say {}resume.",
                    end.strftime("%A %-d %B"),
                    caller.prefix
                )
            };
            pause.map(note).unwrap_or_default()
        };
        let is_followed = self
            .fixed_subscriptions(caller)
            .await?
            .iter()
            .any(|each| each.spec.operator == operator.id);
        let overlap = is_followed.then(|| {
            format!(
                "\nWhoever runs linewatch also has alerts from {} sent here, so some may come twice. See {}list.",
                operator.name, caller.prefix
            )
        });
        let added = self
            .db
            .subscribe(&Subscription::new(spec), Origin::Chat, Some(&caller.place))
            .await?;
        let who = if caller.is_personal {
            "You are"
        } else {
            "This channel is"
        };
        Ok(match added {
            Added::New => Reply {
                text: format!(
                    "{who} subscribed to {described}.{}{}{}",
                    caution.map(|text| format!("\n{text}")).unwrap_or_default(),
                    overlap.unwrap_or_default(),
                    pause_note("This one starts now. Earlier ones stay")
                ),
                change: Some(format!("subscribed this channel to {described}.")),
                offers_form: false,
            },
            Added::AlreadyThere => {
                format!("{who} already subscribed to {described}.{}", pause_note("Alerts here are")).into()
            }
            Added::Full | Added::NoDestination => format!(
                "{who} at the limit of {MAX_SUBSCRIPTIONS} subscriptions. Remove one with {}unsubscribe.",
                caller.prefix
            )
            .into(),
        })
    }

    async fn unsubscribe(&self, caller: &Caller, which: &str) -> Answer {
        let commutes = self.commutes(caller).await?;
        let chosen = unsubscribe::choose(which, &commutes);
        if commutes.is_empty() {
            return self.list(caller).await;
        }
        if chosen.len() != 1 && text::fold(which) != "all" {
            let (list, prefix) = (self.list(caller).await?.text, caller.prefix);
            return Ok(format!("Which one? Say {prefix}unsubscribe and its place on the list, as in \"{prefix}unsubscribe #1\", or {prefix}unsubscribe all.\n{list}").into());
        }
        let removed = match chosen.as_slice() {
            [only] => format!("from {}.", only.description),
            several => {
                let lines: Vec<String> = several
                    .iter()
                    .map(|commute| format!("• {}", commute.description))
                    .collect();
                format!("from:\n{}", lines.join("\n"))
            }
        };
        let farewell = if chosen.len() == commutes.len() {
            self.db
                .forget_destination(&caller.place.id, Origin::Chat)
                .await?;
            "\nThat was the last one, so I have deleted all that I stored about this conversation."
        } else {
            self.db
                .unsubscribe(
                    &caller.place.id,
                    chosen.iter().map(|commute| commute.id.as_str()).collect(),
                )
                .await?;
            ""
        };
        Ok(changed(
            format!("Unsubscribed {removed}{farewell}"),
            format!("unsubscribed this channel {removed}"),
        ))
    }

    async fn pause(&self, caller: &Caller, until: Option<&str>) -> Answer {
        let Some(first) = self.commutes(caller).await?.into_iter().next() else {
            return self.list(caller).await;
        };
        let today = first.zone.local(Timestamp::now()).date();
        let date = match until.map(|typed| read_date(typed, today)).transpose() {
            Ok(date) => date,
            Err(why) => return Ok(why.into()),
        };
        self.db.pause(&caller.place.id, date).await?;
        let Some(date) = date else {
            self.db.resume(&caller.place.id).await?;
            return Ok(changed(
                "Alerts are on again.".into(),
                "resumed this channel's alerts.".into(),
            ));
        };
        let day = format!("{} ({})", date.strftime("%A %-d %B"), first.zone.label());
        let text = format!(
            "Paused. Alerts start again on {day}, or when you say {}resume.",
            caller.prefix
        );
        Ok(changed(
            text,
            format!("paused this channel's alerts until {day}."),
        ))
    }

    async fn mute(&self, caller: &Caller, which: &str, is_muted: bool) -> Answer {
        let (destinations, mut incidents) = self.find_incidents(caller, which).await?;
        if !is_muted {
            let mut muted = self.db.muted_incidents(destinations.clone()).await?;
            if muted.is_empty() {
                return Ok("No alert has been muted here.".to_owned().into());
            }
            muted.retain(|each| {
                which.trim().is_empty() || incidents.iter().any(|found| found.id == each.id)
            });
            if muted.is_empty() {
                return Ok(format!(
                    "No such alert has been muted here. Try {}unmute alone.",
                    caller.prefix
                )
                .into());
            }
            muted.truncate(LISTED_INCIDENTS);
            incidents = muted;
        }
        let incident = match incidents.as_slice() {
            [only] => only,
            [] => {
                return Ok("I know of no such alert on your operators."
                    .to_owned()
                    .into());
            }
            several => {
                return Ok(format!(
                    "Which one? Give its id:\n{}",
                    message::choices(several).trim_end()
                )
                .into());
            }
        };
        for destination in &destinations {
            self.db
                .set_muted(destination, &incident.id, is_muted)
                .await?;
        }
        let header = incident
            .lead()
            .map(|lead| text::shorten(&lead.alert.header, 120))
            .unwrap_or_default();
        Ok(if is_muted {
            let undo = format!("{}unmute {}", caller.prefix, incident.id);
            changed(
                format!("Muted: {header}\nNo more messages about it here. To undo, say {undo}"),
                format!("muted: {header}"),
            )
        } else {
            changed(format!("Unmuted: {header}"), format!("unmuted: {header}"))
        })
    }
}

fn changed(text: String, change: String) -> Reply {
    Reply {
        text,
        change: Some(change),
        offers_form: false,
    }
}
