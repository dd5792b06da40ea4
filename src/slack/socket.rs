//! Socket Mode: Slack's requests arrive over a connection that we open, so no public URL is needed.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::{Instant, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::dispatch::{Acknowledgement, SlackApp};
use super::websocket::{self, WebSocket};
use crate::app::App;
use crate::channels::slack::{CallError, Methods};
use crate::config::{Secret, Slack};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// For connecting, for a write, and for the last requests on a connection that is being replaced.
const TIMEOUT: Duration = Duration::from_secs(10);
const PING_EVERY: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(40);
const BAD_TOKEN_CODES: [&str; 5] = [
    "not_authed",
    "invalid_auth",
    "account_inactive",
    "user_removed_from_team",
    "team_disabled",
];
/// We keep trying, since a blocked address also gets `invalid_auth`, and an admin may unblock it.
const BAD_TOKEN_PAUSE: Duration = Duration::from_secs(900);

/// Stays connected while there is an `app_token`, and starts again when `[slack]` changes.
pub async fn run_socket_mode(app: Arc<App>) {
    let mut configs = app.configs.clone();
    let slack_app = SlackApp {
        app,
        cache: Arc::default(),
    };
    loop {
        let settings = configs.borrow().slack.clone();
        let settings_changed = configs.wait_for(|config| config.slack != settings);
        let is_shutting_down = tokio::select! {
            () = stay_connected(&slack_app, &settings) => false,
            changed = settings_changed => changed.is_err(),
        };
        if is_shutting_down {
            return;
        }
    }
}

/// Never returns.
async fn stay_connected(slack_app: &SlackApp, settings: &Slack) {
    let Some(token) = &settings.app_token else {
        return std::future::pending().await;
    };
    let mut pause = FIRST_PAUSE;
    loop {
        let started = Instant::now();
        let outcome = connect_and_serve(slack_app, settings, token).await;
        if started.elapsed() > LONGEST_PAUSE {
            pause = FIRST_PAUSE;
        }
        let wait = match outcome {
            Ok(()) => FIRST_PAUSE,
            Err(CallError::Code(code)) if BAD_TOKEN_CODES.contains(&code.as_str()) => {
                tracing::error!(
                    error = %code,
                    "Slack refuses `app_token`; it must be an xapp- token with connections:write"
                );
                BAD_TOKEN_PAUSE
            }
            Err(error) => {
                tracing::warn!(%error, "Slack's Socket Mode is not connected; trying again");
                pause = (pause * 2).min(LONGEST_PAUSE);
                pause.max(error.retry_after().unwrap_or_default())
            }
        };
        sleep(wait).await;
    }
}

async fn connect_and_serve(
    slack_app: &SlackApp,
    settings: &Slack,
    token: &Secret,
) -> Result<(), CallError> {
    let mut connection = Connection::open(slack_app, settings, token).await?;
    connection.serve().await?;
    // The old connection goes on answering while its replacement opens.
    let last_requests = async move { while connection.serve().await.is_ok() {} };
    actix_rt::spawn(timeout(TIMEOUT, last_requests));
    Ok(())
}

struct Connection {
    slack_app: SlackApp,
    socket: WebSocket,
    /// One for each request that is being answered.
    acknowledgements: FuturesUnordered<LocalBoxFuture<'static, Option<Value>>>,
}

impl Connection {
    async fn open(
        slack_app: &SlackApp,
        settings: &Slack,
        token: &Secret,
    ) -> Result<Self, CallError> {
        let methods = Methods::new(&slack_app.app.client, settings);
        let opened = methods
            .form(Some(token), "apps.connections.open", &[])
            .await?;
        let url = match opened["url"].as_str().map(Url::parse) {
            Some(Ok(url)) if settings.owns(&url) => url,
            _ => return Err("the socket's URL is not Slack's".into()),
        };
        let connecting = timeout(TIMEOUT, websocket::open(&slack_app.app.client, url));
        let socket = connecting
            .await
            .map_err(|_| "timed out while connecting")??;
        Ok(Self {
            slack_app: slack_app.clone(),
            socket,
            acknowledgements: FuturesUnordered::new(),
        })
    }

    /// Returns `Ok` when Slack asks for a new connection.
    async fn serve(&mut self) -> Result<(), CallError> {
        let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
        let mut heard_at = Instant::now();
        loop {
            tokio::select! {
                frame = self.socket.next() => {
                    heard_at = Instant::now();
                    let frame = frame.and_then(Result::ok).ok_or("connection lost")?;
                    if self.receive(frame)?.is_break() {
                        return Ok(());
                    }
                }
                Some(acknowledgement) = self.acknowledgements.next() => {
                    if let Some(acknowledgement) = acknowledgement {
                        self.send(Message::text(acknowledgement.to_string())).await?;
                    }
                }
                _ = pings.tick() => {
                    if heard_at.elapsed() > LONGEST_SILENCE {
                        return Err("Slack has gone silent".into());
                    }
                    self.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }

    /// Breaks when Slack asks for a new connection.
    fn receive(&mut self, frame: Message) -> Result<ControlFlow<()>, CallError> {
        let envelope: Value = match frame {
            Message::Text(text) => serde_json::from_str(&text).unwrap_or_default(),
            _ => Value::Null,
        };
        match envelope["type"].as_str() {
            Some("hello") => tracing::info!("connected to Slack by Socket Mode"),
            Some("disconnect") => {
                return match envelope["reason"].as_str() {
                    Some("warning" | "refresh_requested") => Ok(ControlFlow::Break(())),
                    _ => Err("Slack hung up; check that Socket Mode is on".into()),
                };
            }
            _ if envelope["envelope_id"].is_string() => {
                let acknowledgement = acknowledge(self.slack_app.clone(), envelope);
                self.acknowledgements.push(Box::pin(acknowledgement));
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    async fn send(&mut self, message: Message) -> Result<(), CallError> {
        match timeout(TIMEOUT, self.socket.send(message)).await {
            Ok(Ok(())) => Ok(()),
            _ => Err("connection lost".into()),
        }
    }
}

/// `None` leaves the envelope for Slack to send again.
async fn acknowledge(slack_app: SlackApp, envelope: Value) -> Option<Value> {
    let id = &envelope["envelope_id"];
    match slack_app.answer(&envelope["payload"]).await {
        Acknowledgement::Empty => Some(json!({"envelope_id": id})),
        Acknowledgement::Body(body) => Some(json!({"envelope_id": id, "payload": body})),
        Acknowledgement::Withheld => None,
    }
}
