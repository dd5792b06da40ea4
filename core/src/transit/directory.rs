//! The operators of the catalog, and finding one by what people call it.

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use super::text;

/// What people call the countries that the catalog covers.
#[rustfmt::skip]
const COUNTRIES: &[(&str, &str)] = &[
    ("AT", "austria"), ("AU", "australia"), ("BE", "belgium"), ("BG", "bulgaria"),
    ("CA", "canada"), ("CH", "switzerland"), ("CZ", "czechia"), ("CZ", "czech republic"),
    ("DE", "germany"), ("ES", "spain"), ("FI", "finland"), ("FR", "france"),
    ("GB", "uk"), ("GB", "united kingdom"), ("GB", "britain"), ("GB", "england"),
    ("GB", "scotland"), ("GB", "wales"), ("HR", "croatia"), ("HU", "hungary"),
    ("IE", "ireland"), ("IT", "italy"), ("JP", "japan"), ("LT", "lithuania"),
    ("LU", "luxembourg"), ("MD", "moldova"), ("MK", "north macedonia"), ("NL", "netherlands"),
    ("NO", "norway"), ("NZ", "new zealand"), ("OM", "oman"), ("PL", "poland"),
    ("PT", "portugal"), ("RO", "romania"), ("SE", "sweden"), ("SG", "singapore"),
    ("SI", "slovenia"), ("SK", "slovakia"), ("TR", "turkey"), ("TR", "turkiye"),
    ("UA", "ukraine"), ("US", "usa"), ("US", "united states"),
];

/// What a person may know an operator by.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub id: String,
    pub name: String,
    /// Nicknames, long forms and well-known lines.
    pub other_names: Vec<String>,
    /// The main one first. A country's railway may have none.
    pub cities: Vec<String>,
    pub region: Option<String>,
    /// An ISO 3166 code.
    pub country: Option<String>,
    pub has_alerts: bool,
    /// A key that it cannot work without, and that this process lacks.
    pub missing_key: Option<MissingKey>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingKey {
    /// The environment variable to put it in.
    pub variable: String,
    /// Where to ask for one.
    pub url: Option<String>,
}

/// The variable, and where to get a key.
impl fmt::Display for MissingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.url {
            Some(url) => write!(f, "{} (from {url})", self.variable),
            None => f.write_str(&self.variable),
        }
    }
}

/// Which of an operator's names a phrase is. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NamedBy {
    IdOrName,
    Nickname,
    MainCity,
    OtherCity,
    Region,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    pub listing: &'a Listing,
    pub by: NamedBy,
}

impl Deref for Found<'_> {
    type Target = Listing;

    fn deref(&self) -> &Listing {
        self.listing
    }
}

#[derive(Debug, Default)]
pub struct Directory {
    /// In order of id.
    listings: Vec<Listing>,
    /// From a plain name to the positions of the listings that have it, the surest first.
    by_name: OnceLock<HashMap<String, Vec<(NamedBy, usize)>>>,
    /// All the plain names of each listing, as one text.
    texts: OnceLock<Vec<String>>,
}

impl Directory {
    pub fn new(mut listings: Vec<Listing>) -> Self {
        listings.sort_by(|one, other| one.id.cmp(&other.id));
        Self {
            listings,
            ..Self::default()
        }
    }

    /// In order of id.
    pub fn listings(&self) -> &[Listing] {
        &self.listings
    }

    /// In any letter case.
    pub fn get(&self, id: &str) -> Option<&Listing> {
        let mut all = self.listings.iter();
        all.find(|listing| listing.id.eq_ignore_ascii_case(id))
    }

    /// The listings whose names and places hold every one of `words`, whole or in part. Those that
    /// the words name in full come first.
    pub fn search(&self, words: &str) -> Vec<&Listing> {
        if words.trim().is_empty() {
            return self.listings.iter().collect();
        }
        let wanted = plain(words);
        if wanted.is_empty() {
            return Vec::new();
        }
        let texts = self
            .texts
            .get_or_init(|| self.listings.iter().map(Listing::text).collect());
        let mut found = Vec::new();
        for (listing, text) in self.listings.iter().zip(texts) {
            if wanted.split(' ').all(|word| text.contains(word)) {
                found.push(listing);
            }
        }
        found.sort_by_cached_key(|listing| {
            let whole = listing.names().find(|(_, name)| plain(name) == wanted);
            (whole.is_none(), whole.map(|(by, _)| by))
        });
        found
    }

    /// The listings whose id, name, nickname, city or region is the whole of `phrase`. Each comes
    /// once, in the order of `NamedBy` and then of id.
    pub fn named(&self, phrase: &str) -> Vec<Found<'_>> {
        let index = self.by_name.get_or_init(|| self.index());
        let places = index.get(&plain(phrase)).into_iter().flatten();
        places
            .map(|&(by, position)| Found {
                listing: &self.listings[position],
                by,
            })
            .collect()
    }

    /// Whether it is the region or the country of any listing.
    pub fn is_an_area(&self, phrase: &str) -> bool {
        let wanted = plain(phrase);
        self.listings.iter().any(|it| it.has_area(&wanted))
    }

    fn index(&self) -> HashMap<String, Vec<(NamedBy, usize)>> {
        let mut index: HashMap<String, Vec<(NamedBy, usize)>> = HashMap::new();
        for (position, listing) in self.listings.iter().enumerate() {
            for (by, name) in listing.names() {
                let places = index.entry(plain(name)).or_default();
                if places.last().is_none_or(|(_, last)| *last != position) {
                    places.push((by, position));
                }
            }
        }
        index.remove("");
        index.values_mut().for_each(|places| places.sort());
        index
    }
}

impl Listing {
    /// Whether that is its region or its country.
    pub fn lies_in(&self, area: &str) -> bool {
        self.has_area(&plain(area))
    }

    fn has_area(&self, wanted: &str) -> bool {
        let is_its_country =
            |(code, name): &(&str, &str)| *name == wanted && self.country.as_deref() == Some(*code);
        self.region.as_deref().is_some_and(|it| plain(it) == wanted)
            || COUNTRIES.iter().any(is_its_country)
    }

    /// The surest first. "Muni (SFMTA)" is also "Muni" and "SFMTA".
    fn names(&self) -> impl Iterator<Item = (NamedBy, &str)> {
        let (short, aside) = self.name.split_once('(').unzip();
        let own = [self.id.as_str(), &self.name].into_iter().chain(short);
        let nicknames = self.other_names.iter().map(String::as_str).chain(aside);
        let cities = self.cities.iter().map(String::as_str);
        own.map(|name| (NamedBy::IdOrName, name))
            .chain(nicknames.map(|name| (NamedBy::Nickname, name)))
            .chain(cities.clone().take(1).map(|city| (NamedBy::MainCity, city)))
            .chain(cities.skip(1).map(|city| (NamedBy::OtherCity, city)))
            .chain(self.region.as_deref().map(|it| (NamedBy::Region, it)))
    }

    fn text(&self) -> String {
        let names: Vec<&str> = self.names().map(|(_, name)| name).collect();
        plain(&names.join(" "))
    }
}

/// Lower-case words with no accents or marks. "St" is "saint", and "D.C." is "dc".
fn plain(name: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu_cow(name, " ");
    let mut plain = String::with_capacity(ascii.len());
    let mut follows_initial = false;
    for word in text::fold(&ascii).split(' ') {
        let is_initial = word.len() == 1;
        let continues_initials = is_initial && follows_initial;
        if !plain.is_empty() && !continues_initials {
            plain.push(' ');
        }
        plain.push_str(match word {
            "st" => "saint",
            "ste" => "sainte",
            "ft" => "fort",
            "mt" => "mount",
            other => other,
        });
        follows_initial = is_initial;
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(id: &str, name: &str, other_names: &str, cities: &str, region: &str) -> Listing {
        let list = |all: &str| all.split_terminator(';').map(String::from).collect();
        Listing {
            id: id.into(),
            name: name.into(),
            other_names: list(other_names),
            cities: list(cities),
            region: Some(region.into()),
            ..Listing::default()
        }
    }

    fn directory() -> Directory {
        Directory::new(vec![
            listing("alder", "Alder Lines", "", "Alder", "Élan"),
            listing("bay", "Bay Bus (BBX)", "", "Port DC;Élan", "Coast"),
            listing("coach", "Coach", "", "Élan;Saint-Rémy", "Élan"),
            listing("dart", "Dart", "Elan;The D", "Ft. Oak", "Coast"),
            listing("elan", "Élan Métro", "", "Élan", "Coast"),
            listing("aa", "Melange", "", "Oak", "Hills"),
        ])
    }

    #[test]
    fn a_phrase_names_each_operator_once_and_the_surest_first() {
        let directory = directory();
        let found = directory.named("ELAN");
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.id.as_str(), it.by))),
            [
                ("elan", NamedBy::IdOrName),
                ("dart", NamedBy::Nickname),
                ("coach", NamedBy::MainCity),
                ("bay", NamedBy::OtherCity),
                ("alder", NamedBy::Region),
            ]
        );
    }

    #[test]
    fn spelling_does_not_matter_but_the_whole_name_does() {
        let directory = directory();
        for (phrase, expected) in [
            ("st remy", "coach"),
            ("St. Re\u{301}my", "coach"),
            ("fort-oak", "dart"),
            ("port, d.c.", "bay"),
            ("bay bus", "bay"),
            ("bbx", "bay"),
            ("the d", "dart"),
            ("remy", ""),
            ("?", ""),
        ] {
            let found = directory.named(phrase);
            let ids = Vec::from_iter(found.iter().map(|it| it.id.as_str()));
            assert_eq!(ids.concat(), expected, "{phrase}");
        }
    }

    #[test]
    fn a_search_needs_every_word_and_puts_whole_names_first() {
        let directory = directory();
        let ids = |words| Vec::from_iter(directory.search(words).iter().map(|it| it.id.clone()));
        assert_eq!(ids("elan"), ["elan", "dart", "coach", "bay", "alder", "aa"]);
        assert_eq!(ids("coast metr"), ["elan"]);
        assert_eq!(ids("").len(), 6);
        assert_eq!(ids("?"), [""; 0]);
    }
}
