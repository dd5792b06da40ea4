//! What runs in the hours after some time, by the timetable and the closures.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::commute::situation::OperatorView;
use crate::journey::Stretch;
use crate::reach::Part;
use crate::transit::{Network, Pattern, Spell, service_day_start};

/// No way round is looked for that takes longer.
pub const HORIZON: SignedDuration = SignedDuration::from_hours(6);

pub struct Service<'a> {
    network: &'a Network,
    closures: &'a [Part],
    /// The service days that may have trips then, each with its start in seconds from that time.
    days: Vec<(Date, i64)>,
}

impl<'a> Service<'a> {
    pub fn new(operator: &'a OperatorView, at: Timestamp, closures: &'a [Part]) -> Self {
        let zone = operator.network.zone().unwrap_or(operator.zone.clone());
        let today = zone.local(at).date();
        let with_start = |offset: i32| {
            let day = today.checked_add(offset.days()).ok()?;
            let start = service_day_start(day, &zone)?;
            Some((day, start.duration_since(at).as_secs()))
        };
        Self {
            network: &operator.network,
            closures,
            days: (-1..=1).filter_map(with_start).collect(),
        }
    }

    /// Those of the pattern along which trips run, cut where the track is closed.
    pub fn stretches(&self, route_id: &str, pattern: &Pattern) -> Vec<Stretch> {
        let Some(route) = self.network.routes.get(route_id) else {
            return Vec::new();
        };
        let holds = |it: &&Part| it.holds_for(route_id, pattern, self.network);
        let closures = Vec::from_iter(self.closures.iter().filter(holds));
        let station = |index: usize| pattern.stations[index].as_str();
        let is_closed = |index: &usize| closures.iter().any(|it| it.closes_stop(station(*index)));
        let is_cut_after = |index: usize| {
            let hop = [station(index), station(index + 1)];
            closures.iter().any(|it| it.closes_hop(hop, route))
        };
        let mut stretches = Vec::new();
        for spells in pattern.spells.chunk_by(|a, b| a.calls == b.calls) {
            let [mut first, last] = spells[0].calls.map(|index| index as usize);
            let departures = self.departures(spells, pattern);
            if departures.is_empty() || last >= pattern.stations.len() {
                continue;
            }
            for end in (first..=last).filter(|index| *index == last || is_cut_after(*index)) {
                stretches.extend((first < end).then(|| Stretch {
                    calls: first..=end,
                    closed: (first..=end).filter(is_closed).collect(),
                    departures: departures.clone(),
                }));
                first = end + 1;
            }
        }
        stretches
    }

    /// See `Stretch::departures`. It leaves out the spells that are over, or come too late.
    fn departures(&self, spells: &[Spell], pattern: &Pattern) -> Vec<[i64; 2]> {
        let mut departures = Vec::new();
        for spell in spells {
            let from_start = |index: u32| i64::from(pattern.seconds_between(0, index as usize));
            let [to_first, to_last] = spell.calls.map(from_start);
            let calendar = self.network.calendars.get(spell.calendar as usize);
            for (day, start) in &self.days {
                let [first, last] = spell
                    .minutes
                    .map(|it| start + i64::from(it) * 60 - to_first);
                let is_of_use = last + to_last >= 0 && first + to_first <= HORIZON.as_secs();
                if is_of_use && calendar.is_some_and(|days| days.includes(*day)) {
                    departures.push([first, last]);
                }
            }
        }
        departures
    }
}
