//! Which other alerts a "service has resumed" ends. In any doubt none: they still end when they leave the feed.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::terms::{self, Shape, Term};
use crate::incident::{Ending, Incident, Tracked};
use crate::transit::{Alert, Selector, text};

/// Words that get a capital in an all-clear without naming a place.
const NOT_PLACES: &str = "the all regular normal full service services train trains bus buses line route delay delays \
    update cleared resolved has have resumed restored die der störung linie le la ligne trafic el línea servicio";
/// An all-clear with one of these may be for one direction only.
const DIRECTIONS: &str = "north south east west toward towards direction richtung vers sens sentido dirección hacia";

/// Ends the incident's live alerts that `all_clear` speaks for.
pub fn supersede(incident: &mut Incident, all_clear: &Alert, now: Timestamp) {
    for tracked in &mut incident.alerts {
        if let Some(ended) = tracked.ended_as(Ending::Superseded, now).filter(|_| covers(all_clear, tracked, now)) {
            *tracked = ended;
        }
    }
}

fn covers(all_clear: &Alert, tracked: &Tracked, now: Timestamp) -> bool {
    let alert = &*tracked.alert;
    // Work with a period still to come is not over because today's is.
    let is_all_under_way = alert.periods.iter().all(|period| period.has_started(now));
    let is_in_force = all_clear.periods.first().is_none_or(|period| period.has_started(now));
    let ways = directions(&all_clear.header);
    tracked.changed_at < now
        && is_all_under_way
        && is_in_force
        && all_clear.topic == alert.topic
        && (ways.is_empty() || ways == directions(&alert.header))
        && covers_scope(all_clear, alert)
        && covers_places(all_clear, alert)
}

fn covers_scope(all_clear: &Alert, alert: &Alert) -> bool {
    let is_narrow = |s: &&Selector| s.route.is_some() || s.stop.is_some() || s.trip.is_some();
    let cleared: Vec<&Selector> = all_clear.selectors.iter().filter(is_narrow).collect();
    if cleared.is_empty() {
        // Naming nothing is not the same as clearing everything.
        let header = text::fold(&all_clear.header);
        let is_named = |route: &String| text::mentions(&header, &text::fold(route));
        return all_clear.selectors == alert.selectors
            || (!alert.selectors.is_empty()
                && all_clear.selectors.iter().all(|selector| selector.direction.is_none())
                && alert.selectors.iter().all(|selector| selector.route.as_ref().is_some_and(is_named)));
    }
    !alert.selectors.is_empty() && alert.selectors.iter().all(|part| cleared.iter().any(|whole| includes(whole, part)))
}

fn includes(whole: &Selector, part: &Selector) -> bool {
    fn allows<T: PartialEq>(whole: &Option<T>, part: &Option<T>) -> bool {
        whole.is_none() || whole == part
    }
    (part.agency.is_none() || allows(&whole.agency, &part.agency))
        && allows(&whole.route, &part.route)
        && allows(&whole.direction, &part.direction)
        && allows(&whole.trip, &part.trip)
        && allows(&whole.stop, &part.stop)
}

/// It names no place that the alert does not, and of the alert's places either all or none.
fn covers_places(all_clear: &Alert, alert: &Alert) -> bool {
    let routes = all_clear.routes().into_iter().chain(alert.routes());
    let ignored: BTreeSet<u32> = routes.chain([NOT_PLACES]).flat_map(text::words).map(terms::digest).collect();
    let places = |terms: &[Term]| -> BTreeSet<u32> {
        let names = terms.iter().filter(|term| term.shape != Shape::Plain);
        names.map(|term| term.digest).filter(|digest| !ignored.contains(digest)).collect()
    };
    let header = terms::in_order(&alert.header);
    // A header opens with its line or with a capital that means nothing, and then says where.
    let opening = header.iter().take_while(|term| term.shape != Shape::Plain).count();
    let affected = &places(&header[opening..]) - &places(&header[..opening]);
    let cleared = places(&terms::in_order(&all_clear.header));
    let said: BTreeSet<u32> = terms::in_order(&alert.full_text()).iter().map(|term| term.digest).collect();
    let is_whole_line = cleared.is_subset(&places(&header[..opening]));
    cleared.is_subset(&said) && (is_whole_line || affected.is_subset(&cleared))
}

fn directions(header: &str) -> BTreeSet<String> {
    let is_direction = |word: &&str| word.ends_with("bound") || DIRECTIONS.split(' ').any(|known| known == *word);
    text::fold(header).split(' ').filter(is_direction).map(str::to_owned).collect()
}
