//! SIRI's Situation Exchange and General Message, in XML or JSON, with or without their envelopes.
//!
//! A situation is narrowed by its lines, stops, journeys, modes, directions and sections (`scope`),
//! and by its days of the week (`days`). A value that we cannot place narrows nothing. One whose
//! `Audience` is staff or authorities is never stored.
//!
//! A general message on the channel `Commercial` is no alert. Its `ValidUntilTime` ends it quietly
//! and is never shown, since the trouble may last longer. A cancellation ends it at once.
//!
//! An answer with `MoreData` is only a part, and the rest is asked for under a new `requestorId`.
//! Where a server can narrow its answer, as Entur's does by `datasetId`, the URL should do so.

mod days;
pub mod json;
mod message;
mod modes;
pub mod pages;
mod scope;
mod situation;
mod values;
pub mod xml;

use self::values::{flag, time};
use super::element::Element;
use super::error::FeedError;
use super::listing::Listing;
use super::wrong_body;
use crate::config::Format;

const SITUATION: &str = "PtSituationElement";
const SITUATION_DELIVERY: &str = "SituationExchangeDelivery";
const MESSAGE_DELIVERY: &str = "GeneralMessageDelivery";
const MESSAGES: [&str; 2] = ["GeneralMessage", "InfoMessage"];
const CANCELLATIONS: [&str; 2] = ["GeneralMessageCancellation", "InfoMessageCancellation"];

/// The name of each kind of entry, and that of the child that holds its id.
pub const ENTRIES: [(&str, &[&str]); 3] = [
    (SITUATION, &[situation::ID]),
    (MESSAGES[0], &[message::ID]),
    (MESSAGES[1], &[message::ID]),
];

fn is_exchange(root: Element) -> bool {
    let parts = [SITUATION, SITUATION_DELIVERY, "Situations"];
    parts.iter().any(|name| root.contains(name))
}

/// An answer with both services, or with neither, passes for the one that is configured.
pub fn format_of(root: Element, configured: Format) -> Format {
    match (is_exchange(root), root.contains(MESSAGE_DELIVERY)) {
        (true, false) => Format::SiriSx,
        (false, true) => Format::SiriGm,
        _ if configured == Format::SiriGm => Format::SiriGm,
        _ => Format::SiriSx,
    }
}

/// Reads all of an answer but its entries, which go to [`add`].
fn read_envelope(root: Element, listing: &mut Listing) -> Result<(), FeedError> {
    let configured = listing.reading().format;
    if configured != Format::Auto {
        wrong_body::expect(configured, format_of(root, configured))?;
    }
    if !root.contains(SITUATION) {
        check_for_errors(root)?;
    }
    let deliveries = root.find(MESSAGE_DELIVERY);
    if deliveries.is_empty() && !is_exchange(root) {
        return Err(FeedError::WrongKind(
            "SIRI of another service, so not SIRI-SX or General Message",
        ));
    }

    let zone = listing.reading().timezone.as_ref();
    let answered = root.find_texts("ResponseTimestamp").next();
    listing.set_generated_at(answered.and_then(|written| time(&written, zone)));
    let mut more_data = root.find_texts("MoreData");
    if more_data.any(|written| flag(&written) == Some(true)) {
        listing.mark_as_partial();
    }
    let items = deliveries.iter().flat_map(|delivery| delivery.children());
    for cancellation in items.filter(|item| item.is_any(&CANCELLATIONS)) {
        if let Some(id) = cancellation.text_of(message::ID) {
            listing.cancel(&id);
        }
    }
    Ok(())
}

/// Adds a situation or a message.
fn add(entry: Element, listing: &mut Listing) -> Result<(), FeedError> {
    if entry.is(SITUATION) {
        situation::add(entry, listing)
    } else {
        message::add(entry, listing)
    }
}

/// The situations and the messages of an answer.
fn entries(root: Element) -> impl Iterator<Item = Element> {
    let deliveries = root.find(MESSAGE_DELIVERY).into_iter();
    let messages = deliveries.flat_map(Element::children);
    let situations = root.find(SITUATION).into_iter();
    situations.chain(messages.filter(|item| item.is_any(&MESSAGES)))
}

/// An answer that lists nothing means that all is well, unless it is an error.
fn check_for_errors(root: Element) -> Result<(), FeedError> {
    let mut errors = root.find("ErrorCondition").into_iter();
    if let Some(error) = errors.find(|error| error.children().next().is_some()) {
        if error.child("NoInfoForTopicError").is_some() {
            return Ok(());
        }
        let kind = || error.children().map(Element::name).collect();
        return Err(FeedError::Reported(error.text().unwrap_or_else(kind)));
    }
    let mut statuses = root.find_texts("Status");
    if statuses.any(|status| flag(&status) == Some(false)) {
        return Err(FeedError::Reported(
            "the delivery's Status is false".to_owned(),
        ));
    }
    Ok(())
}
