//! Reads tokens into items. At each token the longest reading wins, so "Back Cove" is a stop and
//! "and back" is not.

use super::clock::{self, number_at};
use super::day::{self, Day, Length};
use super::item::{Item, Name};
use super::token::{Shape, Text};
use super::vocabulary::{Cue, cue_at};
use crate::commute::{MAX_SUBSCRIPTIONS, Subscription, World};
use crate::conversation::language;
use crate::transit::{Network, text};

const LONGEST_NAME: usize = 9;
const LONGEST_PART: usize = 5;
/// No part of a name is taken to start or end with one of these.
const PLACING: [&str; 10] = [
    "to", "from", "on", "in", "of", "via", "for", "line", "bus", "route",
];
/// A name may hold these, and does not start or end with one.
const JOINING: [&str; 3] = ["the", "and", "at"];

/// What a sentence can name.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// The id and the name of each operator that can be followed.
    pub operators: &'a [(String, String)],
    pub world: &'a World,
    pub commutes: &'a [Subscription],
}

/// An item, and the index of the token after it.
type Found = (Item, usize);

pub fn items(text: &Text, names: Names) -> Vec<Item> {
    read(text, names).0
}

/// For each token, whether it is in no word of ours and no known name.
pub fn unknown_tokens(text: &Text, names: Names) -> Vec<bool> {
    read(text, names).1
}

fn read(text: &Text, names: Names) -> (Vec<Item>, Vec<bool>) {
    let mut is_unknown = vec![false; text.tokens.len()];
    let mut lexer = Lexer {
        text,
        names,
        items: Vec::new(),
    };
    let mut index = 0;
    // The first token of the unknown words that end here.
    let mut unknown_since = None;
    while index < text.tokens.len() {
        let is_a_hyphen = text.is(index, Shape::Dash) && text.is_glued(index);
        let joins_unknown = is_a_hyphen && unknown_since.is_some() && lexer.is_unknown(index + 1);
        let ends_unknown = unknown_since.is_some() && text.word(index) == "line";
        match lexer
            .longest_at(index)
            .filter(|_| !joins_unknown && !ends_unknown)
        {
            Some((item, next)) => {
                let unknown = unknown_since.take().map(|start| text.written(start..index));
                lexer
                    .items
                    .extend(unknown.map(|it| Item::Name(Name::unknown(it))));
                lexer.push(item);
                let is_tonight = matches!(text.word(next - 1), "tonight" | "tonite");
                lexer
                    .items
                    .extend(is_tonight.then_some(Item::Cue(Cue::Night)));
                index = next;
            }
            None => {
                unknown_since.get_or_insert(index);
                is_unknown[index] = true;
                index += 1;
            }
        }
    }
    let unknown = unknown_since.map(|start| text.written(start..index));
    lexer
        .items
        .extend(unknown.map(|it| Item::Name(Name::unknown(it))));
    (lexer.items, is_unknown)
}

struct Lexer<'a> {
    text: &'a Text,
    names: Names<'a>,
    items: Vec<Item>,
}

impl Lexer<'_> {
    fn push(&mut self, item: Item) {
        let is_filler = |item: &&Item| item.is(Cue::Filler);
        let last = self.items.iter().rev().find(|item| !is_filler(item));
        match (last, &item) {
            (Some(Item::Cue(Cue::Every)), _) if let Some(week) = item.as_weekly() => {
                self.items.push(Item::Weekly(week));
            }
            // "Friday the 8th" is one day.
            (Some(Item::Day(Day::Weekday(..))), Item::Day(Day::OfMonth { .. })) => {
                while self.items.pop().is_some_and(|it| is_filler(&&it)) {}
                self.items.push(item);
            }
            _ => self.items.push(item),
        }
    }

    fn longest_at(&self, index: usize) -> Option<Found> {
        let readings = [self.part_of_a_name_at(index), self.item_at(index)];
        let (item, end) = readings.into_iter().flatten().max_by_key(|(_, end)| *end)?;
        if !matches!(item, Item::Name(_)) || self.text.word(end) != "line" {
            return Some((item, end));
        }
        // "The Salem line" is no stop, though Salem is.
        Some((
            Item::Name(self.look_up(self.text.written(index..end + 1))),
            end + 1,
        ))
    }

    /// "Times Square" and "West 4th" start with or hold words of ours, and are parts of longer names.
    fn part_of_a_name_at(&self, index: usize) -> Option<Found> {
        let text = self.text;
        let is_an_edge = |at: usize| !PLACING.contains(&text.word(at));
        let is_mixed = |end: usize| {
            let unknown = (index..end).filter(|at| self.is_unknown_word(*at)).count();
            (1..end - index).contains(&unknown)
        };
        let mut spans = self
            .spans(index)
            .filter(|(_, end)| *end <= index + LONGEST_PART);
        let (written, end) = spans.find(|(written, end)| {
            let mut networks = self.names.world.values().map(|it| &it.network);
            is_an_edge(index)
                && is_an_edge(end - 1)
                && is_mixed(*end)
                && networks.any(|network| network.has_station_with(written))
        })?;
        let name = Name {
            is_station: true,
            ..Name::unknown(written)
        };
        Some((Item::Name(name), end))
    }

    fn item_at(&self, index: usize) -> Option<Found> {
        if let Some(item) = self.sign_at(index) {
            return Some((item, index + 1));
        }
        // Of two that are as long, the later in this list wins.
        let name = self.name_at(index);
        let is_expected = name.as_ref().is_some_and(|it| self.expects(it, index));
        let (before_cues, after_cues) = if is_expected {
            (None, name)
        } else {
            (name, None)
        };
        let readings = [
            before_cues,
            self.language_at(index),
            self.cue_at(index),
            after_cues,
            self.operator_at(index),
            self.commute_at(index),
            self.time_at(index),
            self.place_in_list_at(index),
        ];
        let longest = readings.into_iter().flatten().max_by_key(|(_, end)| *end);
        longest.or_else(|| self.number_at(index))
    }

    fn is_unknown(&self, index: usize) -> bool {
        self.text.is(index, Shape::Word) && self.item_at(index).is_none()
    }

    fn sign_at(&self, index: usize) -> Option<Item> {
        let written = self.text.written(index..index + 1);
        // As in "home: Elm, work: Central".
        let is_a_label = self.text.cleaned[self.text.tokens[index].span.end..].starts_with(':')
            && self.name_at(index + 1).is_some();
        Some(match self.text.tokens[index].shape {
            Shape::Quoted => {
                let words = written.trim_matches('"').split_whitespace();
                Item::Name(self.look_up(&Vec::from_iter(words).join(" ")))
            }
            Shape::Zone => written.parse().map_or_else(Item::Unreadable, Item::Zone),
            Shape::ListNumber => {
                let number: usize = written[1..].trim().parse().unwrap_or(0);
                let follows_a_vehicle = self.items.last().is_some_and(|it| it.is(Cue::Vehicle));
                match self.look_up(&number.to_string()) {
                    code if code.is_station && number > MAX_SUBSCRIPTIONS => Item::Name(code),
                    route if route.is_route && follows_a_vehicle => Item::Name(route),
                    _ => Item::Commute(number.wrapping_sub(1)),
                }
            }
            Shape::Arrow => Item::Cue(Cue::To),
            Shape::Dash => Item::Dash,
            Shape::Comma | Shape::QuestionMark => Item::Comma,
            _ if is_a_label && self.text.word(index) == "home" => Item::Cue(Cue::HomeEnd),
            _ if is_a_label && self.text.word(index) == "work" => Item::Cue(Cue::WorkEnd),
            _ if self.introduces_a_number(index) => Item::Cue(Cue::Vehicle),
            _ if written.eq_ignore_ascii_case("utc") => Item::Zone(crate::transit::Zone::UTC),
            _ => return None,
        })
    }

    /// As "stop" does in "stop 4012", and "no." in "no. 7".
    fn introduces_a_number(&self, index: usize) -> bool {
        let next = self.text.word(index + 1).trim_start_matches('#');
        let name = || self.look_up(next);
        next.parse::<u32>().is_ok()
            && match self.text.word(index) {
                "stop" => next.len() > 2 && name().is_station && !name().is_route,
                "no" => self.text.written(index..index + 2).contains('.') && name().is_route,
                _ => false,
            }
    }

    /// A phrase gives up its last words if a name starts with them, as in "way Back Cove".
    fn cue_at(&self, index: usize) -> Option<Found> {
        let (cue, end) = cue_at(self.text, index)?;
        let moved = [Cue::Morning, Cue::Evening, Cue::MakeIt];
        let follows_what_moves = self.items.last().is_some_and(|it| it.is_any(&moved));
        if self.text.word(index) == "back" && self.text.word(end) == "to" && follows_what_moves {
            // "Move the morning back to 7:30" is not about the way back.
            return Some((Item::Cue(Cue::To), end + 1));
        }
        let after_at = end + usize::from(self.text.word(end) == "at");
        if self.text.word(index) == "home" && self.text.is(after_at, Shape::Clock) {
            // "My train home is at 6:15" names no stop.
            return Some((Item::Cue(Cue::Home), index + 1));
        }
        let runs_past = |found: Option<Found>| found.is_some_and(|(_, after)| after > end);
        let is_overlapped = |at: usize| runs_past(self.name_at(at)) || self.is_a_day_at(at, end);
        let shorter = (index + 1..end).find(|at| is_overlapped(*at));
        let Some(shorter) = shorter else {
            return Some((Item::Cue(cue), end));
        };
        let mut start = self.text.clone();
        start.tokens.truncate(shorter);
        cue_at(&start, index).map(|(cue, end)| (Item::Cue(cue), end))
    }

    /// As "this friday" is in "call this friday off".
    fn is_a_day_at(&self, index: usize, past: usize) -> bool {
        day::day_at(self.text, index).is_some_and(|(_, end)| end >= past)
    }

    fn time_at(&self, index: usize) -> Option<Found> {
        let text = self.text;
        let last = self.items.last();
        let expects_a_time = last.is_some_and(|it| it.is_any(&[Cue::At, Cue::About, Cue::Until]));
        let starts_a_name = |at| self.name_at(at).is_some();
        let hours = clock::hours_at(text, index, expects_a_time, starts_a_name).map(|(it, end)| {
            let why = || format!("\"{}\" is not a time of day", text.written(index..end));
            match it.readings().is_empty() {
                true => (Item::Unreadable(why()), end),
                false => (Item::Hours(it), end),
            }
        });
        // In "5th Ave", the ordinal is no date.
        let day = day::day_at(text, index).filter(|(day, end)| {
            !matches!(day, Day::OfMonth { month: None, .. }) || !self.is_unknown_word(*end)
        });
        // In "tomorrow, just for the day", no second day is named.
        let is_named = |at: usize| at != index && day::day_at(text, at).is_some();
        let day =
            day.filter(|_| text.word(index) != "for" || !(0..text.tokens.len()).any(is_named));
        let readings = [
            hours,
            self.length_at(index),
            day.map(|(it, end)| (Item::Day(it), end)),
            day::range_at(text, index).map(|(it, end)| (Item::DayRange(it), end)),
            day::weekly_at(text, index).map(|(it, end)| (Item::Weekly(it), end)),
        ];
        readings.into_iter().flatten().max_by_key(|(_, end)| *end)
    }

    fn length_at(&self, index: usize) -> Option<Found> {
        let (length, end) = day::length_at(self.text, index)?;
        let before = index.checked_sub(1).map_or("", |at| self.text.word(at));
        let counts_from_a_day = matches!(self.text.word(end), "from" | "on" | "today" | "tomorrow");
        let item = match length {
            Length::Days(days) if before == "in" => Item::Day(Day::Offset(days.try_into().ok()?)),
            Length::Days(_) if before != "for" && counts_from_a_day => {
                Item::Unreadable("give the date, or say \"for a week from Monday\"".to_owned())
            }
            _ => Item::Length(length),
        };
        Some((item, end))
    }

    /// It looks no further than that one word, unlike `is_unknown`.
    fn is_unknown_word(&self, index: usize) -> bool {
        let text = self.text;
        text.is(index, Shape::Word)
            && cue_at(text, index).is_none()
            && day::day_at(text, index).is_none()
            && self.name_at(index).is_none()
    }

    /// A number with letters on it, such as "86th" or "7X", is part of a name.
    fn number_at(&self, index: usize) -> Option<Found> {
        let text = self.text;
        let has_letters = text.is_glued(index + 1) && text.is(index + 1, Shape::Word);
        let number = number_at(text, index).filter(|_| !has_letters)?;
        let name = self.look_up(text.written(index..index + 1));
        Some((Item::Number(number, name), index + 1))
    }

    /// "The second one", and "number 2".
    fn place_in_list_at(&self, index: usize) -> Option<Found> {
        let text = self.text;
        if text.word(index) == "number" && !matches!(text.word(index + 2), "bus" | "tram" | "train")
        {
            let place = usize::try_from(number_at(text, index + 1)?).ok()?;
            let is_listed = (1..=self.names.commutes.len()).contains(&place);
            let is_a_route = self.look_up(text.word(index + 1)).is_route;
            return (is_listed && !is_a_route).then(|| (Item::Commute(place - 1), index + 2));
        }
        let noun =
            index + 1 + usize::from(text.is(index, Shape::Number) && text.is_glued(index + 1));
        let place = match text.written(index..noun).to_lowercase().as_str() {
            "first" | "1st" => 0,
            "second" | "2nd" => 1,
            "third" | "3rd" => 2,
            "fourth" | "4th" => 3,
            "last" => self.names.commutes.len().checked_sub(1)?,
            _ => return None,
        };
        let is_a_noun = matches!(text.word(noun), "one" | "commute" | "subscription");
        is_a_noun.then_some((Item::Commute(place), noun + 1))
    }

    fn language_at(&self, index: usize) -> Option<Found> {
        let language = language::named(self.text.word(index))?;
        Some((Item::Language(language), index + 1))
    }

    /// The spans that start at a token, the longest first.
    fn spans(&self, index: usize) -> impl Iterator<Item = (&str, usize)> {
        let text = self.text;
        let is_an_edge = move |at: usize| {
            let is_a_word = [Shape::Word, Shape::Number].map(|shape| text.is(at, shape));
            is_a_word.contains(&true) && !JOINING.contains(&text.word(at))
        };
        let last = text.tokens.len().min(index + LONGEST_NAME);
        let ends = (index + 1..=last).rev();
        let ends = ends.filter(move |end| is_an_edge(index) && is_an_edge(end - 1));
        ends.map(move |end| (text.written(index..end), end))
    }

    fn name_at(&self, index: usize) -> Option<Found> {
        let is_a_bare_number = |end: usize| end == index + 1 && self.text.is(index, Shape::Number);
        let spans = self.spans(index).filter(|(_, end)| !is_a_bare_number(*end));
        let mut names = spans.map(|(written, end)| (self.look_up(written), end));
        let (name, end) = names.find(|(name, _)| name.is_known())?;
        Some((Item::Name(name), end))
    }

    fn look_up(&self, written: &str) -> Name {
        let networks = || self.names.world.values().map(|it| &*it.network);
        let words = text::fold(written);
        let says = |word: &str| text::has_phrase(&words, word);
        // "Central line" is not the station, and "Central station" is not the line.
        let may_be_a_station = !["line", "route", "bus"].into_iter().any(says);
        let is_a_line = |network: &Network| {
            let first = words.split(' ').next().unwrap_or_default();
            let is_it = |id: &&str| text::has_phrase(&text::fold(network.route_name(id)), first);
            network
                .find_routes(written)
                .is_ok_and(|ids| ids.iter().any(is_it))
        };
        let is_in_full = |network: &Network| network.has_station_in_full(written);
        let is_station =
            |it: &Network| (may_be_a_station && it.has_station_named(written)) || is_in_full(it);
        let is_station = networks().any(is_station);
        let is_route = !(is_station && says("station"))
            && networks().any(|it| {
                it.has_route_named(written) || (words.ends_with(" line") && is_a_line(it))
            });
        Name {
            text: written.to_owned(),
            is_route,
            is_station,
        }
    }

    /// Whether a name that is also a word of ours is meant as the name: "to Normal", "the A".
    fn expects(&self, (item, end): &Found, index: usize) -> bool {
        let Some(name) = item.name() else {
            return false;
        };
        let place_cues = [Cue::From, Cue::To, Cue::Via, Cue::HomeEnd, Cue::WorkEnd];
        let follows_a_cue = self.items.last().is_some_and(|it| it.is_any(&place_cues));
        let follows_the = index > 0 && self.text.word(index - 1) == "the";
        let is_a_letter = name.text.len() == 1 && (follows_the || name.text != "I");
        let is_a_capital = name.text.starts_with(char::is_uppercase);
        let names_a_train = index == 0 && matches!(self.text.word(*end), "train" | "line");
        let ends_a_command = *end == self.text.tokens.len() && index > 0;
        // In "subscribe mta a", the A is no article.
        let is_a_joint = |it: &&Item| **it == Item::Comma || it.is(Cue::And);
        let opens_a_list = |it: &Item| {
            matches!(it, Item::Operator(_)) || it.name().is_some_and(|name| name.is_route)
        };
        let last = self.items.iter().rev().find(|it| !is_a_joint(it));
        let is_listed = last.is_some_and(opens_a_list) && name.text != "I";
        (name.is_station && follows_a_cue)
            || (name.is_route && is_listed)
            || (name.is_route
                && is_a_letter
                && (follows_the || is_a_capital || ends_a_command || names_a_train))
    }

    fn operator_at(&self, index: usize) -> Option<Found> {
        self.spans(index).find_map(|(written, end)| {
            let typed = text::fold(written);
            let is_it = |name: &String| text::fold(name) == typed;
            let mut operators = self.names.operators.iter();
            let (id, _) = operators.find(|(id, name)| is_it(id) || is_it(name))?;
            Some((Item::Operator(id.clone()), end))
        })
    }

    /// A name such as "work" is also a word of ours, so it needs something that points to it.
    fn commute_at(&self, index: usize) -> Option<Found> {
        let pointing = [
            Cue::Remove,
            Cue::Unsubscribe,
            Cue::Pause,
            Cue::Status,
            Cue::Change,
            Cue::Resume,
        ];
        let is_pointed_to = self.items.last().is_some_and(|it| it.is_any(&pointing));
        self.spans(index).find_map(|(written, end)| {
            let is_it = |commute: &Subscription| {
                let name = commute.spec.name.as_deref().map(text::fold);
                name == Some(text::fold(written)) || commute.id == written
            };
            let position = self.names.commutes.iter().position(is_it)?;
            let noun_follows = cue_at(self.text, end).is_some_and(|(it, _)| it == Cue::Commute);
            let is_plain = cue_at(self.text, index).is_none() && self.name_at(index).is_none();
            (is_pointed_to || noun_follows || is_plain).then_some((Item::Commute(position), end))
        })
    }
}
