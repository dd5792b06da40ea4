//! What each kind of request does.

use jiff::Timestamp;
use linewatch_core::commute::{Filter, Spec};
use linewatch_core::transit::text;
use serde_json::{Value, json};

use super::form::{self, Choice, Context};
use super::request::Ask;
use super::visit::Visit;
use super::{Failure, Outcome, render};
use crate::channels::slack::{MUTE, WHY};
use crate::chat::{Command, NameKind, SubscribeRequest};

type Acted = Result<Outcome, Failure>;

impl Visit {
    pub async fn act(&self) -> Acted {
        match &self.request.ask {
            Ask::Command(typed) => self.command(typed).await,
            Ask::Click {
                action,
                value,
                view,
            } => self.click(action, value, view).await,
            Ask::Options {
                action,
                typed,
                view,
            } => self.suggest(action, typed, view).await,
            Ask::Submission { view } => self.submit(view).await,
            Ask::HomeOpened if !self.is_retry().await? => self.publish_home().await,
            Ask::Joined { bot } => self.joined(bot.clone()).await,
            Ask::HomeOpened | Ask::Uninstalled => Ok(Outcome::Nothing),
        }
    }

    async fn command(&self, typed: &str) -> Acted {
        let command = match self.app.parse(typed) {
            Ok(command) => command,
            Err(why) => return Ok(Outcome::Reply(why.into())),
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

    async fn click(&self, action: &str, value: &str, view: &Value) -> Acted {
        let command = match action {
            render::ADD => return self.open_form().await,
            _ if value.is_empty() => return Ok(Outcome::Nothing),
            form::OPERATOR => {
                let updated =
                    json!({"view_id": view["id"], "view": self.form(Some(value.to_owned()))});
                return Ok(self
                    .call("views.update", &updated)
                    .await
                    .map(|()| Outcome::Nothing)?);
            }
            render::REMOVE => Command::Unsubscribe(value.to_owned()),
            MUTE => Command::Mute(value.to_owned()),
            WHY => Command::Why(value.to_owned()),
            _ => return Ok(Outcome::Nothing),
        };
        if self.is_retry().await? {
            return Ok(Outcome::Nothing);
        }
        let reply = self.perform(command).await;
        if view["type"] == "home" {
            self.publish_home().await
        } else {
            Ok(Outcome::Reply(reply))
        }
    }

    async fn open_form(&self) -> Acted {
        self.call(
            "views.open",
            &json!({"trigger_id": self.request.trigger, "view": self.form(None)}),
        )
        .await?;
        Ok(Outcome::Nothing)
    }

    fn form(&self, operator: Option<String>) -> Value {
        form::view(
            &self.operators(),
            Context {
                channel: self.request.sender.channel.clone(),
                operator,
            },
        )
    }

    fn operators(&self) -> Vec<Choice> {
        self.config
            .operators
            .iter()
            .map(|each| (each.id.clone(), each.name.clone()))
            .collect()
    }

    async fn suggest(&self, field: &str, typed: &str, view: &Value) -> Acted {
        let typed = render::cut(typed.trim(), 100);
        let choices = match (field, form::operator(view)) {
            (form::OPERATOR, _) => {
                let wanted = text::fold(&typed);
                let is_wanted =
                    |(id, name): &Choice| text::fold(&format!("{id} {name}")).contains(&wanted);
                self.operators().into_iter().filter(is_wanted).collect()
            }
            (form::ROUTES, Some(operator)) if self.lacks_routes(&operator).await? => {
                vec![(typed.clone(), typed)]
            }
            (_, Some(operator)) => {
                let kind = if field == form::ROUTES {
                    NameKind::Route
                } else {
                    NameKind::Stop
                };
                self.app
                    .suggest(&operator, kind, &typed, form::MAX_OPTIONS)
                    .await?
            }
            (_, None) => Vec::new(),
        };
        Ok(Outcome::Options(form::options(&choices)))
    }

    /// With no list to choose from, a route is taken as it is typed.
    async fn lacks_routes(&self, operator: &str) -> Result<bool, Failure> {
        Ok(self
            .app
            .operator(operator)
            .await?
            .is_some_and(|operator| operator.network.routes.is_empty()))
    }

    async fn submit(&self, view: &Value) -> Acted {
        let wish = match form::read(view) {
            Ok(wish) => wish,
            Err((field, problem)) => return Ok(Outcome::Objection { field, problem }),
        };
        if self.is_retry().await? {
            return Ok(Outcome::Nothing);
        }
        let reply = self
            .perform(Command::Subscribe(Box::new(wish.clone())))
            .await;
        if reply.change.is_none() {
            return Ok(Outcome::Objection {
                field: self.field_at_fault(wish).await?,
                problem: reply.text,
            });
        }
        if self.caller.is_personal {
            let visit = self.clone();
            actix_rt::spawn(
                async move { visit.publish_home().await.inspect_err(Failure::log).is_ok() },
            );
        }
        Ok(Outcome::Reply(reply))
    }

    /// What is no field's fault, such as the cap, shows under the first.
    async fn field_at_fault(&self, wish: SubscribeRequest) -> Result<&'static str, Failure> {
        let Some(operator) = self.app.operator(&wish.operator).await? else {
            return Ok(form::OPERATOR);
        };
        if wish.from.is_some() && operator.network.routes.is_empty() {
            return Ok(form::FROM);
        }
        let spec = Spec {
            routes: wish.routes,
            from: wish.from,
            to: wish.to,
            when: wish.when,
            ..Spec::default()
        };
        if spec.is_over(&operator.zone, Timestamp::now()) {
            return Ok(form::WHEN);
        }
        let problem = spec.check().err().map(|(key, _)| key);
        let key = problem.or_else(|| {
            Filter::new(&spec, &operator.network)
                .problems
                .first()
                .map(|(key, _)| *key)
        });
        Ok([form::ROUTES, form::FROM, form::TO]
            .into_iter()
            .find(|field| Some(*field) == key)
            .unwrap_or(form::OPERATOR))
    }

    async fn publish_home(&self) -> Acted {
        let view = render::home(&self.app.commutes(&self.caller).await?);
        self.call(
            "views.publish",
            &json!({"user_id": self.request.sender.user, "view": view}),
        )
        .await?;
        Ok(Outcome::Nothing)
    }

    /// An invitation mends a channel that was suspended for the lack of one.
    async fn joined(&self, bot: Option<String>) -> Acted {
        let bot = if bot.is_some() {
            bot
        } else {
            self.about_token("/user_id").await?
        };
        if bot.as_ref() == Some(&self.request.sender.user) && !self.is_retry().await? {
            for destination in self
                .app
                .db
                .destinations_at(&self.place_to_search().await)
                .await?
            {
                self.app.db.lift_suspension(&destination).await?;
            }
            self.app.wake_notifier();
        }
        Ok(Outcome::Nothing)
    }
}
