//! What each kind of request from Slack does.

use std::sync::Arc;

use linewatch_core::conversation::Command;
use linewatch_core::transit::text;
use serde_json::{Value, json};

use super::form::{self, FieldError, Metadata};
use super::render;
use super::request::{Kind, Request};
use super::workspace::{Failure, Workspace};
use crate::app::App;
use crate::channels::{MUTE, WHY};
use crate::chat::{self, Caller, Choice, Reply};
use crate::config::Target;
use crate::store::{Origin, StoredDestination};

const MAX_SEARCH_CHARS: usize = 100;
const INVITE_ME: &str =
    "I cannot post in this channel yet. Type /invite @linewatch here, and alerts will start.";

/// What the person is to be shown.
pub enum Outcome {
    Nothing,
    Reply(Reply),
    /// The entries of a menu that they are typing in.
    Options(Vec<Choice>),
    FormRefused(FieldError),
}

/// Acts on one request.
#[derive(Clone)]
pub struct Handler {
    pub app: Arc<App>,
    pub workspace: Workspace,
    pub request: Arc<Request>,
}

impl Handler {
    pub async fn handle(&self) -> Result<Outcome, Failure> {
        match &self.request.kind {
            Kind::Command(typed) => self.command(typed).await,
            Kind::Click { action, value } => self.click(action, value).await,
            Kind::Search { field, typed } => self.search(field, typed).await.map(Outcome::Options),
            Kind::Submission => self.submit().await,
            Kind::HomeOpened if !self.is_retry().await? => self.publish_home().await,
            Kind::MemberJoined { bot } => self.member_joined(bot.clone()).await,
            Kind::HomeOpened | Kind::Uninstalled => Ok(Outcome::Nothing),
        }
    }

    async fn command(&self, typed: &str) -> Result<Outcome, Failure> {
        let command = match chat::parse(&self.app, typed) {
            Ok(command) => command,
            Err(why) => return Ok(Outcome::Reply(Reply::new(why))),
        };
        // If the form does not open, the reply has examples and a button to try again.
        if command == Command::Form && self.open_form().await.is_ok() {
            return Ok(Outcome::Nothing);
        }
        let only_reads = matches!(
            command,
            Command::Help
                | Command::Form
                | Command::List
                | Command::Status
                | Command::Why(_)
                | Command::Operators(_)
        );
        if !only_reads && self.is_retry().await? {
            return Ok(Outcome::Nothing);
        }
        Ok(Outcome::Reply(self.perform(command).await))
    }

    async fn click(&self, action: &str, value: &str) -> Result<Outcome, Failure> {
        let command = match action {
            render::ADD => return self.open_form().await,
            _ if value.is_empty() => return Ok(Outcome::Nothing),
            form::OPERATOR => return self.choose_operator(value).await,
            render::REMOVE => Command::Unsubscribe(value.to_owned()),
            MUTE => Command::Mute(value.to_owned()),
            WHY => Command::Why(value.to_owned()),
            _ => return Ok(Outcome::Nothing),
        };
        if self.is_retry().await? {
            return Ok(Outcome::Nothing);
        }
        let reply = self.perform(command).await;
        if self.request.view["type"] == "home" {
            return self.publish_home().await;
        }
        Ok(Outcome::Reply(reply))
    }

    async fn open_form(&self) -> Result<Outcome, Failure> {
        let arguments = json!({"trigger_id": self.request.trigger, "view": self.form(None)});
        self.workspace.call("views.open", &arguments).await?;
        Ok(Outcome::Nothing)
    }

    /// Redraws the open form, so that it remembers the operator for later searches.
    async fn choose_operator(&self, operator: &str) -> Result<Outcome, Failure> {
        let view = self.form(Some(operator.to_owned()));
        let arguments = json!({"view_id": self.request.view["id"], "view": view});
        self.workspace.call("views.update", &arguments).await?;
        Ok(Outcome::Nothing)
    }

    fn form(&self, operator: Option<String>) -> Value {
        let channel = self.request.sender.channel.clone();
        form::view(&self.operators(), Metadata { channel, operator })
    }

    fn operators(&self) -> Vec<Choice> {
        let config = self.app.config();
        let operators = config.operators.iter();
        operators
            .map(|each| Choice::new(&each.id, &each.name))
            .collect()
    }

    async fn search(&self, field: &str, typed: &str) -> Result<Vec<Choice>, Failure> {
        let typed = render::cut(typed.trim(), MAX_SEARCH_CHARS);
        if field == form::OPERATOR {
            let wanted = text::fold(&typed);
            let mut operators = self.operators();
            operators.retain(|operator| {
                text::fold(&format!("{} {}", operator.value, operator.label)).contains(&wanted)
            });
            return Ok(operators);
        }
        let Some(id) = form::operator(&self.request.view) else {
            return Ok(Vec::new());
        };
        let Some(operator) = self.app.load_operator(&id).await? else {
            return Ok(Vec::new());
        };
        let network = &operator.network;
        Ok(match field {
            // With no timetable to choose from, a route is taken as it is typed.
            form::ROUTES if network.routes.is_empty() => vec![Choice::new(&typed, &typed)],
            form::ROUTES => chat::suggest_routes(network, &typed),
            _ => chat::suggest_stops(network, &typed),
        })
    }

    async fn submit(&self) -> Result<Outcome, Failure> {
        let request = match form::read(&self.request.view) {
            Ok(request) => request,
            Err(error) => return Ok(Outcome::FormRefused(error)),
        };
        if self.is_retry().await? {
            return Ok(Outcome::Nothing);
        }
        let reply = self.perform(Command::Subscribe(Box::new(request))).await;
        if reply.change.is_none() {
            let error = FieldError::for_key(reply.key_at_fault, reply.text());
            return Ok(Outcome::FormRefused(error));
        }
        if self.request.sender.channel.is_none() {
            let handler = self.clone();
            actix_rt::spawn(async move {
                if let Err(failure) = handler.publish_home().await {
                    failure.log();
                }
            });
        }
        Ok(Outcome::Reply(reply))
    }

    async fn publish_home(&self) -> Result<Outcome, Failure> {
        let commutes = chat::own_commutes(&self.app, &self.caller()).await?;
        let view = render::home(&commutes);
        let arguments = json!({"user_id": self.request.sender.user, "view": view});
        self.workspace.call("views.publish", &arguments).await?;
        Ok(Outcome::Nothing)
    }

    /// When the bot is invited to a channel, alerts that it could not post there start again.
    async fn member_joined(&self, bot: Option<String>) -> Result<Outcome, Failure> {
        let bot = match bot {
            Some(bot) => Some(bot),
            None => self.workspace.bot_user().await?,
        };
        let is_the_bot = bot.as_ref() == Some(&self.request.sender.user);
        if !is_the_bot || self.is_retry().await? {
            return Ok(Outcome::Nothing);
        }
        let mut channel = self.caller().destination;
        self.prefer_file_token(&mut channel).await;
        for destination in self.app.db.destinations_at(&channel).await? {
            self.app.db.lift_suspension(&destination).await?;
        }
        self.app.wake_notifier();
        Ok(Outcome::Nothing)
    }

    /// Carries out the command, and announces in a channel what it changed.
    async fn perform(&self, command: Command) -> Reply {
        let sender = &self.request.sender;
        let mut caller = self.caller();
        if matches!(command, Command::Subscribe(_)) {
            caller.timezone = self.workspace.zone_of(&sender.user).await;
        }
        if !matches!(
            command,
            Command::Help | Command::Form | Command::Operators(_)
        ) {
            self.prefer_file_token(&mut caller.destination).await;
        }
        let mut reply = chat::perform(&self.app, &caller, command).await;

        if let Some(channel) = &sender.channel
            && let Some(change) = &reply.change
        {
            let announcement = if reply.is_anonymous {
                render::message(&Reply::new(format!("Someone {change}")))
            } else {
                render::announcement(&sender.user, change)
            };
            if let Err(error) = self.workspace.post(channel, announcement).await {
                reply.notes.push(match error.code() {
                    Some("not_in_channel" | "channel_not_found") => INVITE_ME.to_owned(),
                    _ => format!("I could not announce it in this channel ({error})."),
                });
            }
        }
        reply
    }

    fn caller(&self) -> Caller {
        let sender = &self.request.sender;
        let channel = sender.channel.as_ref().unwrap_or(&sender.user);
        let destination = StoredDestination {
            id: format!("slack:{}:{channel}", sender.team),
            origin: Origin::Chat,
            workspace: Some(sender.team.clone()),
            target: Target::Slack {
                channel: channel.clone(),
                installation: self.workspace.installation.clone(),
            },
        };
        Caller {
            destination,
            is_personal: sender.channel.is_none(),
            timezone: None,
            prefix: "/commute ",
        }
    }

    /// The file's destinations have no installation, and only a target without one finds them. So
    /// in the workspace of the file's token, this takes the installation off the target.
    async fn prefer_file_token(&self, destination: &mut StoredDestination) {
        if let Target::Slack { installation, .. } = &mut destination.target
            && installation.is_some()
        {
            match self.workspace.owns_file_token().await {
                Ok(true) => *installation = None,
                Ok(false) => {}
                // A revoked token in the file must not stop the other workspaces.
                Err(error) => {
                    tracing::warn!(%error, "Slack did not give the workspace of `bot_token`");
                }
            }
        }
    }

    /// Whether Slack has sent this request before. Asking records it as seen.
    async fn is_retry(&self) -> Result<bool, Failure> {
        Ok(!self.app.db.is_first_request(&self.request.key).await?)
    }
}
