//! Brings an operator of the catalog into view when a sentence names it or its city.
//!
//! A person's view holds the file's operators, those that their commutes use, and those that they
//! have lately named. Only names in view can be read.

use std::cmp::Reverse;

use super::context::Need;
use super::form::Form;
use super::question::{Choice, Gap};
use super::read::{self, Cue, Item, Mention, Sentence};
use super::reply::Turn;
use super::talk::{Asking, MOST_CHOICES, Outcome, Stop, Talk};
use crate::commute::OperatorView;
use crate::transit::{Listing, NamedBy, text};

/// So many operators may one person start in an hour.
pub const STARTS_IN_AN_HOUR: usize = 10;
const NAME_CHARS: usize = 60;
pub const HINT: &str =
    "If it is in a city that you have not named yet, add that, as in \"in Lyon\".";

/// Why an operator was not started.
#[derive(Clone, Debug, PartialEq)]
pub enum NotStarted {
    /// The person has reached `STARTS_IN_AN_HOUR`.
    TooManyStarts,
    /// So many run already.
    TooManyRunning(usize),
    /// Its entry cannot be used, for this reason.
    Unusable(String),
}

/// A sentence, once the operator that it names is in view.
pub struct Placed {
    pub text: String,
    pub operator: Option<String>,
}

/// The operators of earlier turns come back into view before anything is read.
pub fn check_view(talk: Talk) -> Result<(), Need> {
    let is_missing = |id: &&String| {
        talk.directory.is_some_and(|it| it.get(id).is_some())
            && !talk.is_in_view(id)
            && !talk.fetched.not_started.contains_key(*id)
    };
    let missing = Vec::from_iter(talk.session.operators().filter(is_missing).cloned());
    match missing.is_empty() {
        true => Ok(()),
        false => Err(Need::Operators(missing)),
    }
}

pub fn place(talk: Talk, typed: &str) -> Outcome<Placed> {
    let unchanged = || Placed {
        text: typed.to_owned(),
        operator: None,
    };
    let Some(directory) = talk.directory else {
        return Ok(unchanged());
    };
    let sentence = Sentence::read(typed, talk.names());
    // These take words that are no places: those of an alert, or a commute's new name.
    if sentence.has_any(&[
        Cue::Operators,
        Cue::Why,
        Cue::Mute,
        Cue::Unmute,
        Cue::CallIt,
    ]) {
        return Ok(unchanged());
    }
    if is_time_off(&sentence) {
        return Ok(unchanged());
    }
    let Some(mut mention) = read::mention(typed, talk.names(), directory) else {
        return Ok(unchanged());
    };
    // Beside a stop that is in view, a city's name is more likely a stop that was misremembered.
    if mention.is_a_stop && sentence.names().any(|name| name.is_known()) {
        return Ok(unchanged());
    }
    if let Some(area) = &mention.area {
        mention.listings.retain(|it| it.lies_in(area));
        if mention.listings.is_empty() {
            let name = text::shorten(&mention.name, NAME_CHARS);
            return Err(Stop::refuse(format!(
                "I know no operator in {name}, {area}. Say \"operators {area}\" for those near it."
            )));
        }
    }
    let rest = mention.replaced_by("");
    if let Some((listing, text)) = named_beside(talk, &mention, &rest) {
        bring_into_view(talk, listing)?;
        let operator = Some(listing.id.clone());
        return Ok(Placed { text, operator });
    }
    let listing = match with_its_stations(talk, &mention, &rest) {
        Some(listing) => listing,
        None => choose(talk, &mention)?,
    };
    bring_into_view(talk, listing)?;
    Ok(Placed {
        text: mention.replaced_by(&listing.id),
        operator: Some(listing.id.clone()),
    })
}

/// "Away in Nice until Monday" says where the person will be, and not where they ride.
fn is_time_off(sentence: &Sentence) -> bool {
    let has_hours = sentence.items.iter().any(Item::is_hours);
    sentence.has(Cue::Pause) || (sentence.has_any(&[Cue::Off, Cue::Wfh]) && !has_hours)
}

/// The operator of "BART in San Francisco", and the sentence with only its id.
fn named_beside<'a>(talk: Talk, city: &Mention<'a>, rest: &str) -> Option<(&'a Listing, String)> {
    let serving = || city.listings.iter().map(|it| it.listing);
    let items = Sentence::read(rest, talk.names()).items;
    if let Some(listing) = serving().find(|it| items.contains(&Item::Operator(it.id.clone()))) {
        return Some((listing, rest.to_owned()));
    }
    let other = read::mention(rest, talk.names(), talk.directory?)?;
    let is_named = |listing: &&Listing| {
        let mut named = other.listings.iter().filter(|it| !read::is_a_place(it));
        named.any(|it| it.id == listing.id)
    };
    match Vec::from_iter(serving().filter(is_named))[..] {
        [only] => Some((only, other.replaced_by(&only.id))),
        _ => None,
    }
}

/// The one operator in view that has the sentence's stations. A route says too little: most of a
/// city's operators have a 1, and the wrong one's answer would be a false all-clear.
fn with_its_stations<'a>(talk: Talk, city: &Mention<'a>, rest: &str) -> Option<&'a Listing> {
    let sentence = Sentence::read(rest, talk.names());
    let stations = Vec::from_iter(sentence.names().filter(|it| it.is_station && !it.is_route));
    let has_all = |view: &OperatorView| {
        let mut names = stations.iter().map(|it| &it.text);
        names.all(|it| view.network.has_station_named(it) || view.network.has_station_in_full(it))
    };
    let in_view = city.listings.iter().filter(|it| talk.is_in_view(&it.id));
    let fitting = in_view.filter(|it| talk.world.get(&it.id).is_some_and(|view| has_all(view)));
    match Vec::from_iter(fitting)[..] {
        [only] if !stations.is_empty() => Some(only.listing),
        _ => None,
    }
}

/// Those that fit best, and a question if they are several. A city's own operators come before
/// those that only pass through it.
fn choose<'a>(talk: Talk, mention: &Mention<'a>) -> Outcome<&'a Listing> {
    let best = mention.listings[0];
    let fitting = mention.listings.iter().filter(|it| it.by == best.by);
    let mut fitting = Vec::from_iter(fitting.map(|it| it.listing));
    // A large operator has more names than a small one.
    fitting.sort_by_key(|it| (!it.has_alerts, Reverse(it.other_names.len())));
    let name = text::shorten(&mention.name, NAME_CHARS);
    let question = match fitting.len().checked_sub(MOST_CHOICES) {
        Some(more @ 1..) => format!(
            "With which operator? {name} has {more} more: name yours, or say \"operators {name}\"."
        ),
        _ if read::is_a_place(&best) => format!("With which operator in {name}?"),
        _ => format!("Which {name}?"),
    };
    let label = |listing: &Listing| match listing.cities.first() {
        Some(city) if best.by != NamedBy::MainCity && !listing.name.contains(city) => {
            format!("{} ({city})", listing.name)
        }
        _ => listing.name.clone(),
    };
    let options = fitting.into_iter().take(MOST_CHOICES);
    talk.pick(&question, options.map(|it| (label(it), it)).collect())
}

fn bring_into_view(talk: Talk, listing: &Listing) -> Outcome<()> {
    let Listing { id, name, .. } = listing;
    if talk.is_in_view(id) {
        return Ok(());
    }
    if let Some(key) = &listing.missing_key {
        let source = key.url.as_ref().map(|url| format!(" It comes from {url}"));
        return Err(Stop::refuse(format!(
            "{name} needs an API key, which I do not have. Whoever runs linewatch must set the \
             environment variable {}.{}",
            key.variable,
            source.unwrap_or(" Ask the operator for one.".to_owned())
        )));
    }
    match talk.fetched.not_started.get(id) {
        Some(why) => Err(Stop::refuse(why.describe(name))),
        None => Err(Stop::Need(Need::Operators(vec![id.clone()]))),
    }
}

impl NotStarted {
    pub fn describe(&self, name: &str) -> String {
        match self {
            Self::TooManyStarts => format!(
                "You have had me start on {STARTS_IN_AN_HOUR} operators in the last hour, which is \
                 the limit for one person. Ask about {name} again later. Those that I watch \
                 already still work."
            ),
            Self::TooManyRunning(most) => format!(
                "I already watch {most} operators of the catalog, which is the limit, so I cannot \
                 start on {name}. Whoever runs linewatch can raise `max_running` in `[catalog]`."
            ),
            Self::Unusable(why) => format!("I cannot start on {name}: {why}."),
        }
    }
}

/// Stops until the operator that was named has loaded. Unknown names may be those of one that an
/// earlier turn named.
pub fn check_loaded(talk: Talk, placed: &Placed, sentence: &Sentence) -> Outcome<()> {
    let has_unknown_names = sentence.names().any(|name| !name.is_known());
    let lately = || talk.session.operators().chain(&talk.fetched.started);
    let earlier = lately().filter(|_| has_unknown_names);
    let named = sentence.items.iter().filter_map(|item| match item {
        Item::Operator(id) if lately().any(|own| own == id) => Some(id),
        _ => None,
    });
    let ids = placed.operator.iter().chain(named).chain(earlier);
    let mut views = ids.filter_map(|id| talk.world.get(id));
    match views.find(|view| view.is_starting()) {
        Some(view) => Err(Stop::Loading(view.id.clone(), loading(view))),
        None => Ok(()),
    }
}

fn loading(operator: &OperatorView) -> Asking {
    let name = &operator.name;
    let state = match operator.awaits_network {
        true => format!("The timetable of {name} is loading."),
        false => format!("I am loading the alerts of {name}."),
    };
    let text =
        format!("{state} I will answer as soon as that is done, which can take a few minutes.");
    Asking::new(&text, [Choice::plain("Try again now")])
}

/// "I take the tram in Lyon" names no ride yet, and is no request for all of an operator. Gives
/// the question, and the sentence that its answer completes.
pub fn opening(talk: Talk, placed: &Placed, sentence: &Sentence) -> Option<(Asking, String)> {
    use Cue::*;
    // Once it is in view, its own name is no mention any more.
    let lately = |id: &&String| {
        talk.session
            .operators()
            .chain(&talk.fetched.started)
            .any(|it| it == *id)
    };
    let by_name = sentence.items.iter().find_map(|item| match item {
        Item::Operator(id) => Some(id),
        _ => None,
    });
    let named = placed.operator.as_ref().or(by_name.filter(lately));
    let operator = talk.world.get(named?)?;
    let cues = [
        Travel, Vehicle, Commute, HomeEnd, WorkEnd, Moved, With, At, Every, Now, Morning,
    ];
    let is_a_time = |item: &Item| item.is_days() || item.is_hours();
    let adds_no_place = |item: &Item| {
        matches!(item, Item::Operator(_))
            || item.adds_nothing()
            || item.is_any(&cues)
            || is_a_time(item)
    };
    if sentence.is_question || !sentence.items.iter().all(adds_no_place) {
        return None;
    }
    let (name, id) = (&operator.name, &operator.id);
    let follow_all = Choice::saying("Follow all of it", format!("subscribe {id}"));
    let asking = match operator.network.stops.is_empty() {
        true if operator.has_timetable_error => Asking::new(
            &format!(
                "That is {name}. Its timetable has failed to load, and I will keep trying. Until \
                 then I can follow its routes but not a ride. Say \"subscribe {id} ROUTE\"."
            ),
            [follow_all],
        ),
        true => Asking::new(
            &format!(
                "That is {name}. I do not know its stops, so I can follow its routes but not a \
                 ride. Say \"subscribe {id} ROUTE\"."
            ),
            [follow_all],
        ),
        false => Asking {
            gap: Some(Gap::From),
            ..Asking::new(&format!("That is {name}. Where do you get on?"), [])
        },
    };
    let has_times = sentence.items.iter().any(is_a_time);
    Some((
        asking,
        if has_times {
            placed.text.clone()
        } else {
            id.clone()
        },
    ))
}

/// A form cannot wait, and keeps what was typed when it is refused.
pub fn check_form(talk: Talk, form: &Form) -> Outcome<()> {
    let id = form.operator.trim();
    let Some(listing) = talk.directory.and_then(|it| it.get(id)) else {
        return Ok(());
    };
    bring_into_view(talk, listing).map_err(|stop| stop.about("operator"))?;
    let is_new = !talk.all_commutes().any(|it| it.spec.follows(id));
    match talk
        .world
        .get(id)
        .filter(|view| is_new && view.is_starting() && view.awaits_network)
    {
        Some(view) => Err(Stop::Refuse(
            Some("operator"),
            format!(
                "The timetable of {} is loading. Please try again in a moment.",
                view.name
            ),
        )),
        None => Ok(()),
    }
}

/// Keeps in view what this turn has brought there.
pub fn remember(talk: Talk, turn: &mut Turn) {
    for id in &talk.fetched.started {
        turn.session.note_operator(id, talk.now);
    }
}
