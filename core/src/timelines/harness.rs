//! A small network, a feed that is polled every minute, and a transcript of what people receive.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, civil};

use crate::commute::{
    Audience, Destination, Kind, Message, OperatorView, Placement, Rider, Situation, Story,
    Subscription, touching,
};
use crate::incident::Poll;
use crate::simulation::{Sent, Simulation};
use crate::transit::{
    Alert, Effect, Entry, Network, Pattern, Route, Selector, Snapshot, Stop, Zone,
};
use crate::{fixtures, message};

pub const RED: &str = "routes = ['Red']";
pub const RED_MORNINGS: &str = "routes = ['Red']\nwhen = ['weekdays 07:30-09:30']";
pub const SLACK: Reader = Reader {
    audience: Audience::Threaded,
    admin: false,
};
pub const ADMIN: Reader = Reader {
    admin: true,
    ..SLACK
};
pub const FLAT: Reader = Reader {
    audience: Audience::Flat,
    admin: false,
};
pub const MAIL: Reader = Reader {
    audience: Audience::Replying,
    admin: false,
};
pub const WEBHOOK: Reader = Reader {
    audience: Audience::Machine,
    admin: false,
};
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// A kind of destination.
#[derive(Clone, Copy)]
pub struct Reader {
    pub audience: Audience,
    admin: bool,
}

fn subscription(destination: &str, keys: &str) -> Subscription {
    let table = format!("destination = '{destination}'\noperator = 'metro'\n{keys}");
    Subscription::new(keys, toml::from_str(&table).unwrap())
}

pub fn zone() -> Zone {
    "America/New_York".parse().unwrap()
}

/// "Mon 2 Mar 07:00", in New York in 2026.
pub fn at(local: &str) -> Timestamp {
    let local = civil::DateTime::strptime("%Y %a %d %b %H:%M", format!("2026 {local}")).unwrap();
    zone().first_instant(local).unwrap()
}

/// An alert on the Red Line.
pub fn red(id: &str, effect: Effect, header: &str) -> Alert {
    fixtures::alert(id, header)
        .on_route("Red")
        .with_effect(effect)
}

pub fn delay(minutes: u32) -> Alert {
    red(
        "delay",
        Effect::Delays,
        &format!("Delays of about {minutes} minutes due to a signal problem at Cedar."),
    )
}

pub fn shuttles(start: &str, end: &str) -> Alert {
    red(
        "work",
        Effect::NoService,
        "Buses replace trains for track work.",
    )
    .during(at(start), at(end))
}

pub fn stop_on(route: &str, stop: &str) -> Selector {
    Selector {
        stop: Some(stop.into()),
        ..Selector::route(route)
    }
}

/// The Red and Blue Lines cross at Cedar, and bus 7 runs from Ash. Each station has a platform.
pub fn network() -> Network {
    let mut network = Network::default();
    let lines: [(&str, &str, i32, &[&str]); 3] = [
        (
            "Red",
            "Red Line",
            1,
            &["Ash", "Birch", "Cedar", "Dogwood", "Elm"],
        ),
        ("Blue", "Blue Line", 1, &["Harbor", "Cedar", "Airport"]),
        ("7", "", 3, &["Ash", "Market"]),
    ];
    for (id, name, route_type, stations) in lines {
        let out: Vec<String> = stations.iter().map(|name| name.to_lowercase()).collect();
        for (id, name) in out.iter().zip(stations) {
            network.stops.insert(
                id.clone(),
                Stop {
                    name: (*name).into(),
                    parent: None,
                    position: None,
                    ..Stop::default()
                },
            );
            network.stops.insert(
                format!("{id}-1"),
                Stop {
                    name: format!("{name} track 1"),
                    parent: Some(id.clone()),
                    position: None,
                    ..Stop::default()
                },
            );
        }
        let back = out.iter().rev().cloned().collect();
        let route = Route {
            short_name: if name.is_empty() {
                id.into()
            } else {
                String::new()
            },
            long_name: name.into(),
            agency: Some(if route_type == 3 { "buses" } else { "trains" }.into()),
            route_type: Some(route_type),
            patterns: vec![
                Pattern {
                    direction: Some(0),
                    stations: out,
                    ..Pattern::default()
                },
                Pattern {
                    direction: Some(1),
                    stations: back,
                    ..Pattern::default()
                },
            ],
            ..Route::default()
        };
        network.routes.insert(id.into(), route);
        network
            .trips
            .insert(format!("{id}-out"), network.services.len() as u32);
        network.services.push((id.into(), Some(0)));
    }
    network
}

pub struct Timeline {
    pub simulation: Simulation,
    pub now: Timestamp,
    /// `None` while polls fail.
    feed: Option<Snapshot>,
    pub sent: Vec<Sent>,
}

impl Timeline {
    /// One Slack channel, `me`, with one subscription.
    pub fn new(start: &str, subscription: &str) -> Self {
        Self::of(start, &[("me", SLACK, subscription)])
    }

    /// Each row is a destination's id, its kind, and the keys of a subscription. An id may repeat.
    pub fn of(start: &str, rows: &[(&str, Reader, &str)]) -> Self {
        let mut destinations = BTreeMap::new();
        for (id, reader, keys) in rows {
            let destination = destinations.entry(id).or_insert_with(|| Destination {
                id: (*id).to_owned(),
                audience: reader.audience,
                admin: reader.admin,
                ..Destination::default()
            });
            destination.subscriptions.push(subscription(id, keys));
        }
        let mut simulation = Simulation::new(destinations.into_values().collect());
        simulation.add_operator(OperatorView {
            id: "metro".into(),
            name: "Metro".into(),
            zone: zone(),
            network: Arc::new(network()),
            ..OperatorView::default()
        });
        Self {
            simulation,
            now: at(start),
            feed: Some(Snapshot::default()),
            sent: Vec::new(),
        }
    }

    /// From now on, the feed lists these.
    pub fn lists(&mut self, alerts: &[Alert]) -> &mut Self {
        self.feed = Some(fixtures::snapshot(alerts));
        self
    }

    /// From now on, the feed shows the listed alert with this id to be for staff.
    pub fn keeps_for_staff(&mut self, id: &str) -> &mut Self {
        let entries = self.feed.iter_mut().flat_map(|feed| &mut feed.entries);
        for entry in entries.filter(|entry| entry.id() == Some(id)) {
            *entry = Entry::StaffOnly { id: id.to_owned() };
        }
        self
    }

    pub fn fails(&mut self) -> &mut Self {
        self.feed = None;
        self
    }

    pub fn until(&mut self, local: &str) -> &mut Self {
        self.run(at(local).duration_since(self.now).as_mins())
    }

    pub fn run(&mut self, minutes: i64) -> &mut Self {
        for _ in 0..minutes {
            let now = self.poll();
            self.sent.extend(self.simulation.advance(now));
        }
        self
    }

    /// One minute in which nothing is sent. Returns the time of its poll.
    pub fn poll(&mut self) -> Timestamp {
        let now = self.now;
        self.simulation.poll(
            "metro",
            self.feed.as_ref(),
            Poll {
                at: now,
                interval: MINUTE,
            },
        );
        self.now += MINUTE;
        now
    }

    /// As of the last poll.
    pub fn situation(&self, destination: &str) -> Situation<'_> {
        self.simulation
            .situation(destination, self.now - MINUTE)
            .unwrap()
    }

    /// What has been received since the last call.
    pub fn received(&mut self) -> String {
        let sent = std::mem::take(&mut self.sent);
        if sent.is_empty() {
            return "nothing".into();
        }
        let entries: Vec<String> = sent.iter().map(|sent| self.transcribe(sent)).collect();
        entries.join("\n")
    }

    /// As `received`, without the quiet edits.
    pub fn notified(&mut self) -> String {
        self.sent.retain(|sent| sent.message.kind != Kind::Edit);
        self.received()
    }

    fn transcribe(&self, sent: &Sent) -> String {
        let message = &sent.message;
        let destination = self.situation(&sent.destination).destination;
        let text = if destination.audience == Audience::Machine {
            let event: serde_json::Value = serde_json::from_str(&message::event(message)).unwrap();
            event["type"].to_string()
        } else {
            message::card(message).to_string().replace('\n', "\n  ")
        };
        let local = zone().local(message.at);
        let time = local.strftime("%a %-d %b %H:%M %Z");
        format!("{time} → {}{}\n  {text}", destination.id, place(message))
    }

    /// What is wrong on the ride of `me`, told or not.
    pub fn status(&self) -> Vec<Story> {
        let Situation {
            destination,
            world,
            now,
        } = self.situation("me");
        let riders = Rider::all_of(&destination.subscriptions[0], world, now);
        touching(&riders, now, |_, _| true)
    }

    /// `linewatch why` for `me` and the only incident.
    pub fn why(&self) -> String {
        let situation = self.situation("me");
        message::why(
            situation,
            situation.world["metro"].incidents.values().next().unwrap(),
            None,
        )
        .join("\n")
    }
}

pub fn place(message: &Message) -> &'static str {
    match message.placement {
        _ if message.kind == Kind::Edit => ", quiet edit",
        Placement::Reply {
            broadcast: true, ..
        } => ", in the thread and the channel",
        Placement::Reply { .. } => ", in the thread",
        _ => "",
    }
}
