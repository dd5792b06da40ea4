//! Which alerts a "service has resumed" ends. In any doubt none: they still end when they leave the feed.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::terms::{self, Shape, Term};
use crate::incident::{Ending, Incident, Tracked};
use crate::transit::{Alert, Selector, text};

/// Words that get a capital in an all-clear without naming a place.
const NOT_PLACES: &str = "the all regular normal full service services train trains bus buses line route delay delays \
    update cleared resolved has have resumed restored die der störung linie le la ligne trafic el línea servicio";
/// An all-clear with one of these may be for one direction only.
const DIRECTIONS: &str =
    "north south east west toward towards direction richtung vers sens sentido dirección hacia";
/// With these, the next word says which direction.
const TOWARD: [&str; 5] = ["toward", "towards", "richtung", "vers", "hacia"];

/// Ends the incident's live alerts that `all_clear` speaks for.
pub fn supersede(incident: &mut Incident, all_clear: &Alert, now: Timestamp) {
    for tracked in &mut incident.alerts {
        if let Some(ended) = tracked
            .ended_as(Ending::Superseded, now)
            .filter(|_| covers(all_clear, tracked, now))
        {
            *tracked = ended;
        }
    }
}

/// Whether an alert that was edited into an all-clear leaves out some of what it said `before`.
pub fn clears_only_part(all_clear: &Alert, before: &Alert) -> bool {
    // Under the alert's own id, an all-clear with no selector can mean nothing else.
    let keeps_scope = all_clear.selectors.is_empty()
        || all_clear.selectors == before.selectors
        || covers_scope(all_clear, before);
    let cleared = stretch(&all_clear.header);
    !keeps_scope
        || leaves_a_way(all_clear, before)
        || leaves_a_route(all_clear, before)
        || (!cleared.is_empty() && !stretch(&before.header).is_subset(&cleared))
}

fn covers(all_clear: &Alert, tracked: &Tracked, now: Timestamp) -> bool {
    let alert = &*tracked.alert;
    // Work with a period still to come is not over because today's is.
    let is_all_under_way = alert.periods.iter().all(|period| period.has_started(now));
    let is_in_force = all_clear
        .periods
        .first()
        .is_none_or(|period| period.has_started(now));
    tracked.changed_at < now
        && is_all_under_way
        && is_in_force
        && all_clear.topic == alert.topic
        && !leaves_a_way(all_clear, alert)
        && !leaves_a_route(all_clear, alert)
        && covers_scope(all_clear, alert)
        && covers_places(all_clear, alert)
}

fn covers_scope(all_clear: &Alert, alert: &Alert) -> bool {
    let is_narrow = |s: &&Selector| s.route.is_some() || s.stop.is_some() || s.trip.is_some();
    let cleared: Vec<&Selector> = all_clear.selectors.iter().filter(is_narrow).collect();
    if cleared.is_empty() {
        // Naming nothing is not the same as clearing everything.
        let header = text::fold(&all_clear.header);
        let is_named = |route: &str| text::mentions(&header, &text::fold(route));
        return all_clear.selectors == alert.selectors
            || (!alert.selectors.is_empty()
                && all_clear
                    .selectors
                    .iter()
                    .all(|selector| selector.direction.is_none())
                && alert
                    .selectors
                    .iter()
                    .all(|selector| selector.route.as_deref().is_some_and(is_named)));
    }
    !alert.selectors.is_empty()
        && alert
            .selectors
            .iter()
            .all(|part| cleared.iter().any(|whole| includes(whole, part)))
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
    let ignored: BTreeSet<u32> = routes
        .chain([NOT_PLACES])
        .flat_map(text::words)
        .map(terms::digest)
        .collect();
    let places = |terms: &[Term]| -> BTreeSet<u32> {
        let names = terms.iter().filter(|term| term.shape != Shape::Plain);
        names
            .map(|term| term.digest)
            .filter(|digest| !ignored.contains(digest))
            .collect()
    };
    let header = terms::in_order(&alert.header);
    // A header opens with its line or with a capital that means nothing, and then says where.
    let opening = header
        .iter()
        .take_while(|term| term.shape != Shape::Plain)
        .count();
    let affected = &places(&header[opening..]) - &places(&header[..opening]);
    let cleared = places(&terms::in_order(&all_clear.header));
    let said: BTreeSet<u32> = terms::in_order(&alert.full_text())
        .iter()
        .map(|term| term.digest)
        .collect();
    let is_whole_line = cleared.is_subset(&places(&header[..opening]));
    cleared.is_subset(&said) && (is_whole_line || affected.is_subset(&cleared))
}

/// Its header names some of the routes, but not all of the alert's.
fn leaves_a_route(all_clear: &Alert, alert: &Alert) -> bool {
    let header = text::fold(&all_clear.header);
    let is_named = |route: &str| text::mentions(&header, &text::fold(route));
    let names_one = all_clear
        .routes()
        .into_iter()
        .chain(alert.routes())
        .any(is_named);
    names_one && !alert.routes().into_iter().all(is_named)
}

fn leaves_a_way(all_clear: &Alert, alert: &Alert) -> bool {
    let ways = directions(&all_clear.header);
    !ways.is_empty() && ways != directions(&alert.header)
}

fn directions(header: &str) -> BTreeSet<String> {
    let folded = text::fold(header);
    let words: Vec<&str> = folded.split(' ').collect();
    let is_direction =
        |word: &&str| word.ends_with("bound") || DIRECTIONS.split(' ').any(|known| known == *word);
    let termini = words
        .windows(2)
        .filter(|pair| TOWARD.contains(&pair[0]))
        .map(|pair| pair[1]);
    words
        .iter()
        .copied()
        .filter(is_direction)
        .chain(termini)
        .map(str::to_owned)
        .collect()
}

/// The names that follow "between".
fn stretch(header: &str) -> BTreeSet<String> {
    let sentence = text::sentences(header).find_map(|sentence| sentence.split_once(" between "));
    let is_name = |word: &&str| word.starts_with(char::is_uppercase);
    let words = text::words(sentence.map_or("", |(_, rest)| rest))
        .take_while(|word| is_name(word) || *word == "and");
    words
        .filter(is_name)
        .map(text::fold)
        .filter(|word| !word.starts_with("station"))
        .collect()
}
