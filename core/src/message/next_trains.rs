//! One leg's next trains, as lines of a chat answer.

use jiff::Timestamp;

use super::when;
use crate::commute::Rider;
use crate::live::{State, Train};

pub fn next_trains(rider: &Rider, trains: &[Train]) -> Vec<String> {
    let [first, last] = rider.ride_names().unwrap_or_default();
    let is_live = trains.iter().any(|train| train.times.has_live_data());
    let source = if is_live { "" } else { ", by the timetable" };
    let mut lines = vec![format!("{first} to {last}{source}:")];
    lines.extend(trains.iter().map(|train| line(rider, train, is_live)));
    if !trains.iter().any(|it| it.times.state.makes_the_ride()) {
        lines.push("I find none in the next 24 hours.".to_owned());
    }
    lines
}

fn line(rider: &Rider, train: &Train, others_are_live: bool) -> String {
    let times = &train.times;
    let clock = |at: Timestamp| rider.zone.local(at).strftime("%H:%M").to_string();
    let scheduled = times.scheduled.unwrap_or(times.leaves());
    let [first, last] = rider.ride_names().unwrap_or_default();
    let arrival = times.arrives().map(|at| format!(", arrives {}", clock(at)));
    let arrival = arrival.unwrap_or_default();
    let has_moved = times.leaves().duration_since(scheduled).abs().as_mins() > 0;
    let state = match times.state {
        State::Cancelled | State::Deleted => ", cancelled".to_owned(),
        State::SkipsFirstStop => format!(", does not stop at {first}"),
        State::SkipsLastStop => format!(", does not stop at {last}"),
        State::Added if has_moved => format!(", extra, now {}{arrival}", clock(times.leaves())),
        State::Added => format!(", extra{arrival}"),
        State::Live | State::Left if has_moved => {
            format!(", now {}{arrival}", clock(times.leaves()))
        }
        State::Live | State::Left => format!(", leaves on time{arrival}"),
        State::Scheduled if others_are_live => format!("{arrival} (no live times)"),
        State::Scheduled => arrival,
    };
    let route = rider.operator.network.route_name(&train.route);
    let name = format!("{} {route}", when::moment(scheduled, rider.zone, rider.now));
    format!("• {}{state}", name.trim_end())
}
