//! The protobuf encoding. The numbers are the field numbers of gtfs-realtime.proto.

use linewatch_core::transit::Selector;

use super::wire::{Fields, Malformed, Value};
use super::{DIFFERENTIAL, EFFECTS, MAX_REPEATS, SEVERITIES, extensions, numbered};
use crate::feeds::FeedError;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::{Draft, Span, Translation};

impl From<Malformed> for FeedError {
    fn from(_: Malformed) -> Self {
        Self::Damaged("protobuf")
    }
}

pub fn read(body: &[u8], listing: &mut Listing) -> Result<(), FeedError> {
    let mut has_header = false;
    for field in Fields(body) {
        match field? {
            (1, value) => {
                let Header { has_version, stamp } = header(value)?;
                // With neither, it could be any message's first field.
                has_header |= has_version || stamp.is_some();
                if stamp.is_some() {
                    listing.stamp(stamp);
                }
            }
            (2, entity) => {
                let raw = entity.bytes()?;
                listing.add(raw, |source| {
                    decode(raw, source).unwrap_or_else(|Malformed| Decoded::Unreadable {
                        id: id_of(raw),
                        source,
                    })
                })?;
            }
            _ => {}
        }
    }
    if has_header {
        Ok(())
    } else {
        Err(FeedError::NoHeader)
    }
}

/// The header's time and all that follows the header, for a body that opens with its only header.
pub fn split_stamp(body: &[u8]) -> Option<(u64, &[u8])> {
    let mut fields = Fields(body);
    let (1, first) = fields.next()?.ok()? else {
        return None;
    };
    let (stamp, rest) = (header(first).ok()?.stamp?, fields.0);
    fields
        .all(|field| matches!(field, Ok((2.., _))))
        .then_some((stamp, rest))
}

#[derive(Default)]
struct Header {
    has_version: bool,
    stamp: Option<u64>,
}

fn header(message: Value) -> Result<Header, FeedError> {
    let mut header = Header::default();
    for field in message.fields()? {
        match field? {
            (1, Value::Bytes(_)) => header.has_version = true,
            (2, Value::Number(DIFFERENTIAL)) => return Err(FeedError::Differential),
            (3, Value::Number(time)) => header.stamp = Some(time),
            _ => {}
        }
    }
    Ok(header)
}

fn id_of(entity: &[u8]) -> Option<String> {
    Fields(entity)
        .flatten()
        .find(|(number, _)| *number == 1)?
        .1
        .text()
        .ok()
}

fn decode(entity: &[u8], source: u64) -> Result<Decoded, Malformed> {
    let (mut alert, mut is_deleted, mut has_other_content) = (None, false, false);
    for field in Fields(entity) {
        match field? {
            (1, _) => {}
            (2, flag) => is_deleted = flag.number()? != 0,
            (5, value) => alert = Some(value.fields()?),
            _ => has_other_content = true,
        }
    }
    match alert {
        Some(fields) => Ok(Decoded::Alert(Box::new(Draft {
            closed: is_deleted,
            source,
            ..draft(id_of(entity), fields)?
        }))),
        None if is_deleted || has_other_content => Ok(Decoded::NotAnAlert),
        None => Err(Malformed),
    }
}

fn draft(id: Option<String>, fields: Fields) -> Result<Draft, Malformed> {
    let mut draft = Draft {
        id,
        ..Draft::default()
    };
    let (mut details, mut mercury_type) = (Vec::new(), None);
    for field in fields {
        match field? {
            (1, value) => push(&mut draft.active, span(value)?)?,
            (2, value) => push(&mut draft.communication, span(value)?)?,
            (3, value) => push(&mut draft.impact, span(value)?)?,
            (5, value) => push(&mut draft.selectors, selector(value)?)?,
            (7, value) => draft.effect = numbered(&EFFECTS, value.number()?),
            (8, value) => add_translations(&mut draft.url, value)?,
            (10, value) => add_translations(&mut draft.header, value)?,
            (11, value) => add_translations(&mut draft.description, value)?,
            (14, value) => draft.severity = numbered(&SEVERITIES, value.number()?),
            // The alert is of use without these two, so a fault in them is passed over.
            (18, value) => add_translations(&mut details, value).unwrap_or_default(),
            (1001, value) => mercury_type = mercury_alert_type(value),
            _ => {}
        }
    }
    if let Some(detail) = details.first() {
        extensions::apply_effect_detail(&mut draft, &detail.text);
    }
    if let Some(alert_type) = mercury_type {
        extensions::apply_mercury(&mut draft, &alert_type);
    }
    Ok(draft)
}

fn mercury_alert_type(extension: Value) -> Option<String> {
    extension
        .fields()
        .ok()?
        .flatten()
        .find(|(number, _)| *number == 3)?
        .1
        .text()
        .ok()
}

fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), Malformed> {
    list.push(item);
    if list.len() > MAX_REPEATS {
        Err(Malformed)
    } else {
        Ok(())
    }
}

fn span(message: Value) -> Result<Span, Malformed> {
    let mut span = Span::default();
    for field in message.fields()? {
        match field? {
            (1, value) => span.start = Some(value.number()?),
            (2, value) => span.end = Some(value.number()?),
            _ => {}
        }
    }
    Ok(span)
}

fn selector(message: Value) -> Result<Selector, Malformed> {
    let (mut selector, mut of_trip) = (Selector::default(), Selector::default());
    for field in message.fields()? {
        match field? {
            (1, value) => selector.agency = Some(value.id()?),
            (2, value) => selector.route = Some(value.id()?).filter(|id| !id.is_empty()),
            (3, value) => selector.route_type = value.number()?.try_into().ok(),
            (4, value) => of_trip = trip(value)?,
            (5, value) => selector.stop = Some(value.id()?),
            (6, value) => selector.direction = value.number()?.try_into().ok(),
            _ => {}
        }
    }
    let (route, direction) = (
        selector.route.or(of_trip.route),
        selector.direction.or(of_trip.direction),
    );
    Ok(Selector {
        route,
        direction,
        trip: of_trip.trip,
        ..selector
    })
}

fn trip(message: Value) -> Result<Selector, Malformed> {
    let mut selector = Selector::default();
    for field in message.fields()? {
        match field? {
            (1, value) => selector.trip = Some(value.id()?),
            (5, value) => selector.route = Some(value.id()?),
            (6, value) => selector.direction = value.number()?.try_into().ok(),
            _ => {}
        }
    }
    Ok(selector)
}

fn add_translations(translations: &mut Vec<Translation>, message: Value) -> Result<(), Malformed> {
    for field in message.fields()? {
        if let (1, value) = field? {
            push(translations, translation(value)?)?;
        }
    }
    Ok(())
}

fn translation(message: Value) -> Result<Translation, Malformed> {
    let mut translation = Translation::default();
    for field in message.fields()? {
        match field? {
            (1, value) => translation.text = value.text()?,
            (2, value) => translation.language = value.text()?,
            _ => {}
        }
    }
    Ok(translation)
}
