use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::DateTime;

use crate::fixtures::TimetableBuilder;
use crate::live::{
    Board, Event, LiveTimes, Predictions, Predictor, Published, Relationship, StopRelationship,
    StopUpdate, Tally, TripUpdate,
};
use crate::transit::calendar::{parse_service_date, parse_service_time};
use crate::transit::{Network, Ride, Schedule, Stop, Zone};

pub fn zone() -> Zone {
    "America/New_York".parse().unwrap()
}

/// `"07:42"` is on Monday 2027-01-04. Other days are written in full, with an offset if need be.
pub fn at(written: &str) -> Timestamp {
    let local = || {
        let on_monday = || format!("2027-01-04T{written}").parse();
        let local = written.parse::<DateTime>().or_else(|_| on_monday());
        zone().first_instant(local.unwrap()).unwrap()
    };
    written.parse().unwrap_or_else(|_| local())
}

/// With the station elm, whose platforms are elm-1 and elm-2.
pub fn timetable() -> TimetableBuilder {
    let mut network = Network::default();
    network.stops.insert("elm".into(), Stop::default());
    for id in ["elm-1", "elm-2"] {
        let platform = Stop {
            parent: Some("elm".into()),
            ..Stop::default()
        };
        network.stops.insert(id.into(), platform);
    }
    TimetableBuilder::on(network)
}

/// The trip `t`, from elm at 07:42 to park at 08:00.
pub fn one_trip() -> TimetableBuilder {
    timetable().trip(
        "t",
        "red",
        0,
        "ash 7:35, elm-1 7:42, oak 7:50, park 8:00, quay 8:10",
    )
}

pub fn trip<'a>(trip_id: &'a str, stops: &'a [StopUpdate<'a>]) -> TripUpdate<'a> {
    TripUpdate {
        trip_id,
        stops,
        ..TripUpdate::default()
    }
}

impl<'a> TripUpdate<'a> {
    pub(super) fn marked(self, relationship: Relationship) -> Self {
        Self {
            relationship,
            ..self
        }
    }

    pub(super) fn dated(self, date: &str) -> Self {
        Self {
            start_date: parse_service_date(date),
            ..self
        }
    }

    pub(super) fn starting(self, time: &str) -> Self {
        Self {
            start_time: parse_service_time(time),
            ..self
        }
    }

    pub(super) fn routed(self, route_id: &'a str) -> Self {
        Self { route_id, ..self }
    }
}

pub fn stop(stop_id: &str) -> StopUpdate<'_> {
    StopUpdate {
        stop_id,
        ..StopUpdate::default()
    }
}

/// By its arrival alone.
pub fn late(stop_id: &str, minutes: i32) -> StopUpdate<'_> {
    let mut update = stop(stop_id);
    update.arrival.delay = Some(minutes * 60);
    update
}

/// By its departure alone.
pub fn timed<'a>(stop_id: &'a str, time: &str) -> StopUpdate<'a> {
    let departure = Event {
        time: Some(at(time).as_second()),
        ..Event::default()
    };
    StopUpdate {
        departure,
        ..stop(stop_id)
    }
}

impl StopUpdate<'_> {
    pub(super) fn numbered(self, sequence: u32) -> Self {
        Self {
            sequence: Some(sequence),
            ..self
        }
    }

    pub(super) fn marked(self, relationship: StopRelationship) -> Self {
        Self {
            relationship,
            ..self
        }
    }
}

pub fn ride(from: &str, to: &str) -> Ride {
    Ride {
        origins: [from.to_owned()].into(),
        destinations: [to.to_owned()].into(),
        ..Ride::default()
    }
}

/// A timetable, a ride on it, and a time.
pub struct Scene {
    pub network: Network,
    pub schedule: Arc<Schedule>,
    pub ride: Ride,
    pub now: Timestamp,
}

impl Scene {
    /// From elm to park, at 07:30.
    pub fn on(timetable: TimetableBuilder) -> Self {
        let (network, schedule) = timetable.build();
        Self {
            network,
            schedule: Arc::new(schedule),
            ride: ride("elm", "park"),
            now: at("07:30"),
        }
    }

    pub fn at(self, time: &str) -> Self {
        Self {
            now: at(time),
            ..self
        }
    }

    pub fn riding(self, from: &str, to: &str) -> Self {
        Self {
            ride: ride(from, to),
            ..self
        }
    }

    pub fn predict(&self, updates: &[TripUpdate]) -> (Predictions, Tally) {
        let mut predictor = Predictor::new(&self.network, &self.schedule, &zone(), self.now);
        for update in updates {
            predictor.add(update);
        }
        predictor.finish()
    }

    pub fn tally(&self, updates: &[TripUpdate]) -> Tally {
        self.predict(updates).1
    }

    /// As another replica gets them.
    pub fn live(&self, updates: &[TripUpdate]) -> LiveTimes {
        let stored = self.predict(updates).0.to_bytes();
        LiveTimes {
            schedule: self.schedule.clone(),
            feeds: vec![Published {
                as_of: self.now,
                predictions: Arc::new(Predictions::from_bytes(&stored).unwrap()),
            }],
        }
    }

    pub fn board<'a>(&'a self, live: &'a LiveTimes) -> Board<'a> {
        Board::new(&self.network, live, &zone(), self.now)
    }

    /// The trains of the next six hours. Each is its trip, its state, when it is due, and when it is
    /// expected to leave and to arrive.
    pub fn trains(&self, updates: &[TripUpdate]) -> Vec<String> {
        let live = self.live(updates);
        let board = self.board(&live);
        let mut departures = board.next_trains(&self.ride, self.now);
        departures.retain(|it| it.leaves().duration_since(self.now).as_hours() < 6);
        let trains = departures.iter().map(|it| board.train(it));
        let lines = trains.map(|train| {
            let times = train.times;
            let clocks = [times.scheduled, times.expected, times.expected_arrival].map(clock);
            format!("{} {:?} {}", train.trip, times.state, clocks.join(" "))
        });
        lines.collect()
    }
}

fn clock(time: Option<Timestamp>) -> String {
    time.map_or("-".to_owned(), |at| {
        zone().local(at).strftime("%H:%M").to_string()
    })
}
