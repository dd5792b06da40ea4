//! Reads the routes that a text names: "Routes 12, 14 and 15", "lignes 3 à 7", "the Red Line".

use super::vocabulary::{CUES, MARKS, Mark};
use crate::language::Word;
use crate::transit::{Id, Mode, Network};

/// A wider range is two numbers that have nothing to do with each other.
const WIDEST_RANGE: u32 = 200;
/// Keeps the time in proportion to the text, since a list is tried at each of its words.
const LONGEST_LIST: usize = 80;
const LONGEST_REMARK: usize = 6;
/// As in "N12" or "501".
const LONGEST_CODE: usize = 4;

/// One line of a text.
#[derive(Clone, Copy)]
pub struct Line<'a, 'w> {
    pub text: &'a str,
    pub words: &'w [Word],
    pub network: &'a Network,
}

/// What a word stands at the start of.
#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    Sentence,
    /// It follows "Routes affected:", or a sentence's "The".
    List,
    None,
}

pub struct RouteList {
    pub routes: Vec<Id>,
    /// The index of the first word after it.
    pub end: usize,
}

/// One route's name or number.
struct Label {
    routes: Vec<Id>,
    is_in_timetable: bool,
    is_also_a_station: bool,
    start: usize,
    end: usize,
}

impl<'a> Line<'a, '_> {
    /// What stands between the word and the one before it.
    pub fn gap_before(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |i| self.words[i].span.end);
        let word = self.words.get(index);
        &self.text[start..word.map_or(self.text.len(), |word| word.span.start)]
    }

    pub fn written(&self, index: usize) -> &'a str {
        &self.text[self.words[index].span.clone()]
    }

    pub fn has_capital(&self, index: usize) -> bool {
        self.written(index).starts_with(char::is_uppercase)
    }

    fn mark_at(&self, index: usize) -> Option<(Mark, usize)> {
        let found = MARKS.at(self.words, index)?;
        Some((found.meaning, found.words.end))
    }

    /// The list that starts at this word, if what stands around it shows it to be of routes.
    pub fn route_list_at(&self, index: usize, opening: Opening) -> Option<RouteList> {
        let with_noun = self.list_after_noun(index);
        let without = self.bare_list(index, opening);
        with_noun.into_iter().chain(without).max_by_key(|l| l.end)
    }

    fn list_after_noun(&self, index: usize) -> Option<RouteList> {
        let (noun, mut start) = self.mark_at(index)?;
        if !noun.is_a_kind_of_route() {
            return None;
        }
        if let Some((Mark::NumberSign | Mark::No, end)) = self.mark_at(start) {
            start = end;
        }
        let mut labels = self.labels(start);
        if labels.is_empty() && noun == Mark::RouteNoun {
            // As in "líneas de la 21 a la 23".
            labels = self.labels(self.after_small_words(start));
            labels.retain(|label| label.is_in_timetable);
        }
        // "Train 4711" is one trip, and "trains A and B" may be anything.
        labels.retain(|label| label.is_in_timetable || noun != Mark::Train);
        let gap = self.gap_before(labels.first()?.start);
        let is_attached = !gap.contains([',', ';', '(']);
        is_attached.then(|| self.list(labels, Some(noun)))
    }

    fn bare_list(&self, index: usize, opening: Opening) -> Option<RouteList> {
        let opens_sentence = opening == Opening::Sentence;
        let labels = self.labels(index);
        let first = labels.first()?;
        let end = labels.last()?.end;
        let is_plausible = first.is_in_timetable || self.network.routes.is_empty();
        let is_article = self.written(index) == "A" && opens_sentence && labels.len() == 1;

        let noun = self.mark_at(end);
        let noun = noun.filter(|_| self.gap_before(end).trim_matches([' ', ']']).is_empty());
        if let Some((noun, noun_end)) = noun
            && (noun.is_a_kind_of_route() || noun == Mark::ServiceNoun)
            && (is_plausible || noun == Mark::RouteNoun)
            && !(is_article && !self.written(end).ends_with('s') && noun != Mark::RouteNoun)
        {
            let mut list = self.list(labels, Some(noun));
            if noun == Mark::RouteNoun {
                list.end = noun_end;
            }
            return Some(list);
        }

        let is_bracketed = self.gap_before(index).ends_with('[');
        let is_title = self.gap_before(end).contains([':', '|', '–']);
        let name_follows = end < self.words.len() && self.has_capital(end);
        let is_a_number = self.words[index].is_number();
        let opens = opens_sentence
            && !first.is_also_a_station
            && (is_title || (!is_article && (is_plausible || name_follows)));
        let is_unmistakable = first.is_in_timetable
            && !first.is_also_a_station
            && !is_a_number
            && self.has_capital(index)
            && self.words[index].plain.len() > 1
            && !self.continues_a_place(end);
        let is_a_name =
            self.has_capital(index) || !self.written(index).starts_with(char::is_alphabetic);
        let opens = opens || (opening == Opening::List && is_plausible && is_a_number);
        (is_bracketed || (opens && is_a_name) || is_unmistakable).then(|| self.list(labels, None))
    }

    /// A route may be named after a street, as in "Elm Avenue" and "Elm station".
    fn continues_a_place(&self, index: usize) -> bool {
        if index >= self.words.len() || self.gap_before(index) != " " {
            return false;
        }
        match self.mark_at(index) {
            Some((mark, _)) => matches!(mark, Mark::StopNoun | Mark::TrackNoun),
            None => self.has_capital(index) && CUES.at(self.words, index).is_none(),
        }
    }

    /// Of a tram 3 and a bus 3, "tram 3" is only the first.
    fn list(&self, labels: Vec<Label>, noun: Option<Mark>) -> RouteList {
        let end = labels.last().map_or(0, |label| label.end);
        let has_mode = |id: &Id| {
            let route = self.network.routes.get(id.as_str());
            let mode = route.and_then(|route| Mode::of(route.route_type?));
            mode.map(Mark::Mode) == noun && mode.is_some()
        };
        let mut routes = Vec::new();
        for mut label in labels {
            if label.routes.iter().any(has_mode) {
                label.routes.retain(has_mode);
            }
            routes.extend(label.routes);
        }
        RouteList { routes, end }
    }

    fn labels(&self, start: usize) -> Vec<Label> {
        let mut labels: Vec<Label> = self.label_at(start).into_iter().collect();
        while let Some(last) = labels.last().filter(|_| labels.len() < LONGEST_LIST) {
            let end = self.after_brackets(last.end);
            let gap = self.gap_before(end);
            let (is_range, next) = match self.mark_at(end) {
                _ if gap.contains([':', ';', '.']) => break,
                Some((Mark::And, next)) => (false, next),
                Some((Mark::To, next)) if self.next_label(next).is_some() => (true, next),
                _ if gap.contains(['-', '–']) => (true, end),
                _ if gap.contains([',', '/', '&', '+', '[']) => (false, end),
                _ => break,
            };
            let Some(mut label) = self.next_label(next) else {
                break;
            };
            if is_range {
                label.routes.extend(self.range(last.start, label.start));
            }
            labels.push(label);
        }
        labels
    }

    /// In a list, "the" or "no." may stand before a route of the timetable.
    fn next_label(&self, index: usize) -> Option<Label> {
        let later = || self.label_at(self.after_small_words(index));
        let is_a_number = |label: &Label| self.words[label.start].is_number();
        let later = || later().filter(|label| label.is_in_timetable && is_a_number(label));
        self.label_at(index).or_else(later)
    }

    fn after_small_words(&self, mut index: usize) -> usize {
        for _ in 0..2 {
            if let Some((Mark::Filler | Mark::From | Mark::NumberSign, end)) = self.mark_at(index) {
                index = end;
            }
        }
        index
    }

    /// Steps over a remark such as "(towards Elm)".
    fn after_brackets(&self, index: usize) -> usize {
        let last = self.words.len().min(index + LONGEST_REMARK);
        let closes = (index + 1..=last).find(|at| self.gap_before(*at).contains(')'));
        let is_open = self.gap_before(index).contains('(');
        closes.filter(|_| is_open).unwrap_or(index)
    }

    /// For a label that the timetable lacks: "L7" may be its route 7, and "line 1" its M1.
    fn with_same_number(&self, label: &str) -> Vec<Id> {
        let number = label.strip_prefix('l').unwrap_or(label);
        if !number.starts_with(|letter: char| letter.is_ascii_digit()) {
            return Vec::new();
        }
        let spellings = self.network.spellings();
        let routes_of = |code: &str| spellings.of_code(code).map(|it| it.routes.clone());
        let with_a_letter =
            ('a'..='z').filter_map(|letter| routes_of(&format!("{letter}{number}")));
        let plain = routes_of(number).filter(|routes| !routes.is_empty());
        plain.unwrap_or_else(|| with_a_letter.flatten().collect())
    }

    fn label_at(&self, index: usize) -> Option<Label> {
        self.label_or_amount_at(index)
            .filter(|_| !self.is_an_amount(index))
    }

    fn label_or_amount_at(&self, index: usize) -> Option<Label> {
        let word = self.words.get(index)?;
        let is_short = word.plain.len() <= 2 && self.written(index).starts_with(char::is_lowercase);
        let names = self.network.spellings().at(self.text, self.words, index);
        let longest = names.iter().rfind(|(_, name)| !name.routes.is_empty());
        if let Some((count, name)) = longest.filter(|_| !is_short) {
            let end = index + count;
            let is_as_long = |(other, _): &&(usize, _)| other >= count;
            let mut rivals = names.iter().filter(is_as_long);
            return Some(Label {
                routes: name.routes.clone(),
                is_in_timetable: true,
                is_also_a_station: rivals.any(|(_, name)| !name.stations.is_empty()),
                start: index,
                end: self.after_other_name(end, &name.routes),
            });
        }
        let has_digit = word.plain.contains(|letter: char| letter.is_ascii_digit());
        let is_a_letter = word.plain.len() == 1 && self.has_capital(index);
        let is_a_code = (has_digit || is_a_letter) && word.plain.len() <= LONGEST_CODE;
        let is_a_station = names.iter().any(|(_, name)| !name.stations.is_empty());
        if !is_a_code || is_a_station {
            return None;
        }
        let mut routes = self.with_same_number(&word.plain);
        // A bare number is too weak a sign by itself, so it still needs a noun beside it.
        let is_in_timetable = !routes.is_empty() && !word.is_number();
        if routes.is_empty() {
            routes.push(self.written(index).into());
        }
        Some(Label {
            routes,
            is_in_timetable,
            is_also_a_station: false,
            start: index,
            end: index + 1,
        })
    }

    /// In "Line 5 Eglinton", the second name is the same route's, and is not the station.
    fn after_other_name(&self, index: usize, routes: &[Id]) -> usize {
        if index == self.words.len() {
            return index;
        }
        let names = self.network.spellings().at(self.text, self.words, index);
        let is_same = |route: &Id| routes.contains(route);
        let longest = names
            .iter()
            .rfind(|(_, name)| name.routes.iter().any(is_same));
        index + longest.map_or(0, |(count, _)| *count)
    }

    /// "15 minutes", "15 to 20 minutes", "7 January" or "12:30".
    fn is_an_amount(&self, index: usize) -> bool {
        let is_number = |index: usize| self.words.get(index).is_some_and(Word::is_number);
        let is_unit = |index: usize| {
            matches!(self.mark_at(index), Some((Mark::Unit, _)))
                && matches!(self.gap_before(index), " " | "-" | "\u{a0}")
        };
        if !is_number(index) {
            return false;
        }
        let gap = self.gap_before(index + 1);
        let is_a_time = matches!(gap, ":" | ".") && is_number(index + 1);
        let is_end_of_a_time = matches!(self.gap_before(index), ":" | ".") && index > 0;
        let upper = match self.mark_at(index + 1) {
            Some((Mark::To, next)) => Some(next),
            _ => (gap == "-").then_some(index + 1),
        };
        let starts_a_range = upper.is_some_and(|upper| is_number(upper) && is_unit(upper + 1));
        let follows_a_noun = index > 0
            && MARKS
                .at(self.words, index - 1)
                .is_some_and(|found| found.meaning == Mark::RouteNoun);
        is_a_time
            || (is_end_of_a_time && is_number(index - 1))
            || (!follows_a_noun && (is_unit(index + 1) || starts_a_range))
    }

    /// The routes between two labels such as "N1" and "N5".
    fn range(&self, first: usize, last: usize) -> Vec<Id> {
        let split = |label: &'a str| {
            let (letters, digits) = label.split_at(label.find(|c: char| c.is_ascii_digit())?);
            Some((letters, digits.parse::<u32>().ok()?))
        };
        let ends = split(self.written(first)).zip(split(self.written(last)));
        let Some(((letters, low), (last_letters, high))) = ends else {
            return Vec::new();
        };
        if !["", letters].contains(&last_letters) || high.saturating_sub(low) > WIDEST_RANGE {
            return Vec::new();
        }
        if self.network.routes.is_empty() {
            let labels = (low..high).map(|number| format!("{letters}{number}").into());
            return labels.collect();
        }
        let mut routes = Vec::new();
        for number in low..=high {
            let name = self
                .network
                .spellings()
                .of_code(&format!("{letters}{number}"));
            routes.extend(
                name.into_iter()
                    .flat_map(|name| name.routes.iter().cloned()),
            );
        }
        routes
    }
}
