//! Finds the names in a text by their capitals, and by the words round them.

use std::sync::LazyLock;

use lean_string::LeanString;

use crate::language::{Phrases, Word};

/// The first words of a name tell it from others, and the rest may be no part of it.
const NAME_WORDS: usize = 2;
/// How many words may stand before a name, as in "at the stop of".
const MOST_SKIPPED: usize = 3;
const CAUSE_WORDS: usize = 5;
const LONGEST_ARTICLE: usize = 3;
const DASHES: [char; 7] = ['–', '—', '↔', '⇄', '→', '>', '-'];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Between,
    From,
    To,
    And,
    At,
    StopNoun,
    RouteNoun,
    Towards,
    Bound,
    /// With a name for the direction that is the same in each language.
    Heading(&'static str),
    BothWays,
    Cause,
    NoPlace,
    Day,
}

pub static ROLES: LazyLock<Phrases<Role>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("reach.between", Role::Between),
        ("reach.from", Role::From),
        ("reach.and", Role::And),
        ("relate.at", Role::At),
        ("reach.at", Role::At),
        ("reach.to", Role::To),
        ("reach.stop_nouns", Role::StopNoun),
        ("wording.route", Role::RouteNoun),
        ("reach.route_nouns", Role::RouteNoun),
        ("reach.both_ways", Role::BothWays),
        ("reach.northbound", Role::Heading("northbound")),
        ("reach.southbound", Role::Heading("southbound")),
        ("reach.eastbound", Role::Heading("eastbound")),
        ("reach.westbound", Role::Heading("westbound")),
        ("reach.inbound", Role::Heading("inbound")),
        ("reach.outbound", Role::Heading("outbound")),
        ("reach.uptown", Role::Heading("uptown")),
        ("reach.downtown", Role::Heading("downtown")),
        ("reach.towards", Role::Towards),
        ("reach.bound", Role::Bound),
        ("wording.cause", Role::Cause),
        ("resumed.present", Role::NoPlace),
        ("wording.date", Role::Day),
        ("resumed.services", Role::NoPlace),
        ("relate.not_names", Role::NoPlace),
        ("relate.not_places", Role::NoPlace),
    ])
});
static BEFORE_A_NAME: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["relate.before_a_name", "reach.stop_nouns"]));

/// The first words of a place's name.
pub type Place = Vec<LeanString>;

pub struct Reader<'a> {
    text: &'a str,
    pub words: &'a [Word],
    /// For each word, that of the phrase it is in.
    roles: Vec<Option<Role>>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, words: &'a [Word]) -> Self {
        let mut roles = vec![None; words.len()];
        for found in ROLES.find(words) {
            roles[found.words].fill(Some(found.meaning));
        }
        Self { text, words, roles }
    }

    fn is_name(&self, at: usize) -> bool {
        let has_capital =
            |word: &Word| self.text[word.span.clone()].starts_with(char::is_uppercase);
        self.words.get(at).is_some_and(has_capital) && self.roles[at].is_none()
    }

    /// What stands between this word and the one before it.
    fn gap_before(&self, at: usize) -> &str {
        let pair = self.words.get(at.wrapping_sub(1)).zip(self.words.get(at));
        pair.map_or("\n", |(a, b)| &self.text[a.span.end..b.span.start])
    }

    fn continues_a_name(&self, at: usize) -> bool {
        self.is_name(at) && matches!(self.gap_before(at), " " | "-" | "/")
    }

    pub fn could_name_a_line(&self, at: usize, noun: usize) -> bool {
        let is_number = at > noun && self.words.get(at).is_some_and(Word::is_number);
        (is_number || self.is_name(at)) && self.gap_before(at.max(noun)) == " "
    }

    /// The first word from `from` on that is no article and no word for a stop.
    pub fn name_start(&self, from: usize) -> usize {
        let is_skipped = |at: &usize| BEFORE_A_NAME.at(self.words, *at).is_some();
        from + (from..from + MOST_SKIPPED).take_while(is_skipped).count()
    }

    /// The name that starts here, and the position after it.
    fn name_at(&self, start: usize) -> Option<(Place, usize)> {
        if !self.is_name(start) {
            return None;
        }
        let end = (start + 1..).find(|at| !self.continues_a_name(*at))?;
        let words = self.words[start..end].iter().take(NAME_WORDS);
        Some((words.map(|word| word.plain.clone()).collect(), end))
    }

    pub fn place_after(&self, from: usize) -> Option<Place> {
        let start = self.name_start(from);
        let (place, end) = self.name_at(start)?;
        let names_a_line = self.roles.get(end) == Some(&Some(Role::RouteNoun));
        let is_attached = !self.gap_before(start).contains([':', '.', ',']);
        (is_attached && !names_a_line).then_some(place)
    }

    /// The name whose last word is just before `end`.
    fn name_before(&self, end: usize) -> Option<Place> {
        let last = end.checked_sub(1)?;
        let has_two_words = self.continues_a_name(last) && self.is_name(last - 1);
        Some(self.name_at(last - usize::from(has_two_words))?.0)
    }

    pub fn place_before(&self, noun: usize) -> Option<Place> {
        self.name_before(noun)
            .filter(|_| self.gap_before(noun) == " ")
    }

    /// The words that say what the cause is, from `from` up to the next place or mark.
    pub fn cause(&self, from: usize) -> impl Iterator<Item = LeanString> {
        let goes_on = |at: &usize| {
            let role = self.roles.get(*at).copied().flatten();
            let starts_a_place = matches!(role, Some(Role::At | Role::Between))
                && self.is_name(self.name_start(at + 1));
            self.gap_before(*at) == " " && !starts_a_place
        };
        let words = (from..from + CAUSE_WORDS).take_while(goes_on);
        let words = words.map(|at| self.words[at].plain.clone());
        words.filter(|word| word.len() > LONGEST_ARTICLE)
    }

    /// Two names from `from` on, with one of the `links` between them.
    pub fn stretch(&self, from: usize, links: &[Role]) -> Option<[Place; 2]> {
        let (first, end) = self.name_at(self.name_start(from))?;
        let is_link = |at: &usize| {
            let role = self.roles.get(*at).copied().flatten();
            role.is_some_and(|role| links.contains(&role))
        };
        let link = (end..=end + MOST_SKIPPED).find(is_link)?;
        let after_link = (link..).find(|at| !is_link(at))?;
        let (second, _) = self.name_at(self.name_start(after_link))?;
        Some([first, second])
    }

    /// As in "Mill ↔ Quay", if the second name starts here.
    pub fn dashed_stretch(&self, at: usize) -> Option<[Place; 2]> {
        let gap = self.gap_before(at);
        if gap == "-" || !gap.contains(DASHES) {
            return None;
        }
        Some([self.name_before(at)?, self.name_at(at)?.0])
    }
}
