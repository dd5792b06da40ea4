//! What each kind of request from Slack does.

use std::sync::Arc;

use linewatch_core::conversation::{Form, Input, Reply, Speaker};
use serde_json::{Value, json};

use super::form::{self, FieldError};
use super::request::{Kind, Request};
use super::workspace::{Failure, Workspace};
use super::{home, menus, render};
use crate::app::App;
use crate::channels::alert_button;
use crate::chat::{self, Caller, Choice};
use crate::config::Target;
use crate::store::{Origin, StoredDestination};

const NO_SUCH_COMMUTE: &str = "That commute is not here any more.";
const INVITE_ME: &str =
    "I cannot post in this channel yet. Type /invite @linewatch here, and alerts will start.";

/// What the person is to be shown.
pub enum Outcome {
    Nothing,
    Reply(Box<Reply>),
    /// The entries of a menu that they are typing in.
    Options(Vec<Choice>),
    FormRefused(FieldError),
}

impl From<Reply> for Outcome {
    fn from(reply: Reply) -> Self {
        Self::Reply(Box::new(reply))
    }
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
            Kind::Command(typed) => self.command(Input::Typed(typed.clone())).await,
            Kind::Message(typed) => self.message(Input::Typed(typed.clone())).await,
            Kind::Click { action, value } => self.click(action, value).await,
            Kind::Search { field, typed } => {
                let found = menus::search(&self.app, &self.request.view, field, typed).await?;
                Ok(Outcome::Options(found))
            }
            Kind::Submission => self.submit().await,
            Kind::HomeOpened if self.is_first().await => self.publish_home(None).await,
            Kind::MemberJoined { bot } => self.member_joined(bot.clone()).await,
            Kind::HomeOpened => Ok(Outcome::Nothing),
        }
    }

    async fn command(&self, input: Input) -> Result<Outcome, Failure> {
        let reply = match chat::answer_without_store(&self.app, &self.caller(), &input) {
            Some(reply) => Some(reply),
            None => self.converse_once(&input).await?,
        };
        let Some(reply) = reply else {
            return Ok(Outcome::Nothing);
        };
        // If the form does not open, the reply has examples and a button to try again.
        if reply.opens_form && self.open_form_of(&reply).await.is_ok() {
            return Ok(Outcome::Nothing);
        }
        Ok(reply.into())
    }

    /// A message gives no permission to open a form, so its reply has a button for that.
    async fn message(&self, input: Input) -> Result<Outcome, Failure> {
        let reply = match chat::answer_without_store(&self.app, &self.caller(), &input) {
            Some(reply) => self.is_first().await.then_some(reply),
            None => self.converse_once(&input).await?,
        };
        Ok(reply.map_or(Outcome::Nothing, Outcome::from))
    }

    async fn click(&self, action: &str, value: &str) -> Result<Outcome, Failure> {
        let input = match action {
            render::ADD => {
                let form = serde_json::from_str(value).unwrap_or_default();
                return self.show_form(&form).await;
            }
            _ if value.is_empty() => return Ok(Outcome::Nothing),
            form::OPERATOR => return self.choose_operator(value).await,
            render::EDIT => return self.edit(value).await,
            render::REMOVE => Input::Typed(format!("unsubscribe {value}")),
            _ if render::is_reply_button(action) => Input::Pressed(value.to_owned()),
            _ => match alert_button(action) {
                Some(button) => Input::OnAlert(button, value.to_owned()),
                None => return Ok(Outcome::Nothing),
            },
        };
        let Some(reply) = self.converse_once(&input).await? else {
            return Ok(Outcome::Nothing);
        };
        if reply.opens_form && self.open_form_of(&reply).await.is_ok() {
            return Ok(Outcome::Nothing);
        }
        self.answer_click(reply).await
    }

    /// A button on the Home tab or in a dialog is answered in the same place.
    async fn answer_click(&self, reply: Reply) -> Result<Outcome, Failure> {
        match self.request.view["type"].as_str() {
            Some("home") => self.publish_home(Some(&reply)).await,
            Some("modal") => {
                self.refresh_home();
                let channel = self.request.sender.channel.clone();
                self.show_dialog(form::reply_view(&reply, channel)).await
            }
            _ => Ok(reply.into()),
        }
    }

    /// The id is looked up among the caller's own commutes, so another's is not found.
    async fn edit(&self, id: &str) -> Result<Outcome, Failure> {
        let standings = chat::standings(&self.app, &self.informed_caller().await?).await?;
        match standings.iter().find(|standing| standing.id == id) {
            Some(standing) => self.show_form(&standing.form).await,
            None => self.answer_click(Reply::refusal(NO_SUCH_COMMUTE)).await,
        }
    }

    /// Redraws the open form, so that it remembers the operator for later searches.
    async fn choose_operator(&self, operator: &str) -> Result<Outcome, Failure> {
        // Its stops are wanted next. If it cannot be started, submitting the form says why.
        let config = self.app.config();
        if config.on_demand(operator).is_some() {
            let person = self.caller().person;
            let _ = self
                .app
                .db
                .ask_for_operator(&config, operator, Some(&person))
                .await?;
        }
        let form = Form {
            operator: operator.to_owned(),
            ..form::read(&self.request.view)
        };
        self.show_form(&form).await
    }

    async fn open_form_of(&self, reply: &Reply) -> Result<Outcome, Failure> {
        let form = reply.form.clone().unwrap_or_default();
        self.show_form(&form).await
    }

    async fn show_form(&self, form: &Form) -> Result<Outcome, Failure> {
        let operators = menus::operators(&self.app);
        let channel = self.request.sender.channel.clone();
        let view = form::view(&operators, form, channel);
        self.show_dialog(view).await
    }

    /// In the place of the dialog that is open, if one is.
    async fn show_dialog(&self, view: Value) -> Result<Outcome, Failure> {
        let open = &self.request.view;
        if open["type"] == "modal" {
            let arguments = json!({"view_id": open["id"], "view": view});
            self.workspace.call("views.update", &arguments).await?;
        } else {
            let arguments = json!({"trigger_id": self.request.trigger, "view": view});
            self.workspace.call("views.open", &arguments).await?;
        }
        Ok(Outcome::Nothing)
    }

    async fn submit(&self) -> Result<Outcome, Failure> {
        let input = Input::Submitted(Box::new(form::read(&self.request.view)));
        let Some(reply) = self.converse_once(&input).await? else {
            return Ok(Outcome::Nothing);
        };
        if reply.is_refusal {
            let error = FieldError::for_key(reply.key_at_fault, reply.text());
            return Ok(Outcome::FormRefused(error));
        }
        self.refresh_home();
        Ok(reply.into())
    }

    /// The tab may be open behind a dialog that has changed the person's commutes.
    fn refresh_home(&self) {
        if self.request.sender.channel.is_none() {
            let handler = self.clone();
            actix_rt::spawn(async move {
                if let Err(failure) = handler.publish_home(None).await {
                    failure.log();
                }
            });
        }
    }

    async fn publish_home(&self, reply: Option<&Reply>) -> Result<Outcome, Failure> {
        let standings = chat::standings(&self.app, &self.informed_caller().await?).await?;
        let view = home::view(&standings, reply);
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
        if bot.as_ref() == Some(&self.request.sender.user) {
            let channel = self.informed_caller().await?.destination;
            let key = &self.request.key;
            self.app.db.lift_suspensions_at(&channel, key).await?;
        }
        Ok(Outcome::Nothing)
    }

    /// Takes one more turn for a request that has been answered already.
    pub async fn converse(&self, input: &Input) -> Result<Reply, Failure> {
        let caller = self.informed_caller().await?;
        let reply = chat::answer(&self.app, &caller, input).await;
        Ok(self.announce(reply).await)
    }

    /// Takes the request's turn. `None` if Slack has sent it before.
    async fn converse_once(&self, input: &Input) -> Result<Option<Reply>, Failure> {
        let caller = self.informed_caller().await?;
        let key = Some(self.request.key.as_str());
        match chat::answer_once(&self.app, &caller, input, key).await {
            Some(reply) => Ok(Some(self.announce(reply).await)),
            None => Ok(None),
        }
    }

    /// Tells a channel what a turn has changed there.
    async fn announce(&self, mut reply: Reply) -> Reply {
        let sender = &self.request.sender;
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
        let is_personal = sender.channel.is_none();
        let prefix = match self.request.kind {
            Kind::Message(_) if is_personal => "",
            Kind::Message(_) => "@linewatch ",
            // It is the one way to speak that every installation has.
            _ => "/commute ",
        };
        Caller {
            destination,
            person: format!("slack:{}:{}", sender.team, sender.user),
            speaker: Speaker {
                is_personal,
                zone: None,
                prefix,
                is_guided: false,
            },
        }
    }

    /// The caller, with what Slack and the database must be asked for.
    async fn informed_caller(&self) -> Result<Caller, Failure> {
        let sender = &self.request.sender;
        let mut caller = self.caller();
        let place = &mut caller.destination;
        if caller.speaker.is_personal {
            caller.speaker.zone = self.workspace.zone_of(&sender.user).await;
        } else {
            let organisation = sender.organisation.as_deref();
            self.app.db.find_shared_channel(place, organisation).await?;
        }
        self.prefer_file_token(place).await;
        Ok(caller)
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

    /// For a request that changes nothing. Asking records it as seen.
    async fn is_first(&self) -> bool {
        chat::is_first_request(&self.app, Some(&self.request.key)).await
    }
}
