//! Two operators with timetables, and trip feeds that are polled every minute.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use jiff::{SignedDuration, Timestamp};

use crate::commute::{Audience, Destination, Kind, OperatorView, Spec, Subscription};
use crate::fixtures::{TimetableBuilder, snapshot};
use crate::incident::Poll;
use crate::live::{Predictor, Published, Relationship, StopRelationship, StopUpdate, TripUpdate};
use crate::message;
use crate::simulation::{Sent, Simulation};
use crate::timelines::harness::{Reader, SLACK, at, place, zone};
use crate::transit::{Alert, Timetable, text};

pub const THE_7_42: &str =
    "operator = 'metro'\nfrom = 'Elm'\nto = 'Central'\nwhen = ['daily 7:42']";
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// A trip's id is its route's first letter and its start. The Red takes 32 minutes from Elm to
/// Central, by way of Fir. The Green runs every 5 minutes. The Coast is of another operator.
static TIMETABLES: LazyLock<[(&str, Timetable); 2]> = LazyLock::new(|| {
    let red = [130, 230, 330, 731, 742, 757, 815, 830, 2420];
    let green = (0..36).map(|number| 700 + number / 12 * 100 + number % 12 * 5);
    let mut metro = TimetableBuilder::default();
    metro = with_trips(
        metro,
        "Red",
        red,
        &[("elm", 0), ("fir", 15), ("central", 32)],
    );
    metro = with_trips(
        metro,
        "Red",
        [1710, 1740],
        &[("central", 0), ("fir", 17), ("elm", 32)],
    );
    metro = with_trips(metro, "Green", green, &[("oak", 0), ("pine", 12)]);
    let coast = [820, 850, 920];
    let rail = with_trips(
        TimetableBuilder::default(),
        "Coast",
        coast,
        &[("central", 0), ("harbour", 25)],
    );
    [("metro", timetable(metro)), ("rail", timetable(rail))]
});

fn with_trips(
    mut builder: TimetableBuilder,
    route: &str,
    starts: impl IntoIterator<Item = u32>,
    calls: &[(&str, u32)],
) -> TimetableBuilder {
    for start in starts {
        let call = |(stop, after): &(&str, u32)| {
            let minutes = start / 100 * 60 + start % 100 + after;
            format!("{stop} {}:{:02}", minutes / 60, minutes % 60)
        };
        let id = format!("{}{start}", route[..1].to_lowercase());
        let direction = u8::from(calls.last().unwrap().0 == "elm");
        let calls = Vec::from_iter(calls.iter().map(call)).join(", ");
        builder = builder.trip(&id, route, direction, &calls);
    }
    builder
}

fn timetable(builder: TimetableBuilder) -> Timetable {
    let (mut network, schedule) = builder.build();
    for stop in network.stops.values_mut() {
        stop.name = text::capitalised(&stop.name);
    }
    for (id, route) in &mut network.routes {
        route.long_name = format!("{id} Line");
    }
    Timetable::new(network, Some(schedule.into()))
}

#[derive(Clone, Default)]
enum Feed {
    #[default]
    Fails,
    Says(String),
    Frozen(Published),
}

pub struct Morning {
    pub simulation: Simulation,
    pub now: Timestamp,
    pub sent: Vec<Sent>,
    /// How many rides' news has been stored.
    pub writes: usize,
    feeds: HashMap<&'static str, Feed>,
    alerts: Vec<Alert>,
}

impl Morning {
    /// One Slack channel, `me`, with one subscription. All the metro's trains are on time.
    pub fn new(start: &str, keys: &str) -> Self {
        Self::of(start, SLACK, keys)
    }

    pub fn of(start: &str, reader: Reader, keys: &str) -> Self {
        Self::with_several(start, reader, &[keys])
    }

    pub fn with_several(start: &str, reader: Reader, subscriptions: &[&str]) -> Self {
        let subscription = |(keys, id): (&&str, &str)| {
            let spec = toml::from_str(&format!("destination = 'me'\n{keys}")).unwrap();
            Subscription::new(id, spec)
        };
        let subscriptions = subscriptions.iter().zip(["work", "other"]);
        let mut simulation = Simulation::new(vec![Destination {
            id: "me".into(),
            audience: reader.audience,
            subscriptions: subscriptions.map(subscription).collect(),
            ..Destination::default()
        }]);
        let now = at(start);
        for (id, timetable) in &*TIMETABLES {
            simulation.add_operator(OperatorView {
                id: (*id).into(),
                name: text::capitalised(id),
                zone: zone(),
                ..OperatorView::default()
            });
            simulation.set_timetable(id, timetable.clone(), now);
        }
        Self {
            simulation,
            now,
            sent: Vec::new(),
            writes: 0,
            feeds: HashMap::from([("metro", Feed::Says(String::new()))]),
            alerts: Vec::new(),
        }
    }

    /// From now on, the metro's feed says this, and that all other trips are on time. It is written
    /// as "r742 +12, r757 cancelled, r731 skips fir, r815 missing, r830 +9 from fir, g +10", where
    /// a letter alone is all of a route's trips.
    pub fn says(&mut self, updates: &str) -> &mut Self {
        self.feeds.insert("metro", Feed::Says(updates.into()));
        self
    }

    /// The other operator has a trip feed only once this is called.
    pub fn rail_says(&mut self, updates: &str) -> &mut Self {
        self.feeds.insert("rail", Feed::Says(updates.into()));
        self
    }

    pub fn fails(&mut self) -> &mut Self {
        self.feeds.insert("metro", Feed::Fails);
        self
    }

    pub fn freezes(&mut self) -> &mut Self {
        let last = self.published("metro", &self.feeds["metro"]).unwrap();
        self.feeds.insert("metro", Feed::Frozen(last));
        self
    }

    pub fn lists(&mut self, alerts: &[Alert]) -> &mut Self {
        self.alerts = alerts.to_vec();
        self
    }

    pub fn edits(&mut self, edit: impl Fn(&mut Spec)) -> &mut Self {
        self.simulation
            .store
            .edit_subscription("work", edit, self.now);
        self
    }

    pub fn restarts(&mut self) -> &mut Self {
        self.simulation.restart();
        self
    }

    /// A time of the present day, or a day and a time.
    pub fn until(&mut self, local: &str) -> &mut Self {
        let today = zone().local(self.now).strftime("%a %d %b").to_string();
        let end = match local.contains(' ') {
            true => at(local),
            false => at(&format!("{today} {local}")),
        };
        self.run(end.duration_since(self.now).as_mins())
    }

    pub fn run(&mut self, minutes: i64) -> &mut Self {
        for _ in 0..minutes {
            let now = self.now;
            let poll = Poll {
                at: now,
                interval: MINUTE,
            };
            self.simulation
                .poll("metro", Some(&snapshot(&self.alerts)), poll);
            self.simulation.poll("rail", Some(&snapshot(&[])), poll);
            for operator in ["rail", "metro"] {
                if let Some(feed) = self.feeds.get(operator) {
                    let feeds = Vec::from_iter(self.published(operator, feed));
                    self.writes += self.simulation.poll_trips(operator, feeds, now);
                }
            }
            self.sent.extend(self.simulation.advance(now));
            self.now += MINUTE;
        }
        self
    }

    fn published(&self, operator: &str, feed: &Feed) -> Option<Published> {
        let updates = match feed {
            Feed::Fails => return None,
            Feed::Frozen(last) => return Some(last.clone()),
            Feed::Says(updates) => updates,
        };
        let (_, timetable) = TIMETABLES.iter().find(|(id, _)| *id == operator)?;
        let schedule = timetable.schedule.as_deref()?;
        let mut predictor = Predictor::new(&timetable.network, schedule, &zone(), self.now);
        for trip in schedule.trips() {
            let mut all = updates.split(", ").filter_map(|it| it.split_once(' '));
            let own = all.find(|(id, _)| *id == trip.id() || *id == &trip.id()[..1]);
            add(
                &mut predictor,
                trip.id(),
                own.map_or("+0", |(_, says)| says),
            );
        }
        Some(Published {
            as_of: self.now,
            predictions: Arc::new(predictor.finish().0),
        })
    }

    /// What has been received since the last call.
    pub fn received(&mut self) -> String {
        let sent = std::mem::take(&mut self.sent);
        if sent.is_empty() {
            return "nothing".into();
        }
        let audience = self.situation().destination.audience;
        let transcribe = |Sent { message, .. }: &Sent| {
            let text = match audience {
                Audience::Machine => message::event(message),
                _ => message::card(message).to_string().replace('\n', "\n  "),
            };
            let time = zone().local(message.at).strftime("%a %H:%M");
            format!("{time}{}\n  {text}", place(message))
        };
        Vec::from_iter(sent.iter().map(transcribe)).join("\n")
    }

    /// As `received`, without the quiet edits.
    pub fn notified(&mut self) -> String {
        self.sent.retain(|sent| sent.message.kind != Kind::Edit);
        self.received()
    }

    fn situation(&self) -> crate::commute::Situation<'_> {
        self.simulation.situation("me", self.now - MINUTE).unwrap()
    }

    pub fn why(&self) -> String {
        message::why_trains(self.situation(), &HashMap::new()).join("\n")
    }
}

fn add(predictor: &mut Predictor, trip_id: &str, says: &str) {
    let mut update = TripUpdate {
        trip_id,
        ..TripUpdate::default()
    };
    let mut stop = [StopUpdate::default()];
    let seconds = |minutes: &str| Some(minutes.parse::<i32>().unwrap() * 60);
    match Vec::from_iter(says.split(' '))[..] {
        ["missing"] => return,
        ["cancelled"] => update.relationship = Relationship::Cancelled,
        ["skips", stop_id] => {
            stop[0].stop_id = stop_id;
            stop[0].relationship = StopRelationship::Skipped;
            update.delay = Some(0);
            update.stops = &stop;
        }
        [minutes, "from", stop_id] => {
            stop[0].stop_id = stop_id;
            stop[0].arrival.delay = seconds(minutes);
            update.stops = &stop;
        }
        _ => update.delay = seconds(says),
    }
    predictor.add(&update);
}
