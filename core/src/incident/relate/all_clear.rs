//! Which alerts a "service has resumed" ends. In any doubt it ends none, since they will still end
//! when they leave the feed.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::terms::{self, Shape, Term};
use crate::incident::model::{Ending, Incident, Tracked};
use crate::transit::text::{self, WordList};
use crate::transit::{Alert, Selector};

/// Words that get a capital in an all-clear without naming a place.
const NOT_PLACES: WordList = WordList(
    "the all regular normal full service services train trains bus buses line route delay delays
     update cleared resolved has have resumed restored die der störung linie le la ligne trafic
     el línea servicio",
);
/// An all-clear with one of these may be for one direction only.
const DIRECTIONS: WordList = WordList(
    "north south east west toward towards direction richtung vers sens sentido dirección hacia",
);
/// With these, the next word says which direction.
const TOWARD: WordList = WordList("toward towards richtung vers hacia");

/// Ends the incident's live alerts that `all_clear` covers.
pub fn supersede(incident: &mut Incident, all_clear: &Alert, now: Timestamp) {
    for tracked in &mut incident.alerts {
        if let Some(ended) = tracked.ended_as(Ending::Superseded, now)
            && covers(all_clear, tracked, now)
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
    let cleared = stretch_ends(&all_clear.header);
    !keeps_scope
        || leaves_out_a_direction(all_clear, before)
        || leaves_out_a_route(all_clear, before)
        || (!cleared.is_empty() && !stretch_ends(&before.header).is_subset(&cleared))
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
        && !leaves_out_a_direction(all_clear, alert)
        && !leaves_out_a_route(all_clear, alert)
        && covers_scope(all_clear, alert)
        && covers_places(all_clear, alert)
}

fn covers_scope(all_clear: &Alert, alert: &Alert) -> bool {
    let is_narrow = |s: &&Selector| s.route.is_some() || s.stop.is_some() || s.trip.is_some();
    let cleared: Vec<&Selector> = all_clear.selectors.iter().filter(is_narrow).collect();
    let affected = &alert.selectors;
    if !cleared.is_empty() {
        let is_cleared = |part: &Selector| cleared.iter().any(|whole| includes(whole, part));
        return !affected.is_empty() && affected.iter().all(is_cleared);
    }
    if all_clear.selectors == *affected {
        return true;
    }
    // Selecting nothing does not clear everything: the header must then name each of the routes.
    let header = text::fold(&all_clear.header);
    let is_named = |route: &str| text::mentions(&header, &text::fold(route));
    let has_named_route = |selector: &Selector| selector.route.as_deref().is_some_and(is_named);
    let is_for_one_direction = all_clear.selectors.iter().any(|s| s.direction.is_some());
    !is_for_one_direction && !affected.is_empty() && affected.iter().all(has_named_route)
}

/// Whether everything that `part` selects is also selected by `whole`.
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

/// Whether the all-clear names no place that the alert lacks, and all or none of the alert's.
fn covers_places(all_clear: &Alert, alert: &Alert) -> bool {
    let routes = all_clear.routes().into_iter().chain(alert.routes());
    let ignored: BTreeSet<u32> = routes
        .chain([NOT_PLACES.0])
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
    let opening_length = header
        .iter()
        .take_while(|term| term.shape != Shape::Plain)
        .count();
    let (opening, rest) = header.split_at(opening_length);
    let line = places(opening);
    let affected = &places(rest) - &line;
    let cleared = places(&terms::in_order(&all_clear.header));
    let whole_text = terms::in_order(&alert.full_text());
    let mentioned: BTreeSet<u32> = whole_text.iter().map(|term| term.digest).collect();
    let is_whole_line = cleared.is_subset(&line);
    cleared.is_subset(&mentioned) && (is_whole_line || affected.is_subset(&cleared))
}

/// Whether the all-clear's header names some route, but not all of the alert's.
fn leaves_out_a_route(all_clear: &Alert, alert: &Alert) -> bool {
    let header = text::fold(&all_clear.header);
    let is_named = |route: &str| text::mentions(&header, &text::fold(route));
    let affected = alert.routes();
    let names_one = affected.union(&all_clear.routes()).copied().any(is_named);
    names_one && !affected.into_iter().all(is_named)
}

fn leaves_out_a_direction(all_clear: &Alert, alert: &Alert) -> bool {
    let cleared = directions(&all_clear.header);
    !cleared.is_empty() && cleared != directions(&alert.header)
}

fn directions(header: &str) -> BTreeSet<String> {
    let folded = text::fold(header);
    let words: Vec<&str> = folded.split(' ').collect();
    let is_direction = |word: &&str| word.ends_with("bound") || DIRECTIONS.contains(word);
    let termini = words
        .windows(2)
        .filter(|pair| TOWARD.contains(pair[0]))
        .map(|pair| pair[1]);
    words
        .iter()
        .copied()
        .filter(is_direction)
        .chain(termini)
        .map(str::to_owned)
        .collect()
}

/// The words of the names that follow "between".
fn stretch_ends(header: &str) -> BTreeSet<String> {
    let Some((_, rest)) = text::sentences(header).find_map(|s| s.split_once(" between ")) else {
        return BTreeSet::new();
    };
    let is_name = |word: &&str| word.starts_with(char::is_uppercase);
    text::words(rest)
        .take_while(|word| is_name(word) || *word == "and")
        .filter(is_name)
        .map(text::fold)
        .filter(|word| !word.starts_with("station"))
        .collect()
}
