//! The protobuf encoding.
//!
//! A body is split into its entities before any is decoded. A poll then decodes only those that
//! changed, and a damaged one does not take the others with it.

use bytes::Bytes;
use linewatch_core::transit::calendar::{parse_service_date, parse_service_time};
use linewatch_core::transit::{Id, Selector};
use prost::Message;

use super::extensions;
use super::schema::{
    Alert, DIFFERENTIAL, EFFECTS, EffectDetail, EntitySelector, FeedEntity, FeedHeader,
    MAX_REPEATS, MercuryExtension, SEVERITIES, TimeRange, TranslatedString, Translation, numbered,
};
use super::wire::{Value, fields, next_field};
use crate::feeds::digest_form;
use crate::feeds::error::FeedError;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::{Draft, Span, TaggedText};

/// The tags of a `FeedMessage`'s fields.
const HEADER: u64 = 1;
const ENTITY: u64 = 2;

const DAMAGED: FeedError = FeedError::Damaged("protobuf");

pub fn read(body: &[u8], listing: &mut Listing) -> Result<(), FeedError> {
    let stamp = each_entity(body, |entity| {
        listing.add(entity, |source| decode(entity, source))
    })?;
    listing.set_generated_at(stamp);
    Ok(())
}

/// Returns the header's time.
pub fn each_entity<'a>(
    mut body: &'a [u8],
    mut each: impl FnMut(&'a [u8]) -> Result<(), FeedError>,
) -> Result<Option<u64>, FeedError> {
    let mut has_header = false;
    let mut stamp = None;
    while !body.is_empty() {
        match next_field(&mut body).ok_or(DAMAGED)? {
            (HEADER, Value::Bytes(content)) => {
                let header = header(content)?;
                // With neither a version nor a time, it could be any message's first field.
                has_header |= header.gtfs_realtime_version.is_some() || header.timestamp.is_some();
                stamp = header.timestamp.or(stamp);
            }
            (ENTITY, Value::Bytes(entity)) => each(entity)?,
            (HEADER | ENTITY, _) => return Err(DAMAGED),
            _ => {}
        }
    }
    has_header.then_some(stamp).ok_or(FeedError::NoHeader)
}

/// The header's time and all that follows the header, for a body that opens with its only header.
pub fn split_stamp(mut body: &[u8]) -> Option<(u64, &[u8])> {
    let (HEADER, Value::Bytes(first)) = next_field(&mut body)? else {
        return None;
    };
    let stamp = header(first).ok()?.timestamp?;
    let after_header = body;
    while !body.is_empty() {
        next_field(&mut body).filter(|(tag, _)| *tag != HEADER)?;
    }
    Some((stamp, after_header))
}

fn header(content: &[u8]) -> Result<FeedHeader, FeedError> {
    let header = FeedHeader::decode(content).map_err(|_| DAMAGED)?;
    if header.incrementality == DIFFERENTIAL {
        return Err(FeedError::Differential);
    }
    Ok(header)
}

fn decode(raw: &[u8], source: u64) -> Decoded {
    // Merging keeps the id of an entity that is damaged further on.
    let mut entity = FeedEntity::default();
    let is_sound = entity.merge(raw).is_ok();
    let id = entity.id.as_deref().map(digest_form::of_bytes);
    if !is_sound {
        return Decoded::Unreadable { id, source };
    }
    let holds_other_content = || fields(raw).any(|(tag, _)| FeedEntity::is_other_content(tag));
    if entity.alert.is_none() && (entity.is_deleted || holds_other_content()) {
        return Decoded::NotAnAlert;
    }
    match entity.alert.and_then(|alert| draft(id.clone(), alert)) {
        Some(draft) => Decoded::Alert(Box::new(Draft {
            closed: entity.is_deleted,
            source,
            ..draft
        })),
        None => Decoded::Unreadable { id, source },
    }
}

/// `None` if the alert is unreadable.
fn draft(id: Option<String>, encoded: Bytes) -> Option<Draft> {
    if !is_within_limits(&encoded) {
        return None;
    }
    let alert = Alert::decode(encoded.clone()).ok()?;
    let mut draft = Draft {
        id,
        header: texts(&alert.header_text),
        description: texts(&alert.description_text),
        url: texts(&alert.url),
        effect: numbered(&EFFECTS, alert.effect),
        severity: numbered(&SEVERITIES, alert.severity_level),
        selectors: alert.informed_entity.iter().map(selector).collect(),
        active: spans(&alert.active_period),
        impact: spans(&alert.impact_period),
        communication: spans(&alert.communication_period),
        ..Draft::default()
    };
    let details = EffectDetail::decode(encoded.clone()).unwrap_or_default();
    if let Some(detail) = details.effect_detail.translation.first() {
        extensions::apply_effect_detail(&mut draft, &text(&detail.text));
    }
    let mercury = MercuryExtension::decode(encoded).unwrap_or_default();
    if let Some(alert_type) = &mercury.mercury_alert.alert_type {
        extensions::apply_mercury(&mut draft, &text(alert_type));
    }
    Some(draft)
}

/// Counts before decoding, since a selector of two bytes takes a hundred times that once decoded.
fn is_within_limits(alert: &[u8]) -> bool {
    let mut items_by_tag = [0; 20];
    for (tag, content) in fields(alert) {
        let items = match content {
            Value::Bytes(texts) if Alert::TEXT_TAGS.contains(&tag) => fields(texts).count(),
            _ => 1,
        };
        if let Some(total) = items_by_tag.get_mut(tag as usize) {
            *total += items;
        }
    }
    items_by_tag.iter().all(|total| *total <= MAX_REPEATS)
}

fn text(bytes: &Bytes) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn texts(translated: &TranslatedString) -> Vec<TaggedText> {
    let tagged = |translation: &Translation| TaggedText {
        text: text(&translation.text),
        language: text(&translation.language),
    };
    translated.translation.iter().map(tagged).collect()
}

fn spans(ranges: &[TimeRange]) -> Vec<Span> {
    let span = |&TimeRange { start, end }| Span { start, end };
    ranges.iter().map(span).collect()
}

fn selector(entity: &EntitySelector) -> Selector {
    let id = |id: &Bytes| (!id.is_empty()).then(|| Id::from(&*String::from_utf8_lossy(id)));
    let direction = |id: Option<u32>| u8::try_from(id?).ok();
    let trip = &entity.trip;
    Selector {
        agency: id(&entity.agency_id),
        route: id(&entity.route_id).or_else(|| id(&trip.route_id)),
        route_type: entity.route_type,
        direction: direction(entity.direction_id).or(direction(trip.direction_id)),
        trip: id(&trip.trip_id),
        stop: id(&entity.stop_id),
        start_date: id(&trip.start_date).and_then(|date| parse_service_date(&date)),
        start_time: id(&trip.start_time).and_then(|time| parse_service_time(&time)),
    }
}
