//! Destinations that note what reaches them, and answer as the scenario's faults say.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use linewatch_core::commute::{Account, Audience, Placement, Posted, Service};
use linewatch_core::delivery::{Bucket, Content, HoldScope, Next, Pace, SendError};
use linewatch_core::message::{Card, Tone};
use tokio::time::sleep;
use xxhash_rust::xxh3::xxh3_64;

use super::scenario::{ALERTS, ChannelFault, DESTINATIONS, FaultKind, LISTED, State};
use super::scene::{Sabotage, Scene, panic_on_purpose};
use super::trace::{Answer, ClaimId, Event, ProcessId, Request};
use crate::ports::Channel;

const TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_secs(4);

/// For the requests of one claim.
pub struct Recipient {
    pub scene: Arc<Scene>,
    pub replica: usize,
    pub sender: ProcessId,
    pub claim: ClaimId,
    pub claimed_at: Duration,
    pub requests: Cell<usize>,
}

impl Recipient {
    fn audience(&self) -> Audience {
        DESTINATIONS[self.claim.destination]
    }

    fn fault(&self) -> Option<ChannelFault> {
        let pick = |kind| match kind {
            FaultKind::Channel(number, fault) if number == self.claim.destination => Some(fault),
            _ => None,
        };
        self.scene.fault(pick).map(|(fault, _)| fault)
    }

    fn read(&self, content: &Content, answer: Answer) -> Request {
        let number = self.requests.get() + 1;
        self.requests.set(number);
        let mut request = Request {
            sender: self.sender,
            claim: self.claim,
            claimed_at: self.claimed_at,
            number,
            states: Vec::new(),
            event: None,
            root: None,
            is_edit: false,
            takes_effect: answer == Answer::Ok || (answer == Answer::InDoubt && fastrand::bool()),
            answer,
        };
        match content {
            Content::Event { id, body } => {
                request.states = states_in(body, body.contains("incident.cleared"));
                request.event = Some((id.clone(), xxh3_64(body.as_bytes())));
            }
            Content::Card {
                card, placement, ..
            } => {
                request.states = states_in(&news_of(card), card.tone == Tone::Over);
                request.is_edit = matches!(placement, Placement::Edit { .. });
                let has_threads = self.audience() == Audience::Threaded;
                request.root = match placement {
                    Placement::Edit { root } => Some(root.id.clone()),
                    Placement::TopLevel if has_threads && card.lines.is_empty() => {
                        Some(format!("{}.{number}", self.claim.epoch))
                    }
                    _ => None,
                };
            }
        }
        request
    }
}

/// Leaves out the earlier words of an update, and the other alerts that an all-clear recalls.
fn news_of(card: &Card) -> String {
    let is_news =
        |text: &&String| !text.starts_with("Was:") && !text.starts_with("Still reported:");
    let lines = card.lines.iter().map(|line| &line.text);
    let texts = card.paragraphs.iter().filter(is_news).chain(lines);
    texts.map(String::as_str).collect()
}

fn states_in(text: &str, is_over: bool) -> Vec<(&'static str, State)> {
    let state_of = |(name, _): &(&'static str, &str)| {
        let is_named = |(_, word): &&(State, &str)| text.contains(&format!("{name} {word}"));
        let (state, _) = LISTED.iter().rfind(is_named)?;
        Some((*name, if is_over { State::Over } else { *state }))
    };
    ALERTS.iter().filter_map(state_of).collect()
}

async fn travel() {
    sleep(Duration::from_millis(fastrand::u64(1..200))).await;
}

#[async_trait(?Send)]
impl Channel for Recipient {
    fn kind(&self) -> &'static str {
        "console"
    }

    fn pace(&self, _: &Placement) -> Pace {
        let bucket = |key, burst| Some(Bucket::new(key, burst, Duration::from_secs(1)));
        match self.audience() {
            Audience::Machine => Pace::default(),
            Audience::Flat | Audience::Replacing | Audience::Replying => Pace {
                own: bucket("own", 2),
                ..Pace::default()
            },
            Audience::Threaded => Pace {
                shared: bucket("workspace", 2),
                ..Pace::default()
            },
        }
    }

    fn hold_scope(&self) -> Option<HoldScope> {
        (self.audience() == Audience::Threaded).then(|| HoldScope {
            account: Account {
                service: Service::Slack,
                workspace: "workspace".into(),
            },
            credential: String::new(),
        })
    }

    async fn send(&self, content: Content) -> Result<Option<Posted>, SendError> {
        use ChannelFault::*;
        self.scene.sending[self.replica].notify_waiters();
        // If the sender freezes meanwhile, the request arrives only after the thaw.
        travel().await;
        let is_rich = matches!(content, Content::Card { plain: false, .. });
        let fault = self.fault();
        let fault = fault.filter(|fault| is_rich || !matches!(fault, RefusesRichText));
        let answer = match fault {
            None | Some(Slow) => Answer::Ok,
            Some(Throttles) => Answer::Throttled(RETRY_AFTER),
            Some(Refuses | RefusesRichText | RefusesApp) => Answer::Refused,
            Some(Fails | TimesOut | Panics) => Answer::InDoubt,
        };
        let request = self.read(&content, answer);
        let posted = request.root.clone().map(|id| Posted {
            conversation: "channel".into(),
            id,
        });
        self.scene.note(Event::Request(request));
        match fault {
            Some(TimesOut) => sleep(TIMEOUT).await,
            Some(Slow) => sleep(TIMEOUT / 2).await,
            _ => travel().await,
        }
        match fault {
            None | Some(Slow) => Ok(posted),
            Some(Fails) if self.scene.sabotage == Some(Sabotage::FailureIsSent) => Ok(posted),
            Some(Throttles) => Err(SendError::refused(Next::Wait(RETRY_AFTER), "HTTP 429")),
            Some(Refuses) => Err(SendError::refused(Next::BackOffSlowly, "HTTP 404")),
            Some(RefusesRichText) => Err(SendError::refused(Next::PlainText, "HTTP 400")),
            Some(RefusesApp) => Err(SendError::refused(Next::Hold, "invalid_auth")),
            Some(Fails | TimesOut) => Err(SendError::in_doubt("no good answer")),
            Some(Panics) => panic_on_purpose(),
        }
    }
}
