//! Socket Mode: Slack's requests arrive over a connection that we open, so no public URL is needed.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::{Instant, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config,
};
use url::Url;

use super::{MAX_REQUEST_BYTES, SlackApp};
use crate::app::App;
use crate::channels::slack::{CallError, Methods};
use crate::config::{Secret, Slack};
use crate::net;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Connecting, a write, and the last requests on a connection that is being replaced each get this long.
const TIMEOUT: Duration = Duration::from_secs(10);
const PING_EVERY: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(40);
const DEAD_TOKEN: [&str; 5] = [
    "not_authed",
    "invalid_auth",
    "account_inactive",
    "user_removed_from_team",
    "team_disabled",
];
/// `invalid_auth` is also what a blocked address gets, which can be mended without us.
const DEAD_TOKEN_PAUSE: Duration = Duration::from_secs(900);

/// Stays connected while there is an `app_token`, and starts again when the `[slack]` table changes.
pub async fn run_socket_mode(app: Arc<App>) {
    let (mut configs, slack_app) = (
        app.configs.clone(),
        SlackApp {
            app,
            memory: Arc::default(),
        },
    );
    loop {
        let slack = configs.borrow().slack.clone();
        let connected = async {
            match &slack.app_token {
                Some(token) => stay_connected(&slack_app, &slack, token).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = connected => {}
            changed = configs.wait_for(|config| config.slack != slack) => if changed.is_err() { return },
        }
    }
}

async fn stay_connected(slack_app: &SlackApp, slack: &Slack, token: &Secret) {
    let mut pause = FIRST_PAUSE;
    loop {
        let started = Instant::now();
        let ending = async {
            let mut connection = Connection::open(slack_app, slack, token).await?;
            connection.serve().await?;
            // The old connection goes on answering while its replacement opens.
            actix_rt::spawn(async move {
                timeout(TIMEOUT, async { while connection.serve().await.is_ok() {} }).await
            });
            Ok::<(), CallError>(())
        };
        let ending = ending.await;
        if started.elapsed() > LONGEST_PAUSE {
            pause = FIRST_PAUSE;
        }
        let wait = match ending {
            Ok(()) => FIRST_PAUSE,
            Err(error) if DEAD_TOKEN.contains(&error.cause.as_str()) => {
                tracing::error!(%error, "Slack refuses `app_token`; it must be an xapp- token with connections:write");
                DEAD_TOKEN_PAUSE
            }
            Err(error) => {
                tracing::warn!(%error, "Slack's Socket Mode is not connected; trying again");
                pause = (pause * 2).min(LONGEST_PAUSE);
                pause.max(error.retry_after.unwrap_or_default())
            }
        };
        sleep(wait).await;
    }
}

struct Connection {
    slack_app: SlackApp,
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    acknowledgements: FuturesUnordered<LocalBoxFuture<'static, Value>>,
}

impl Connection {
    /// The URL holds a ticket, so no error quotes it or the library's own message.
    async fn open(slack_app: &SlackApp, slack: &Slack, token: &Secret) -> Result<Self, CallError> {
        let opened = Methods {
            client: &slack_app.app.client,
            slack,
        }
        .form(Some(token), "apps.connections.open", &[])
        .await?;
        let url = opened["url"].as_str().and_then(|url| Url::parse(url).ok());
        let url = url
            .filter(|url| slack.owns(url))
            .ok_or("the socket's URL is not Slack's")?;
        let tls = Connector::Rustls(Arc::new(
            net::tls_config().map_err(|_| "cannot set up TLS")?,
        ));
        let limits = WebSocketConfig::default().max_message_size(Some(MAX_REQUEST_BYTES));
        let connecting = connect_async_tls_with_config(url.as_str(), Some(limits), true, Some(tls));
        let (socket, _) = timeout(TIMEOUT, connecting)
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or("could not connect")?;
        Ok(Self {
            slack_app: slack_app.clone(),
            socket,
            acknowledgements: FuturesUnordered::new(),
        })
    }

    /// Returns well when Slack asks for a new connection.
    async fn serve(&mut self) -> Result<(), CallError> {
        let (mut pings, mut heard_at) = (
            interval_at(Instant::now() + PING_EVERY, PING_EVERY),
            Instant::now(),
        );
        loop {
            let outgoing = tokio::select! {
                frame = self.socket.next() => {
                    heard_at = Instant::now();
                    let Message::Text(text) = frame.and_then(Result::ok).ok_or("connection lost")? else { continue };
                    let frame: Value = serde_json::from_str(&text).unwrap_or_default();
                    match (frame["type"].as_str(), frame["reason"].as_str()) {
                        (Some("hello"), _) => tracing::info!("connected to Slack by Socket Mode"),
                        (Some("disconnect"), Some("warning" | "refresh_requested")) => return Ok(()),
                        (Some("disconnect"), _) => return Err("Slack hung up; check that Socket Mode is on".into()),
                        _ => self.accept(frame),
                    }
                    continue;
                }
                Some(acknowledgement) = self.acknowledgements.next() => Message::text(acknowledgement.to_string()),
                _ = pings.tick() => match heard_at.elapsed() > LONGEST_SILENCE {
                    true => return Err("Slack has gone silent".into()),
                    false => Message::Ping(Default::default()),
                },
            };
            timeout(TIMEOUT, self.socket.send(outgoing))
                .await
                .ok()
                .and_then(Result::ok)
                .ok_or("connection lost")?;
        }
    }

    fn accept(&mut self, envelope: Value) {
        if !envelope["envelope_id"].is_string() {
            return;
        }
        let slack_app = self.slack_app.clone();
        self.acknowledgements.push(Box::pin(async move {
            let mut acknowledgement = json!({"envelope_id": envelope["envelope_id"]});
            if let Some(body) = slack_app.answer(&envelope["payload"]).await {
                acknowledgement["payload"] = body;
            }
            acknowledgement
        }));
    }
}
