//! Turns a text into sentences of tokens.

use std::ops::Range;

use super::compounds::{self, Tokens};
use super::route_lists::{Line, Opening};
use super::vocabulary::{CUES, MARKS, Mark, Token, VERBS};
use crate::language;
use crate::transit::{Fit, Network, Spelling};

pub struct Sentence<'a> {
    /// The whole line, which the spans are in.
    pub line: &'a str,
    pub tokens: Tokens<'a>,
}

pub fn sentences<'a>(text: &'a str, network: &'a Network) -> Vec<Sentence<'a>> {
    let mut sentences = Vec::new();
    for text in text.lines() {
        let words = language::read(text);
        let mut reader = Reader {
            line: Line {
                text,
                words: &words,
                network,
            },
            has_capitals: text.contains(char::is_uppercase),
            tokens: Vec::new(),
            cue_end: 0,
        };
        let mut index = 0;
        while index < words.len() {
            if reader.starts_a_sentence(index) {
                sentences.extend(reader.finish_sentence());
            }
            index = reader.read(index);
        }
        sentences.extend(reader.finish_sentence());
    }
    sentences
}

struct Reader<'a, 'w> {
    line: Line<'a, 'w>,
    has_capitals: bool,
    tokens: Tokens<'a>,
    /// The index of the first word after the last cue.
    cue_end: usize,
}

impl<'a> Reader<'a, '_> {
    /// The full stop of "N. Elm", "3. Januar" or "Feb. 20" ends no sentence.
    fn starts_a_sentence(&self, index: usize) -> bool {
        let gap = self.line.gap_before(index);
        if index == 0 || gap.contains([';', '!', '?', '•', '|']) {
            return true;
        }
        let before = &self.line.words[index - 1];
        let follows_a_name = matches!(self.last(), Some(Token::Routes(_) | Token::Station(_)));
        let month_follows = || {
            MARKS
                .at(self.line.words, index)
                .is_some_and(|m| m.meaning == Mark::Unit)
        };
        let is_abbreviation = match before.is_number() {
            true => before.plain.len() <= 2 && (month_follows() || self.tokens.len() == 1),
            false => {
                let is_short_name = before.plain.len() == 2 && self.line.has_capital(index - 1);
                before.plain.len() == 1 || (is_short_name && self.starts_a_station(index - 1))
            }
        };
        gap.contains('.')
            && gap.contains(' ')
            && (self.line.has_capital(index) || gap.contains('[') || !self.has_capitals)
            && (follows_a_name || !is_abbreviation)
    }

    /// As "Pl." does in "Pl. Mayor".
    fn starts_a_station(&self, index: usize) -> bool {
        let station = self.longest_station(index, Fit::Part);
        station.is_some_and(|(end, _)| end > index + 1)
    }

    fn opening(&self) -> Opening {
        // A sentence has few words before its list, and looking at no more keeps the time linear.
        let tokens = || self.tokens.iter().map(|(token, _)| token);
        let is_noun = |token: &Token| matches!(token, Token::Mark(it) if it.is_a_kind_of_route());
        let is_a_heading = self.last() == Some(&Token::Mark(Mark::Break));
        match self.tokens.len() {
            0 => Opening::Sentence,
            1 if self.last() == Some(&Token::Filler) => Opening::List,
            ..=8 if is_a_heading && tokens().any(is_noun) => Opening::List,
            _ => Opening::None,
        }
    }

    fn last(&self) -> Option<&Token<'a>> {
        self.tokens.last().map(|(token, _)| token)
    }

    fn push(&mut self, token: Token<'a>, words: Range<usize>) -> usize {
        let start = self.line.words[words.start].span.start;
        let end = self.line.words[words.end - 1].span.end;
        self.tokens.push((token, start..end));
        words.end
    }

    /// Adds the tokens that start at a word, and returns the index of the next word to read.
    fn read(&mut self, index: usize) -> usize {
        self.read_punctuation(index);
        let words = self.line.words;
        let mark = MARKS.at(words, index);
        let mark_end = mark.as_ref().map_or(index, |mark| mark.words.end);
        let cue = CUES.at(words, index).filter(|_| index >= self.cue_end);
        let cue = cue.filter(|cue| self.is_within_a_sentence(&cue.words));
        let known_end = cue.as_ref().map_or(0, |cue| cue.words.end).max(mark_end);
        let routes = self.line.route_list_at(index, self.opening());
        let routes_end = routes.as_ref().map_or(index, |list| list.end);

        if let Some((end, station)) = self.station_at(index)
            && end > routes_end
            && (end > known_end || (end == known_end && self.expects_a_place()))
        {
            return self.push(Token::Station(station), index..end);
        }
        if let Some(cue) = cue {
            self.cue_end = cue.words.end;
            self.push(Token::Cue(cue.meaning), index..index + 1);
        } else if let Some(verb) = VERBS.at(words, index).filter(|_| index >= self.cue_end) {
            self.push(Token::Cue(verb.meaning), index..index + 1);
        }
        match (routes, mark) {
            (Some(list), _) if list.end >= mark_end => {
                self.push(Token::Routes(list.routes), index..list.end)
            }
            (_, Some(mark)) if mark.meaning == Mark::Filler => self.push(Token::Filler, mark.words),
            (_, Some(mark)) if mark.meaning == Mark::Event => self.push(Token::Other, mark.words),
            (_, Some(mark)) => self.push(Token::Mark(mark.meaning), mark.words),
            _ if index < self.cue_end || words[index].is_number() => {
                self.push(Token::Filler, index..index + 1)
            }
            _ if self.is_a_name(index) => self.push(Token::Name, index..index + 1),
            _ => self.push(Token::Other, index..index + 1),
        }
    }

    fn is_within_a_sentence(&self, words: &Range<usize>) -> bool {
        let is_break = |index| {
            self.line
                .gap_before(index)
                .contains(['.', ';', ',', '!', '?'])
        };
        !(words.start + 1..words.end).any(is_break)
    }

    fn read_punctuation(&mut self, index: usize) {
        let gap = self.line.gap_before(index);
        let follows_a_station = matches!(self.last(), Some(Token::Station(_)));
        let is_a_dash = gap.contains(['-', '–', '—', '>', '↔', '→']);
        let mark = if self.tokens.is_empty() {
            return;
        } else if gap.contains(':') && gap.len() > 1 {
            Mark::Break
        } else if gap.contains(',') {
            Mark::Comma
        } else if gap.contains(['/', '&', '+']) {
            Mark::And
        } else if is_a_dash && follows_a_station && self.is_a_station_at(index) {
            Mark::To
        } else if is_a_dash && gap.contains(' ') {
            Mark::Comma
        } else {
            return;
        };
        let at = self.line.words[index - 1].span.end;
        self.tokens.push((Token::Mark(mark), at..at));
    }

    fn expects_a_place(&self) -> bool {
        matches!(self.last(), Some(Token::Mark(mark)) if mark.leads_to_a_place())
    }

    fn is_a_station_at(&self, index: usize) -> bool {
        self.longest_station(index, Fit::Part).is_some()
    }

    fn longest_station(&self, index: usize, least: Fit) -> Option<(usize, &'a Spelling)> {
        let is_lower_case = self.line.written(index).starts_with(char::is_lowercase);
        if is_lower_case && self.has_capitals {
            return None;
        }
        let Line { text, words, .. } = self.line;
        let names = self.line.network.spellings().at(text, words, index);
        let fits = |name: &Spelling| name.stations.iter().any(|(fit, _)| *fit <= least);
        let (count, name) = names.into_iter().rfind(|(_, name)| fits(name))?;
        Some((index + count, name))
    }

    /// "Elm" is not the station in "Elm Street" or in "New Elm".
    fn station_at(&self, index: usize) -> Option<(usize, &'a Spelling)> {
        let least = if self.expects_a_place() {
            Fit::Start
        } else {
            Fit::Part
        };
        let (end, station) = self.longest_station(index, least)?;
        let continues_a_name =
            self.last() == Some(&Token::Name) && self.line.gap_before(index) == " ";
        let is_continued = end < self.line.words.len()
            && self.line.gap_before(end) == " "
            && self.line.has_capital(end)
            && !self.is_known_at(end);
        (!continues_a_name && !is_continued).then_some((end, station))
    }

    fn is_known_at(&self, index: usize) -> bool {
        let words = self.line.words;
        let mark = MARKS.at(words, index);
        mark.is_some_and(|mark| mark.meaning != Mark::TrackNoun)
            || CUES.at(words, index).is_some()
            || self.is_a_station_at(index)
    }

    /// A sentence starts with a capital anyway, so its first word is a name only as a title.
    fn is_a_name(&self, index: usize) -> bool {
        let next = index + 1;
        let is_a_title = || {
            let noun = MARKS.at(self.line.words, next);
            self.line.gap_before(next).contains(':')
                || noun.is_some_and(|noun| matches!(noun.meaning, Mark::RouteNoun | Mark::Bound))
        };
        self.line.has_capital(index) && (!self.tokens.is_empty() || is_a_title())
    }

    fn finish_sentence(&mut self) -> Option<Sentence<'a>> {
        let line = self.line.text;
        let tokens = compounds::join(std::mem::take(&mut self.tokens), line);
        (!tokens.is_empty()).then_some(Sentence { line, tokens })
    }
}
