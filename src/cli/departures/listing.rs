//! A ride's trains as a table, or as JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};

use jiff::Timestamp;
use linewatch_core::live::{Departure, State, Train};
use linewatch_core::message::ShownDeparture;
use linewatch_core::transit::{Network, Ride, Zone};
use serde_json::{Value, json};

use crate::cli::terminal;

pub struct Listing<'a> {
    pub trains: Vec<Train>,
    pub ride: &'a Ride,
    pub network: &'a Network,
    pub zone: &'a Zone,
    pub now: Timestamp,
    pub warnings: Vec<String>,
}

impl Listing<'_> {
    pub fn json(&self) -> Value {
        let describe = |train| ShownDeparture::new(train, self.zone);
        let departures = Vec::from_iter(self.trains.iter().map(describe));
        json!({"departures": departures, "warnings": self.warnings})
    }

    pub fn write_table(&self, out: &mut impl Write) -> io::Result<()> {
        let from = self.name(&self.ride.origins);
        let to = self.name(&self.ride.destinations);
        if self.trains.is_empty() {
            writeln!(
                out,
                "The timetable has nothing from {from} to {to} in the next week."
            )?;
        } else {
            let mut rows = vec![["LEAVES", "ARRIVES", "ROUTE", "STATE"].map(String::from)];
            rows.extend(self.trains.iter().map(|train| self.row(train)));
            writeln!(out, "{}\n", terminal::table(rows).trim_fmt())?;
            writeln!(out, "From {from} to {to}. Times are in {}.", self.zone)?;
        }
        for warning in &self.warnings {
            writeln!(out, "warning: {warning}")?;
        }
        Ok(())
    }

    fn row(
        &self,
        Train {
            route_name, times, ..
        }: &Train,
    ) -> [String; 4] {
        let arrives = times.arrives().filter(|_| times.state.makes_the_ride());
        [
            self.clock(times.leaves(), self.now),
            arrives.map_or("-".to_owned(), |at| self.clock(at, times.leaves())),
            route_name.clone(),
            self.state(times),
        ]
    }

    fn state(&self, times: &Departure) -> String {
        match times.state {
            State::Scheduled | State::Added | State::Cancelled | State::Deleted => {
                times.state.name().to_owned()
            }
            State::SkipsFirstStop => format!("does not stop at {}", self.name(&self.ride.origins)),
            State::SkipsLastStop => {
                format!("does not stop at {}", self.name(&self.ride.destinations))
            }
            State::Live | State::Left => {
                let due = times.scheduled.unwrap_or(times.leaves());
                // Between the minutes that are shown, so that the row adds up.
                let minutes = times.leaves().as_second() / 60 - due.as_second() / 60;
                let due = self.clock(due, times.leaves());
                match minutes {
                    0 => "on time".to_owned(),
                    1.. => format!("{minutes} min late, due at {due}"),
                    _ => format!("{} min early, due at {due}", -minutes),
                }
            }
        }
    }

    /// With its weekday, unless it is on the day of `beside`.
    fn clock(&self, at: Timestamp, beside: Timestamp) -> String {
        let local = self.zone.local(at);
        let is_same_day = local.date() == self.zone.local(beside).date();
        let format = if is_same_day { "%H:%M" } else { "%a %H:%M" };
        local.strftime(format).to_string()
    }

    fn name(&self, stations: &BTreeSet<String>) -> String {
        let name = stations.first().map_or("", |id| self.network.stop_name(id));
        name.replace(char::is_control, " ")
    }
}
