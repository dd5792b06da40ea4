//! A card as a mail: its headers, its text and its HTML.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lettre::Message;
use lettre::error::Error;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart, SinglePart};
use linewatch_core::commute::Placement;
use linewatch_core::message::Card;
use linewatch_core::transit::text;
use xxhash_rust::xxh3::xxh3_64;

use super::html;
use crate::channels::fit;
use crate::config::channel::Outgoing;

/// With its HTML, a mail then stays well under the 100 KB at which Gmail cuts one off.
const TEXT_BYTES: usize = 16_000;
const SUBJECT_CHARS: usize = 150;
/// In base64 and after `Subject: `, these fit the 76 columns of a line with an encoded word.
const ENCODED_WORD_BYTES: usize = 39;

pub fn mail(from: &Mailbox, to: &Mailbox, message: Outgoing) -> Result<Message, Error> {
    let card = fit::within(message.card, Card::clone, |card| {
        card.to_string().len() <= TEXT_BYTES
    });
    let root = match message.placement {
        Placement::TopLevel => None,
        Placement::Reply { root, .. } | Placement::Edit { root } => Some(root),
    };
    let title = root.map_or(&message.card.title, |root| &root.conversation);
    let header = |name, value: &str| {
        HeaderValue::new(HeaderName::new_from_ascii_str(name), value.to_owned())
    };
    let mut mail = Message::builder()
        .from(from.clone())
        .to(to.clone())
        .message_id(Some(message_id(&message.label.id, from, to)))
        .raw_header(subject(title))
        .raw_header(header("Auto-Submitted", "auto-generated"))
        // Exchange reads this one instead.
        .raw_header(header("X-Auto-Response-Suppress", "OOF, AutoReply"));
    // A second attempt at the first mail is its own root.
    if let Some(root) = root.filter(|root| root.id != message.label.id) {
        let parent = message_id(&root.id, from, to);
        mail = mail.in_reply_to(parent.clone()).references(parent);
    }
    let text = format!("{card}\n");
    if message.plain {
        return mail.singlepart(SinglePart::plain(text));
    }
    mail.multipart(MultiPart::alternative_plain_html(text, html::render(&card)))
}

/// Two addresses may lead to one mailbox, which would drop a second mail with the same id.
fn message_id(id: &str, from: &Mailbox, to: &Mailbox) -> String {
    let recipient = xxh3_64(to.email.to_string().as_bytes()) >> 32;
    let domain = Some(from.email.domain()).filter(|domain| domain.is_ascii());
    let domain = domain.unwrap_or("linewatch.invalid");
    format!("<{id}.{recipient:08x}@{domain}>")
}

fn subject(title: &str) -> HeaderValue {
    let name = HeaderName::new_from_ascii_str("Subject");
    let subject = text::shorten(&fit::printable(title), SUBJECT_CHARS);
    if !subject.contains("=?") {
        return HeaderValue::new(name, subject);
    }
    // lettre would leave `=?...?=` as it is, and the reader's program would decode it.
    let mut words = Vec::new();
    let mut rest = subject.as_str();
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.floor_char_boundary(ENCODED_WORD_BYTES));
        words.push(format!("=?utf-8?b?{}?=", BASE64_STANDARD.encode(word)));
        rest = after;
    }
    HeaderValue::dangerous_new_pre_encoded(name, subject, words.join("\r\n "))
}
