//! A strict stand-in for an SMTP server that wants a login.
//!
//! Each mail is passed on to an [`Endpoint`], so that it is recorded and fails on demand as any
//! request does. A 410 from there is given as a 550 for the recipient, and another error as a 451.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mail_parser::{MessageParser, PartType};
use serde_json::json;

use super::endpoint::{Endpoint, Refusal};
use super::http::Reply;
use super::inbox::{Inbox, Message};
use super::webhook::Webhook;

pub const FROM: &str = "alerts@linewatch.example";
pub const TO: &str = "rider@home.example";
const LOGIN: &str = "\0linewatch\0s3cr3t/pass";

pub struct MailServer {
    /// With the login.
    pub url: String,
    pub inbox: Inbox,
    relay: Arc<Relay>,
    receiver: Webhook,
}

struct Relay {
    receiver_address: String,
    will_fail: Box<dyn Fn() -> bool + Send + Sync>,
    /// A command, and the answer that it gets in place of the usual one.
    refusal: Mutex<Option<(&'static str, &'static str)>>,
}

impl MailServer {
    pub fn start() -> Self {
        let receiver = Webhook::start("mail", "", |request, inbox| {
            let message = read(&request.body).map_err(|why| Refusal::new(Reply::status(400), why));
            inbox.push(message?);
            Ok(Reply::status(200))
        });
        let relay = Arc::new(Relay {
            receiver_address: receiver.url.replace("http://", ""),
            will_fail: Box::new(receiver.will_fail()),
            refusal: Mutex::default(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let alive = Arc::downgrade(&relay);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(relay) = alive.upgrade() else { break };
                thread::spawn(move || relay.serve(&stream));
            }
        });
        Self {
            url: format!("smtp://linewatch:s3cr3t%2Fpass@{address}"),
            inbox: receiver.inbox.clone(),
            relay,
            receiver,
        }
    }

    /// Answers a command such as `AUTH` or `MAIL` so, until `accept_all`.
    pub fn refuse(&self, command: &'static str, answer: &'static str) {
        *self.relay.refusal.lock().unwrap() = Some((command, answer));
    }

    pub fn accept_all(&self) {
        *self.relay.refusal.lock().unwrap() = None;
    }
}

impl Deref for MailServer {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.receiver
    }
}

impl Relay {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let expected = [
            "EHLO ".to_owned(),
            format!("AUTH PLAIN {}\r\n", BASE64_STANDARD.encode(LOGIN)),
            format!("MAIL FROM:<{FROM}>\r\n"),
            format!("RCPT TO:<{TO}>\r\n"),
            "DATA\r\n".to_owned(),
        ];
        let mut reader = BufReader::new(stream);
        let mut say = |answer: &str| stream.write_all(format!("{answer}\r\n").as_bytes());
        say("220 mail.example")?;
        for expected in expected {
            let line = read_line(&mut reader)?;
            let refusal = *self.refusal.lock().unwrap();
            if let Some((_, answer)) = refusal.filter(|(command, _)| line.starts_with(command)) {
                return say(answer);
            }
            if !line.starts_with(&expected) {
                return say("503 5.5.1 Not what was expected");
            }
            say(match &line[..4] {
                "EHLO" => "250-mail.example\r\n250 AUTH PLAIN",
                "AUTH" => "235 2.7.0 Welcome",
                "RCPT" if (self.will_fail)() => return say(self.pass_on("")?),
                "DATA" => "354 Go on",
                _ => "250 2.1.0 OK",
            })?;
        }
        let mut mail = String::new();
        loop {
            match read_line(&mut reader)?.as_str() {
                ".\r\n" => return say(self.pass_on(&mail)?),
                line => mail += line.strip_prefix('.').unwrap_or(line),
            }
        }
    }

    fn pass_on(&self, mail: &str) -> io::Result<&'static str> {
        let mut receiver = TcpStream::connect(&self.receiver_address)?;
        let length = mail.len();
        let request = format!("POST / HTTP/1.0\r\ncontent-length: {length}\r\n\r\n{mail}");
        receiver.write_all(request.as_bytes())?;
        let status_line = read_line(&mut BufReader::new(&receiver))?;
        Ok(match status_line.split(' ').nth(1) {
            Some("200") => "250 2.0.0 Queued",
            Some("410") => "550 5.1.1 No such user",
            _ => "451 4.3.0 Try later, s3cr3t/pass",
        })
    }
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    match reader.read_line(&mut line)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(line),
    }
}

/// The payload has the decoded `subject`, `text` and `html`, and `in_reply_to` and `references`.
fn read(raw: &[u8]) -> Result<Message, String> {
    let source = String::from_utf8_lossy(raw);
    let mail = MessageParser::new().parse(raw).ok_or("it is not a mail")?;
    let html = mail.parts.iter().find_map(|part| match &part.body {
        PartType::Html(html) => Some(html.as_ref()),
        _ => None,
    });
    let is_valid_line = |line: &str| line.len() <= 998 && !line.contains(['\r', '\n']);
    let is_automatic = source.contains("\r\nAuto-Submitted: auto-generated\r\n");
    let rules = [
        (raw.is_ascii(), "8BITMIME was not offered"),
        (raw.len() < 100_000, "Gmail would cut it off"),
        (
            source.split("\r\n").all(is_valid_line),
            "a line is not valid",
        ),
        (
            mail.date().is_some() && mail.from().is_some(),
            "no date or sender",
        ),
        (mail.message_id().is_some(), "no Message-ID"),
        (
            mail.bcc().is_none() && mail.cc().is_none(),
            "another recipient",
        ),
        (is_automatic, "it would get out-of-office replies"),
    ];
    if let Some((_, why)) = rules.iter().find(|(is_kept, _)| !is_kept) {
        return Err((*why).to_owned());
    }
    let text = mail.body_text(0).ok_or("no text")?.replace("\r\n", "\n");
    let payload = json!({
        "subject": mail.subject().ok_or("no subject")?,
        "text": text,
        "html": html,
        "in_reply_to": mail.in_reply_to().as_text(),
        "references": mail.references().as_text(),
    });
    Ok(Message {
        id: mail.message_id().map(str::to_owned),
        ..Message::for_people(text, false, payload)
    })
}
