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
    let Some(mention) = read::mention(typed, talk.names(), directory) else {
        return Ok(unchanged());
    };
    // Beside a stop that is in view, a city's name is more likely a stop that was misremembered.
    if mention.is_a_stop && sentence.names().any(|name| name.is_known()) {
        return Ok(unchanged());
    }
    let has_other_names = || {
        let rest = Sentence::read(&mention.replaced_by(""), talk.names());
        rest.names().next().is_some()
    };
    let in_view = mention.listings.iter().filter(|it| talk.is_in_view(&it.id));
    let listing = match Vec::from_iter(in_view)[..] {
        [] => choose(talk, &mention)?,
        _ if !has_other_names() => choose(talk, &mention)?,
        [only] => only.listing,
        _ => {
            let text = mention.replaced_by("");
            return Ok(Placed {
                text,
                operator: None,
            });
        }
    };
    bring_into_view(talk, listing)?;
    Ok(Placed {
        text: mention.replaced_by(&listing.id),
        operator: Some(listing.id.clone()),
    })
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
        Some(city) if best.by != NamedBy::MainCity => format!("{} ({city})", listing.name),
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

/// "I take the tram in Lyon" names no ride yet, and is no wish to hear of all of an operator. Gives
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
    let asking = match operator.network.stops.is_empty() {
        true => Asking::new(
            &format!(
                "That is {name}. I do not know its stops, so I can follow its routes but not a \
                 ride. Say \"subscribe {id} ROUTE\"."
            ),
            [Choice::saying(
                "Follow all of it",
                format!("subscribe {id}"),
            )],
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
