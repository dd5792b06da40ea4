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

/// For the log, `check` and `validate`.
pub fn timetable_warnings(network: &Network, now: Timestamp) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(lapse) = network.lapse_at(now) {
        warnings.push(format!("the timetable {}", lapse.describe()));
    }
    for (table, count) in &network.bad_rows {
        let rows = text::count(*count, "row");
        warnings.push(format!(
            "the timetable's {table} has {rows} with a bad value, or an unknown or repeated id"
        ));
    }
    warnings
}
