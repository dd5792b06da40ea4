//! A stand-in for a destination that is only a URL. Each kind's rules are in its own file.

use std::ops::Deref;
use std::sync::Mutex;

use super::endpoint::{Endpoint, Refusal};
use super::http::{Reply, Request};
use super::inbox::Inbox;

/// Made by `Webhook::slack`, `Webhook::teams`, `Webhook::signed` or `Webhook::ntfy`. Faults and
/// recorded requests are those of its [`Endpoint`].
pub struct Webhook {
    /// The destination's `kind` in the configuration.
    pub kind: &'static str,
    pub url: String,
    pub secret: Option<String>,
    pub inbox: Inbox,
    endpoint: Endpoint,
}

impl Webhook {
    pub(super) fn start(
        kind: &'static str,
        path: &str,
        receive: impl FnMut(&Request, &Inbox) -> Result<Reply, Refusal> + Send + 'static,
    ) -> Self {
        let inbox = Inbox::new(kind);
        let receive = Mutex::new(receive);
        let shared = inbox.clone();
        let endpoint = Endpoint::start(kind, move |request| {
            receive.lock().unwrap()(request, &shared)
        });
        Self {
            kind,
            url: endpoint.url(path),
            secret: None,
            inbox,
            endpoint,
        }
    }
}

impl Deref for Webhook {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}
