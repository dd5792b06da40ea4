//! What all stand-ins share: they record requests, fail on demand, and fail the test if they had to
//! refuse one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::http::{Reply, Request, Server};
use super::wait::eventually;

/// A request that the real service would not accept: what it would answer, and why.
pub struct Refusal {
    pub reply: Reply,
    pub why: String,
}

impl Refusal {
    pub fn new(reply: Reply, why: impl Into<String>) -> Self {
        Self {
            reply,
            why: why.into(),
        }
    }
}

#[derive(Clone)]
enum Fault {
    Answer(Reply),
    AcceptThenHang,
}

#[derive(Default)]
struct State {
    requests: Vec<Request>,
    refusals: Vec<String>,
    next_faults: VecDeque<Fault>,
    lasting_fault: Option<Fault>,
}

pub struct Endpoint {
    name: &'static str,
    state: Arc<Mutex<State>>,
    server: Server,
}

impl Endpoint {
    pub fn start(
        name: &'static str,
        handler: impl Fn(&Request) -> Result<Reply, Refusal> + Send + Sync + 'static,
    ) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let server = Server::start(move |request| {
            let mut state = shared.lock().unwrap();
            state.requests.push(request.clone());
            let fault = state
                .next_faults
                .pop_front()
                .or_else(|| state.lasting_fault.clone());
            if let Some(Fault::Answer(reply)) = fault {
                return reply;
            }
            let reply = handler(&request).unwrap_or_else(|refusal| {
                let body = String::from_utf8_lossy(&request.body);
                state.refusals.push(format!(
                    "{}: {} {} {body}",
                    refusal.why, request.method, request.path
                ));
                refusal.reply
            });
            if fault.is_some() {
                Reply::hang()
            } else {
                reply
            }
        });
        Self {
            name,
            state,
            server,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.origin)
    }

    /// Gives every request this reply, and does nothing else with it, until `recover`.
    pub fn fail(&self, reply: Reply) {
        self.state().lasting_fault = Some(Fault::Answer(reply));
    }

    /// The same for one request. Calls queue up.
    pub fn fail_next(&self, reply: Reply) {
        self.state().next_faults.push_back(Fault::Answer(reply));
    }

    /// Acts on the next request but never answers it, so that the sender cannot know whether it
    /// arrived.
    pub fn accept_next_then_hang(&self) {
        self.state().next_faults.push_back(Fault::AcceptThenHang);
    }

    /// For a stand-in that must know before a request is complete whether it is to fail.
    pub(super) fn will_fail(&self) -> impl Fn() -> bool + Send + Sync + 'static {
        let state = self.state.clone();
        move || {
            let state = state.lock().unwrap();
            let fault = state.next_faults.front().or(state.lasting_fault.as_ref());
            matches!(fault, Some(Fault::Answer(_)))
        }
    }

    pub fn recover(&self) {
        self.state().lasting_fault = None;
    }

    /// Every request so far, failed ones included.
    pub fn requests(&self) -> Vec<Request> {
        self.state().requests.clone()
    }

    pub fn request_count(&self) -> usize {
        self.state().requests.len()
    }

    /// The time from request number `index`, counted from 0, to the one after it.
    pub fn pause_after(&self, index: usize) -> Duration {
        let requests = self.requests();
        requests[index + 1].arrived - requests[index].arrived
    }

    /// Waits until `total` requests have arrived since the start.
    #[track_caller]
    pub fn wait_for_requests(&self, total: usize) {
        eventually(&format!("{} has had {total} requests", self.name), || {
            self.request_count() >= total
        });
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        let Ok(refusals) = self.state.lock().map(|state| state.refusals.join("\n")) else {
            return;
        };
        if !refusals.is_empty() {
            eprintln!("---- {} refused ----\n{refusals}", self.name);
            assert!(thread::panicking(), "{} had to refuse a request", self.name);
        }
    }
}
