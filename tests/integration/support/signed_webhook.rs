//! A Standard Webhooks receiver. Like a good one, it verifies signatures and acts once on each
//! `webhook-id`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use ring::hmac;

use super::SECRET;
use super::endpoint::Refusal;
use super::http::{Reply, Request};
use super::inbox::{Kind, Message};
use super::webhook::Webhook;

const MAX_SKEW_SECONDS: u64 = 300;
const MAX_BODY_BYTES: usize = 20_000;

impl Webhook {
    pub fn signed() -> Self {
        let secret = format!("whsec_{SECRET}AbCdEfGhIjKlMnOpQrStUvWxYz");
        let key = secret.clone();
        let mut webhook = Self::start(
            "webhook",
            &format!("/hooks/{SECRET}"),
            move |request, inbox| {
                let id =
                    verify(request, &key).map_err(|why| Refusal::new(Reply::status(401), why))?;
                let event =
                    read_event(request, id).map_err(|why| Refusal::new(Reply::status(400), why))?;
                let received = inbox.messages();
                match received.iter().find(|earlier| earlier.id == event.id) {
                    None => inbox.push(event),
                    Some(earlier) if earlier.payload == event.payload => {}
                    Some(_) => {
                        return Err(Refusal::new(
                            Reply::status(409),
                            "the id was used for another body",
                        ));
                    }
                }
                Ok(Reply::status(204))
            },
        );
        webhook.secret = Some(secret);
        webhook
    }
}

/// Returns the event's id.
fn verify<'a>(request: &'a Request, secret: &str) -> Result<&'a str, String> {
    let header = |name| {
        request
            .header(name)
            .ok_or_else(|| format!("no {name} header"))
    };
    let id = header("webhook-id")?;
    let timestamp = header("webhook-timestamp")?;
    if id.is_empty() || id.contains('.') {
        return Err(format!("the id {id:?} is empty or has a dot"));
    }
    if !timestamp
        .parse()
        .is_ok_and(|sent| Timestamp::now().as_second().abs_diff(sent) <= MAX_SKEW_SECONDS)
    {
        return Err(format!("the timestamp {timestamp} is not now"));
    }
    let expected = signature(secret, id, timestamp, &request.body);
    if !header("webhook-signature")?
        .split(' ')
        .any(|given| given == expected)
    {
        return Err("the signature is wrong".to_owned());
    }
    Ok(id)
}

fn signature(secret: &str, id: &str, timestamp: &str, body: &[u8]) -> String {
    let key_bytes = STANDARD
        .decode(secret.trim_start_matches("whsec_"))
        .unwrap();
    let key = hmac::Key::new(hmac::HMAC_SHA256, &key_bytes);
    let signed = [id.as_bytes(), b".", timestamp.as_bytes(), b".", body].concat();
    format!("v1,{}", STANDARD.encode(hmac::sign(&key, &signed)))
}

fn read_event(request: &Request, id: &str) -> Result<Message, String> {
    if request.body.len() > MAX_BODY_BYTES {
        return Err(format!("the body has {} bytes", request.body.len()));
    }
    let payload = request.json()?;
    let kind = match payload["type"].as_str() {
        Some("incident.new" | "trip.disrupted" | "sending.held") => Kind::New,
        Some("incident.updated") => Kind::Update,
        Some("incident.cleared" | "trip.recovered" | "sending.resumed") => Kind::Cleared,
        _ => return Err(format!("unknown event type {}", payload["type"])),
    };
    if payload["timestamp"]
        .as_str()
        .is_none_or(|time| time.parse::<Timestamp>().is_err())
    {
        return Err("the event has no RFC 3339 timestamp".to_owned());
    }
    let main_key = match payload["type"].as_str().and_then(|it| it.split('.').next()) {
        Some("trip") => "text",
        Some("sending") => "service",
        _ => "header",
    };
    let text = payload["data"][main_key]
        .as_str()
        .ok_or("the event has no header")?
        .to_owned();
    Ok(Message {
        kind,
        text,
        pings: false,
        id: Some(id.to_owned()),
        payload,
    })
}

#[test]
fn the_stand_in_reproduces_the_published_signature() {
    let secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
    let signed = signature(
        secret,
        "msg_p5jXN8AQM9LWM0D4loKWxJek",
        "1614265330",
        br#"{"test": 2432232314}"#,
    );
    assert_eq!(signed, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}
