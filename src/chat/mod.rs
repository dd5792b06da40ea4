//! Commuters subscribe themselves. Slack and Teams share one command language and one set of handlers, and differ
//! only in transport and rendering.

mod command;
mod commutes;
mod handlers;
mod questions;
pub mod slack;
mod subscribe;
mod suggest;
pub mod teams;
mod unsubscribe;

use std::sync::Arc;

use linewatch_core::transit::Zone;
use tokio::sync::watch;

pub use command::{Command, Wish};
pub use commutes::Commute;
pub use suggest::NameKind;

use crate::channels::Channels;
use crate::config::Config;
use crate::store::{Db, StoredDestination, WorldCache};

const DATABASE_APOLOGY: &str = "I cannot reach my database just now. Please try again in a minute.";

pub struct Chat {
    pub db: Db,
    pub client: reqwest::Client,
    pub channels: Channels,
    pub configs: watch::Receiver<Arc<Config>>,
    pub world: WorldCache,
    /// Tells the notifier that some destination has become due.
    pub wake: Box<dyn Fn() + Send + Sync>,
    /// Each request that is still being acted on holds a receiver.
    pub in_hand: watch::Sender<()>,
}

/// Who is asking, and where. A transport builds it from a verified request alone, and handlers touch no other place.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The person's own conversation with the bot, or else the channel.
    pub place: StoredDestination,
    pub is_personal: bool,
    pub timezone: Option<Zone>,
    /// What people type before a command: "/commute " or nothing.
    pub prefix: &'static str,
}

/// Plain text. It may hold feed text and what the person typed, so transports must not read markup in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    /// What the caller changed, in words that follow their name. In a channel it is announced to everyone.
    pub change: Option<String>,
    /// The transport should offer its subscribe form.
    pub offers_form: bool,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

impl Chat {
    /// For work that goes on after its request is acknowledged. Nobody will send that request again.
    fn spawn(&self, work: impl Future<Output = ()> + 'static) {
        let in_hand = self.in_hand.subscribe();
        actix_rt::spawn(async move {
            work.await;
            drop(in_hand);
        });
    }

    /// Waits until no request is being acted on.
    pub async fn finish(&self) {
        self.in_hand.closed().await;
    }

    pub fn config(&self) -> Arc<Config> {
        self.configs.borrow().clone()
    }
}
