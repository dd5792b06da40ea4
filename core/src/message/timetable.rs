//! What is wrong with a timetable that is in use, in words.

use jiff::Timestamp;

use crate::transit::{Lapse, Network, text};

impl Lapse {
    /// What it means for riders.
    pub const OUTCOME: &str =
        "Alerts still match by its routes and stops, but it cannot say when trips run.";

    /// Words that follow "The timetable".
    pub fn describe(self) -> String {
        match self {
            Self::RunOut { last } => format!("has run out: its last day was {last}"),
            Self::NotBegun { first } => format!("has not begun: its first day is {first}"),
        }
    }
}

/// For the log, and the commands that read a timetable.
pub fn timetable_warnings(network: &Network, now: Timestamp) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(lapse) = network.lapse_at(now) {
        warnings.push(format!("the timetable {}", lapse.describe()));
    }
    for (place, count) in &network.bad_rows {
        warnings.push(match place.split_once(':') {
            Some((table, heading)) => {
                format!("the timetable's {table} {}", missing_heading(heading))
            }
            None => format!(
                "the timetable's {place} has {} with a bad value, or an unknown or repeated id",
                text::count(*count, "row")
            ),
        });
    }
    for (table, name) in misread_names(network) {
        warnings.push(format!(
            "the timetable's {table} has text that is not UTF-8, such as \"{name}\"; \
             save it as UTF-8"
        ));
    }
    warnings
}

/// Words that follow a table's name.
pub fn missing_heading(heading: &str) -> String {
    format!("has no {heading} among the comma-separated headings of its first line")
}

/// For each table, the first name in which bytes that are not UTF-8 were replaced.
fn misread_names(network: &Network) -> Vec<(&'static str, &String)> {
    let is_misread = |name: &&String| name.contains(char::REPLACEMENT_CHARACTER);
    let routes = || network.routes.values();
    let mut route_names = routes().flat_map(|it| [&it.short_name, &it.long_name]);
    let mut stop_names = network.stops.values().map(|stop| &stop.name);
    let patterns = routes().flat_map(|route| &route.patterns);
    let mut headsigns = patterns.flat_map(|pattern| &pattern.headsigns);
    let firsts = [
        ("agency.txt", network.agencies.values().find(is_misread)),
        ("routes.txt", route_names.find(is_misread)),
        ("stops.txt", stop_names.find(is_misread)),
        ("trips.txt", headsigns.find(is_misread)),
    ];
    let found = firsts.into_iter();
    found
        .filter_map(|(table, name)| Some((table, name?)))
        .collect()
}
