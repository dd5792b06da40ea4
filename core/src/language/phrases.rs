//! Finds the phrases of some lists in a text, in time that is in proportion to its length.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use lean_string::LeanString;

use super::words::{Word, plain};

const FILES: [(&str, &str); 7] = [
    ("de", include_str!("lists/de.toml")),
    ("en", include_str!("lists/en.toml")),
    ("es", include_str!("lists/es.toml")),
    ("fr", include_str!("lists/fr.toml")),
    ("it", include_str!("lists/it.toml")),
    ("nl", include_str!("lists/nl.toml")),
    ("pt", include_str!("lists/pt.toml")),
];

/// How many words `..` may stand for.
const LONGEST_GAP: usize = 3;

/// By table, and then by key.
type Lists = BTreeMap<String, BTreeMap<String, Vec<String>>>;

static LANGUAGES: LazyLock<Vec<Lists>> = LazyLock::new(|| {
    let parse = |(language, file): (&str, &str)| {
        toml::from_str(file).unwrap_or_else(|error| panic!("lists/{language}.toml: {error}"))
    };
    FILES.into_iter().map(parse).collect()
});

/// The phrases of one or more lists, each list with a meaning. Build it once, in a `LazyLock`.
pub struct Phrases<Meaning = ()> {
    phrases: Vec<(Box<[Part]>, Meaning)>,
    /// By their first two letters.
    by_start: HashMap<[u8; 2], Vec<FirstWord>>,
    /// Those whose first letters are not fixed.
    others: Vec<FirstWord>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found<Meaning> {
    pub meaning: Meaning,
    /// Indexes into the words that were searched.
    pub words: Range<usize>,
}

/// One form of a phrase's first word. Nearly every word fits none, and finding that out must not
/// lead all over memory.
struct FirstWord {
    form: Form,
    /// An index into `phrases`.
    phrase: usize,
}

enum Part {
    OneOf(Box<[Form]>),
    Gap,
}

#[derive(Clone)]
enum Form {
    Whole(LeanString),
    Start(LeanString),
    End(LeanString),
    Inside(LeanString),
    Number,
}

impl Phrases {
    pub fn of(list: &str) -> Self {
        Self::of_all(&[list])
    }

    pub fn of_all(lists: &[&str]) -> Self {
        Self::with_meanings(&Vec::from_iter(lists.iter().map(|list| (*list, ()))))
    }
}

impl Phrases<bool> {
    /// The phrases of `lists` count, unless they are part of one of the `exceptions`.
    pub fn with_exceptions(lists: &[&str], exceptions: &[&str]) -> Self {
        let exceptions = exceptions.iter().map(|list| (*list, false));
        let lists = lists.iter().map(|list| (*list, true));
        Self::with_meanings(&Vec::from_iter(exceptions.chain(lists)))
    }

    pub fn counts_in(&self, words: &[Word]) -> bool {
        self.find(words).any(|found| found.meaning)
    }
}

impl<Meaning: Copy> Phrases<Meaning> {
    /// Of two phrases that match the same words, the one from the earlier list is found.
    pub fn with_meanings(lists: &[(&str, Meaning)]) -> Self {
        let mut all = Self {
            phrases: Vec::new(),
            by_start: HashMap::new(),
            others: Vec::new(),
        };
        for (name, meaning) in lists {
            for phrase in list(name) {
                all.add(phrase, *meaning);
            }
        }
        all
    }

    fn add(&mut self, phrase: &str, meaning: Meaning) {
        let parts: Box<[Part]> = phrase.split([' ', '-', '\'']).map(Part::new).collect();
        let index = self.phrases.len();
        if let Some(Part::OneOf(forms)) = parts.first() {
            for form in forms {
                let first_words = match form.fixed_start() {
                    Some(start) => self.by_start.entry(start).or_default(),
                    None => &mut self.others,
                };
                first_words.push(FirstWord {
                    form: form.clone(),
                    phrase: index,
                });
            }
        }
        self.phrases.push((parts, meaning));
    }

    /// The longest phrase that starts at the word with this index.
    pub fn at(&self, words: &[Word], index: usize) -> Option<Found<Meaning>> {
        let first = words.get(index)?;
        let with_same_start = self.by_start.get(&start_of(&first.plain));
        let candidates = with_same_start.into_iter().flatten().chain(&self.others);
        let fitting = candidates.filter(|it| it.form.fits(first));
        let matching = fitting.filter_map(|FirstWord { phrase, .. }| {
            let length = matched_length(&self.phrases[*phrase].0, &words[index..])?;
            Some((length, *phrase))
        });
        let (length, best) =
            matching.min_by_key(|(length, order)| (usize::MAX - length, *order))?;
        Some(Found {
            meaning: self.phrases[best].1,
            words: index..index + length,
        })
    }

    /// From left to right, with none inside another. So a longer phrase, such as "no service
    /// changes", can overrule a shorter one.
    pub fn find(&self, words: &[Word]) -> impl Iterator<Item = Found<Meaning>> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let found = (next..words.len()).find_map(|index| self.at(words, index))?;
            next = found.words.end;
            Some(found)
        })
    }

    pub fn is_in(&self, words: &[Word]) -> bool {
        self.find(words).next().is_some()
    }
}

/// The phrases of a list, in every language.
pub fn list(name: &str) -> impl Iterator<Item = &'static String> {
    let (table, key) = name.split_once('.').unwrap_or_default();
    LANGUAGES.iter().flat_map(move |lists| {
        let phrases = lists.get(table).and_then(|table| table.get(key));
        phrases.unwrap_or_else(|| panic!("a language lacks the list {name}"))
    })
}

/// How many of the first words match all the parts.
fn matched_length(parts: &[Part], words: &[Word]) -> Option<usize> {
    let Some((part, later_parts)) = parts.split_first() else {
        return Some(0);
    };
    let rest_after = |taken: usize| Some(taken + matched_length(later_parts, words.get(taken..)?)?);
    match part {
        Part::Gap => (0..=LONGEST_GAP).find_map(rest_after),
        Part::OneOf(forms) => {
            let word = words.first()?;
            forms.iter().find(|form| form.fits(word))?;
            rest_after(1)
        }
    }
}

fn start_of(word: &str) -> [u8; 2] {
    let mut letters = word.bytes();
    [letters.next().unwrap_or(0), letters.next().unwrap_or(0)]
}

impl Part {
    fn new(written: &str) -> Self {
        match written {
            ".." => Self::Gap,
            _ => Self::OneOf(written.split('|').map(Form::new).collect()),
        }
    }
}

impl Form {
    fn new(written: &str) -> Self {
        let letters = plain(written.trim_matches('*'));
        match (written.starts_with('*'), written.ends_with('*')) {
            _ if written == "#" => Self::Number,
            (true, true) => Self::Inside(letters),
            (true, false) => Self::End(letters),
            (false, true) => Self::Start(letters),
            (false, false) => Self::Whole(letters),
        }
    }

    fn fixed_start(&self) -> Option<[u8; 2]> {
        match self {
            Self::Whole(letters) => Some(start_of(letters)),
            Self::Start(letters) if letters.len() >= 2 => Some(start_of(letters)),
            _ => None,
        }
    }

    fn fits(&self, word: &Word) -> bool {
        match self {
            Self::Whole(letters) => word.plain == *letters,
            Self::Start(letters) => word.plain.starts_with(letters.as_str()),
            Self::End(letters) => word.plain.ends_with(letters.as_str()),
            Self::Inside(letters) => word.plain.contains(letters.as_str()),
            Self::Number => word.is_number(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::read;

    fn found(phrases: &[(&str, char)], text: &str) -> Vec<(char, Range<usize>)> {
        let mut all = Phrases::with_meanings(&[]);
        for (phrase, meaning) in phrases {
            all.add(phrase, *meaning);
        }
        let words = read(text);
        let each = all.find(&words).map(|found| (found.meaning, found.words));
        each.collect()
    }

    #[test]
    fn case_accents_and_punctuation_do_not_matter() {
        let phrases = [("l'arrêt déplacé", 'a')];
        assert_eq!(found(&phrases, "Info : L’ARRET, deplacé"), [('a', 1..4)]);
        assert_eq!(found(&phrases, "l'arre\u{302}t déplacé"), [('a', 0..3)]);
    }

    #[test]
    fn the_signs_match_what_they_stand_for() {
        assert_eq!(found(&[("delay*", 'a')], "undelayed delays"), [('a', 1..2)]);
        assert_eq!(found(&[("*zug", 'a')], "Zugang Aufzug"), [('a', 1..2)]);
        assert_eq!(found(&[("*sperr*", 'a')], "ist gesperrt"), [('a', 1..2)]);
        assert_eq!(found(&[("# min|mins", 'a')], "a min 5 mins"), [('a', 2..4)]);
        let gap = [("no .. trains", 'a')];
        assert_eq!(found(&gap, "no trains"), [('a', 0..2)]);
        assert_eq!(found(&gap, "no a b c trains"), [('a', 0..5)]);
        assert_eq!(found(&gap, "no a b c d trains"), []);
    }

    #[test]
    fn the_longest_phrase_wins_and_then_the_first() {
        let phrases = [
            ("no service", 'a'),
            ("no service changes", 'b'),
            ("no serv*", 'c'),
        ];
        assert_eq!(found(&phrases, "no service changes"), [('b', 0..3)]);
        assert_eq!(found(&phrases, "no service today"), [('a', 0..2)]);
    }

    #[test]
    fn every_language_has_the_same_lists() {
        let names = |lists: &Lists| -> Vec<String> {
            let mut names = Vec::new();
            for (table, keys) in lists {
                names.extend(keys.keys().map(|key| format!("{table}.{key}")));
            }
            names
        };
        for (lists, (language, _)) in LANGUAGES.iter().zip(FILES) {
            assert_eq!(names(lists), names(&LANGUAGES[0]), "{language}");
        }
    }

    #[test]
    fn every_phrase_can_match() {
        let tables = LANGUAGES.iter().flat_map(BTreeMap::values);
        for phrase in tables.flat_map(BTreeMap::values).flatten() {
            assert!(!phrase.starts_with(".."), "{phrase}");
            for form in phrase.split([' ', '-', '\'', '|']) {
                let letters = form.trim_matches('*');
                let is_a_word = !letters.is_empty() && letters.chars().all(char::is_alphanumeric);
                assert!(is_a_word || form == ".." || form == "#", "{phrase}");
            }
        }
    }
}
