//! A ride's incidents for a feed reader. An incident is one entry, which is updated as it changes.

use jiff::{SignedDuration, Timestamp};
use linewatch_core::commute::Leg;
use linewatch_core::incident::Incident;
use linewatch_core::message::when;
use maud::{Markup, PreEscaped, html};
use xxhash_rust::xxh3::xxh3_128;

use super::page;
use crate::chat::ride_query;
use crate::web::Root;
use crate::web::public::Answer;

const MOST_ENTRIES: usize = 200;
/// As long as it takes for subscribers to be told.
const TELL_OF_OUTAGE_AFTER: SignedDuration = SignedDuration::from_mins(30);

struct Entry {
    id: String,
    title: String,
    text: String,
    published: Timestamp,
    updated: Timestamp,
    path: String,
}

pub fn write(answer: &Answer) -> String {
    let status = &answer.status;
    let incidents = status.open.iter().chain(&status.ended).take(MOST_ENTRIES);
    let mut entries = Vec::from_iter(incidents.filter_map(|it| of_incident(it, answer)));
    entries.extend(of_outage(answer));
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.updated));

    let query = ride_query(answer.leg);
    let updated = entries
        .first()
        .map_or(Timestamp::UNIX_EPOCH, |entry| entry.updated);
    let doubts = page::doubts(answer);
    let feed = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="utf-8"?>"#))
        feed xmlns="http://www.w3.org/2005/Atom" {
            id { (feed_id(answer.leg)) }
            title { (page::title(answer)) }
            @if !doubts.is_empty() { subtitle { (doubts.join(" ")) } }
            updated { (format!("{updated:.3}")) }
            author { name { (answer.operator.name) } }
            @if let Some(credit) = answer.config.credit(&answer.operator.id) { rights { (credit.text) } }
            link rel="self" href=(link(&format!("/ride.atom?{query}"), answer)) {}
            link rel="alternate" type="text/html" href=(link(&format!("/ride?{query}"), answer)) {}
            @for each in &entries { (entry(each, answer)) }
        }
    };
    feed.into_string()
        .chars()
        .filter(|it| is_allowed_in_xml(*it))
        .collect()
}

fn entry(entry: &Entry, answer: &Answer) -> Markup {
    html! {
        entry {
            id { (entry.id) }
            title { (entry.title) }
            published { (format!("{:.3}", entry.published)) }
            updated { (format!("{:.3}", entry.updated)) }
            link rel="alternate" type="text/html" href=(link(&entry.path, answer)) {}
            content type="text" { (entry.text) }
        }
    }
}

fn of_incident(incident: &Incident, answer: &Answer) -> Option<Entry> {
    let lead = incident.lead()?;
    let alert = &lead.alert;
    let zone = &answer.operator.zone;
    // Dates are in full whatever the day, so that the text does not change with the clock.
    let long_ago = |at: Timestamp| at - SignedDuration::from_hours(48);
    let periods = lead
        .impact()
        .take(5)
        .filter_map(|period| when::period(period, zone, long_ago(period.start.or(period.end)?)));
    let mut lines = Vec::from_iter(incident.ended_at.map(|at| {
        format!(
            "No longer reported since {}.",
            when::moment(at, zone, long_ago(at))
        )
    }));
    lines.push(alert.header.clone());
    lines.extend(alert.description.clone());
    lines.extend(periods);
    lines.extend(alert.url.clone());
    let ending = if incident.ended_at.is_some() {
        "Ended: "
    } else {
        ""
    };
    Some(Entry {
        id: incident_id(&incident.id),
        title: format!("{ending}{}", alert.header),
        text: lines.join("\n"),
        published: incident.opened_at,
        updated: incident
            .changed_at
            .max(incident.ended_at.unwrap_or(incident.opened_at)),
        path: format!("/incidents/{}", incident.id),
    })
}

/// A reader shows only entries, and no new entry must not read as good service.
fn of_outage(answer: &Answer) -> Option<Entry> {
    let operator = answer.operator;
    let since = [operator.failing_since, operator.frozen_since]
        .into_iter()
        .flatten()
        .min()?;
    let told_at = since + TELL_OF_OUTAGE_AFTER;
    (told_at <= answer.now).then(|| Entry {
        id: outage_id(&operator.id, since),
        title: format!("{}: alerts unavailable", operator.name),
        text: "Its alerts are out of reach. For now, no news does not mean good service.".into(),
        published: told_at,
        updated: told_at,
        path: format!("/ride?{}", ride_query(answer.leg)),
    })
}

fn feed_id(leg: &Leg) -> String {
    urn(&format!("ride {}", ride_query(leg)))
}

fn incident_id(incident: &str) -> String {
    urn(&format!("incident {incident}"))
}

fn outage_id(operator: &str, since: Timestamp) -> String {
    urn(&format!("outage {operator} {since}"))
}

/// A UUID of version 8. It does not depend on the address that the feed is read at.
fn urn(name: &str) -> String {
    let hex = format!("{:032x}", xxh3_128(name.as_bytes()));
    let parts = [
        &hex[..8],
        &hex[8..12],
        &hex[13..16],
        &hex[17..20],
        &hex[20..],
    ];
    format!(
        "urn:uuid:{}-{}-8{}-a{}-{}",
        parts[0], parts[1], parts[2], parts[3], parts[4]
    )
}

fn link(path: &str, answer: &Answer) -> String {
    let whole = answer.config.server.public_link(path);
    whole.unwrap_or_else(|| Root::of(answer.config).link(path))
}

fn is_allowed_in_xml(character: char) -> bool {
    matches!(character, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A reader would show every entry with a new id as unread.
    #[test]
    fn ids_stay_the_same_between_releases() {
        let leg = Leg {
            routes: vec!["Red".into()],
            from: Some("Park Street".into()),
            to: Some("Elm".into()),
            ..Leg::on("metro")
        };
        let since = "2027-01-04T12:00:00Z".parse().unwrap();
        assert_eq!(
            feed_id(&leg),
            "urn:uuid:07789d37-c219-8527-a6fe-e06b03abb76b"
        );
        assert_eq!(
            incident_id("7k2m9qd41xfe"),
            "urn:uuid:9a0f57b2-f230-8230-a8f7-bffa8f8f3cca"
        );
        assert_eq!(
            outage_id("metro", since),
            "urn:uuid:1d089272-edb8-854e-a1da-8cb48ea5100c"
        );
    }
}
