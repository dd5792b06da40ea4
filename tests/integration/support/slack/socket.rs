//! Slack's end of Socket Mode.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::{self, Error, Message};

use crate::support::SECRET;
use crate::support::wait::{eventually, eventually_some};

const PING_INTERVAL: Duration = Duration::from_secs(5);

pub struct Socket {
    pub(super) tickets: Tickets,
}

/// Hands out URLs that work for one connection each.
#[derive(Clone)]
pub struct Tickets {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    unused_tickets: HashSet<String>,
    /// The way to the newest connection. Dropping it cuts that connection.
    newest: Option<Sender<Value>>,
    older: Vec<Sender<Value>>,
    acknowledgements: HashMap<String, Value>,
    advertised: Option<String>,
    serial: usize,
}

impl Tickets {
    pub fn issue(&self) -> String {
        let mut state = self.state.lock().unwrap();
        state.serial += 1;
        let query = format!("ticket={SECRET}-{}", state.serial);
        state.unused_tickets.insert(query.clone());
        match &state.advertised {
            Some(authority) => format!("wss://{authority}/link/?{query}"),
            None => format!("ws://{}/link/?{query}", self.address),
        }
    }
}

impl Socket {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let tickets = Tickets {
            address: listener.local_addr().unwrap(),
            state: Arc::default(),
        };
        let state = tickets.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve(stream, &state));
            }
        });
        Self { tickets }
    }

    /// Sends an envelope, and returns the payload of its acknowledgement.
    #[track_caller]
    pub fn deliver(&self, kind: &str, payload: &Value) -> Value {
        let id = self.send(kind, payload);
        eventually_some("the envelope is acknowledged", || self.acknowledgement(&id))
    }

    pub fn acknowledgement(&self, envelope: &str) -> Option<Value> {
        self.tickets
            .state
            .lock()
            .unwrap()
            .acknowledgements
            .remove(envelope)
    }

    /// Returns the envelope's id.
    #[track_caller]
    pub fn send(&self, kind: &str, payload: &Value) -> String {
        let state = &self.tickets.state;
        eventually("a socket is open", || {
            state.lock().unwrap().newest.is_some()
        });
        let mut state = state.lock().unwrap();
        state.serial += 1;
        let id = format!("envelope-{}", state.serial);
        let envelope = json!({
            "envelope_id": id, "type": kind, "payload": payload,
            "accepts_response_payload": kind != "events_api",
        });
        let socket = state.newest.as_ref().unwrap();
        socket
            .send(envelope)
            .expect("the socket should still be open");
        id
    }

    /// Hands out `wss://` URLs with this host and port from now on.
    pub fn advertise(&self, authority: &str) {
        self.tickets.state.lock().unwrap().advertised = Some(authority.to_owned());
    }

    /// Asks for a new connection, as Slack does every few hours. Later envelopes wait for it.
    pub fn request_refresh(&self) {
        let mut state = self.tickets.state.lock().unwrap();
        let old = state.newest.take().expect("a socket should be open");
        old.send(json!({"type": "disconnect", "reason": "refresh_requested"}))
            .unwrap();
        state.older.push(old);
    }

    /// Drops the connection without a word.
    pub fn cut(&self) {
        let mut state = self.tickets.state.lock().unwrap();
        state.newest.take().expect("a socket should be open");
    }
}

/// Runs one connection until either side ends it.
fn serve(stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let check_ticket = |request: &Request, response: Response| {
        let ticket = request.uri().query().unwrap_or_default();
        let is_valid = state.lock().unwrap().unused_tickets.remove(ticket);
        if is_valid {
            Ok(response)
        } else {
            Err(ErrorResponse::new(Some("unknown or used ticket".into())))
        }
    };
    let mut socket = tungstenite::accept_hdr(stream, check_ticket).ok()?;
    socket
        .get_ref()
        .set_read_timeout(Some(Duration::from_millis(10)))
        .ok()?;
    let (sender, frames) = mpsc::channel();
    let app = json!({"app_id": "A0001"});
    let hello = json!({"type": "hello", "num_connections": 1, "connection_info": app});
    sender.send(hello).ok()?;
    state.lock().unwrap().newest = Some(sender);

    let mut pinged = Instant::now();
    loop {
        match frames.try_recv() {
            Ok(frame) => socket.send(Message::text(frame.to_string())).ok()?,
            Err(TryRecvError::Disconnected) => return None,
            Err(TryRecvError::Empty) if pinged.elapsed() > PING_INTERVAL => {
                pinged = Instant::now();
                socket.send(Message::Ping(Default::default())).ok()?;
            }
            Err(TryRecvError::Empty) => {}
        }
        match socket.read() {
            Ok(Message::Text(text)) => {
                let frame: Value = serde_json::from_str(&text).ok()?;
                let id = frame["envelope_id"].as_str()?.to_owned();
                let mut state = state.lock().unwrap();
                state.acknowledgements.insert(id, frame["payload"].clone());
            }
            Ok(_) => {}
            Err(Error::Io(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => return None,
        }
    }
}
