//! What `preview` and `replay` share: a simulation of the configuration, and its messages as JSON.

use jiff::Timestamp;
use linewatch_core::commute::{Destination, Kind, OperatorView, Subscription};
use linewatch_core::simulation::{Sent, Simulation};
use linewatch_core::transit::{Snapshot, Timetable};
use serde_json::json;

use crate::config::{Config, DestinationConfig, OperatorConfig};

pub fn destinations(config: &Config) -> Vec<Destination> {
    let destination = |each: &DestinationConfig| {
        let own = config
            .subscriptions
            .iter()
            .filter(|spec| spec.destination == each.id);
        let own = own.map(|spec| Subscription::new(spec.content_key(), spec.clone()));
        Destination {
            id: each.id.clone(),
            audience: each.target.audience(),
            admin: each.admin,
            subscriptions: own.collect(),
            ..Destination::default()
        }
    };
    config.destinations.iter().map(destination).collect()
}

pub fn add_operator(
    simulation: &mut Simulation,
    operator: &OperatorConfig,
    timetable: Timetable,
    now: Timestamp,
) {
    let zone = operator.reading.zone(&timetable.network);
    simulation.add_operator(OperatorView {
        id: operator.id.clone(),
        name: operator.name.clone(),
        has_trip_feed: !operator.trip_updates.is_empty(),
        has_no_alerts: operator.urls.is_empty(),
        has_agencies: !operator.agencies.is_empty(),
        lacks_zone: zone.is_none(),
        zone: zone.unwrap_or_default(),
        ..OperatorView::default()
    });
    simulation.set_timetable(&operator.id, timetable, now);
    simulation.set_feeds(&operator.id, &operator.feed_ids(), now);
}

/// One poll of each of the operator's `urls`. Those with no snapshot failed.
pub fn poll(
    simulation: &mut Simulation,
    operator: &OperatorConfig,
    snapshots: &[Option<Snapshot>],
    now: Timestamp,
) {
    for (feed, snapshot) in operator.feed_ids().into_iter().zip(snapshots) {
        simulation.poll_feed(&operator.id, feed, snapshot.as_ref(), operator.poll_at(now));
    }
}

/// A line of `--json`.
pub fn message_json(sent: &Sent, text: &str) -> serde_json::Value {
    let message = &sent.message;
    let (line_type, incidents) = match message.kind {
        Kind::FeedDown
        | Kind::FeedRecovered
        | Kind::NamesMissing
        | Kind::TimetableLapsed
        | Kind::SendingHeld
        | Kind::SendingResumed => ("notice", Vec::new()),
        Kind::Report | Kind::Trip => ("message", Vec::new()),
        _ => ("message", message.incidents()),
    };
    json!({
        "type": line_type,
        "at": message.at,
        "destination": sent.destination,
        "kind": message.kind,
        "incidents": incidents,
        "text": text,
    })
}
