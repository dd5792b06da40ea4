//! Which alerts a "service has resumed" ends. In any doubt it ends none, since they will still end
//! when they leave the feed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jiff::Timestamp;

use super::mentions::Mentions;
use super::terms::{self, Shape, Term};
use crate::incident::model::{Ending, Incident, Tracked};
use crate::language::{self, Phrases};
use crate::transit::{Alert, Selector, Trouble, text};

static NOT_PLACES: LazyLock<Phrases> = LazyLock::new(|| {
    Phrases::of_all(&[
        "relate.not_places",
        "relate.not_names",
        "resumed.services",
        "resumed.again",
        "resumed.over",
        "resumed.normal",
    ])
});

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

/// Keeps a new all-clear live if its words are for only a part of what the incident reports. It
/// then stands for the rest when the older alerts leave the feed.
pub fn keep_live_if_partial(incident: &Incident, all_clear: &mut Tracked, now: Timestamp) {
    let has_ended_one = |tracked: &Tracked| {
        tracked
            .ended
            .is_some_and(|ended| ended.how == Ending::Superseded && ended.at == now)
    };
    if !all_clear.is_all_clear() || incident.alerts.iter().any(has_ended_one) {
        return;
    }
    let latest = incident
        .alerts
        .iter()
        .rev()
        .find(|it| it.was_live_before(now));
    let trouble = latest.map(|it| it.before_resuming.as_ref().unwrap_or(&it.alert));
    if let Some(trouble) = trouble.filter(|it| leaves_something_out(&all_clear.alert, it)) {
        all_clear.ended = None;
        all_clear.before_resuming = Some(trouble.clone());
    }
}

/// Whether an alert that was edited into an all-clear leaves out some of what it said `before`.
pub fn clears_only_part(all_clear: &Alert, before: &Alert) -> bool {
    // Under the alert's own id, an all-clear with no selector can mean nothing else.
    let keeps_scope = all_clear.selectors.is_empty()
        || all_clear.selectors == before.selectors
        || covers_scope(all_clear, before);
    !keeps_scope || leaves_something_out(all_clear, before)
}

/// Whether the words of the all-clear are for fewer routes, directions or places than the alert.
fn leaves_something_out(all_clear: &Alert, alert: &Alert) -> bool {
    let cleared = Mentions::of(all_clear);
    let affected = Mentions::of(alert);
    leaves_out_a_route(all_clear, alert)
        || (alert.routes().is_empty() && leaves_out_a_line(&cleared, &affected))
        || leaves_out_a_direction(&cleared, &affected)
        || leaves_out_a_place(&cleared, &affected, alert)
}

fn covers(all_clear: &Alert, tracked: &Tracked, now: Timestamp) -> bool {
    let alert = tracked.before_resuming.as_ref().unwrap_or(&tracked.alert);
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
        && !leaves_something_out(all_clear, alert)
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
        .chain(phrases_that_are_no_place(&all_clear.header))
        .chain(phrases_that_are_no_place(&alert.header))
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

/// The same for a feed that names its lines only in the text.
fn leaves_out_a_line(cleared: &Mentions, affected: &Mentions) -> bool {
    !cleared.lines.is_empty() && !affected.lines.iter().all(|line| cleared.has_word(line))
}

fn leaves_out_a_direction(cleared: &Mentions, affected: &Mentions) -> bool {
    let names_one = !cleared.headings.is_empty() || !cleared.destinations.is_empty();
    let names_the_same =
        cleared.headings == affected.headings && cleared.destinations == affected.destinations;
    names_one && !names_the_same
}

fn leaves_out_a_place(cleared: &Mentions, affected: &Mentions, alert: &Alert) -> bool {
    if cleared.places.is_empty() {
        return false;
    }
    if !affected.ends.is_empty() {
        return !affected.ends.iter().all(|end| cleared.names(end));
    }
    if cleared.ends.is_empty() {
        return !affected.places.iter().all(|place| cleared.names(place));
    }
    // Service on one stretch does not end a suspension that had no bounds.
    Trouble::of(alert) == Some(Trouble::Stopped)
}

fn phrases_that_are_no_place(header: &str) -> Vec<&str> {
    let words = language::read(header);
    let found = NOT_PLACES
        .find(&words)
        .flat_map(|found| &words[found.words]);
    found.map(|word| &header[word.span.clone()]).collect()
}
