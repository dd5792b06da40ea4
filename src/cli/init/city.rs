//! The first answer: a city or an operator of the catalog.

use linewatch_core::transit::{Directory, Listing, NamedBy, text};

pub const QUESTION: &str =
    "In which city do you travel? An operator's name, or the URL of its alerts, will do too.";
const MOST_SUGGESTED: usize = 5;

/// The one operator that has this very id or name, and lacks no key.
pub fn operator_named<'a>(typed: &str, directory: &'a Directory) -> Option<&'a Listing> {
    match directory.named(typed)[..] {
        [only] if only.by == NamedBy::IdOrName && only.missing_key.is_none() => Some(only.listing),
        _ => None,
    }
}

/// The place of the one label with a word that starts so: "tram" for "City Trams".
pub fn operator_begun(typed: &str, labels: &[&str], directory: &Directory) -> Option<usize> {
    let start = text::fold(typed);
    if start.is_empty() || !directory.named(typed).is_empty() {
        return None;
    }
    let fits = |index: &usize| {
        let label = text::fold(labels[*index]);
        text::words(&label).any(|word| word.starts_with(&start))
    };
    match Vec::from_iter((0..labels.len()).filter(fits))[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// "In" tells the conversation that "Nice" or "Reading" is a place.
pub fn sentence(typed: &str, directory: &Directory) -> String {
    match directory.named(typed).first() {
        Some(found) if found.by >= NamedBy::MainCity => format!("in {typed}"),
        _ => typed.to_owned(),
    }
}

pub fn unknown(typed: &str, directory: &Directory) -> String {
    let listings = directory.listings().iter();
    let names = listings.flat_map(|it| it.cities.iter().chain([&it.name]));
    let mut near = text::nearest(typed, names.map(String::as_str));
    if near.is_empty() {
        let found = directory.search(typed).into_iter().take(MOST_SUGGESTED);
        near.extend(found.map(|it| it.name.as_str()));
    }
    let hint = match near.is_empty() {
        true => ".".to_owned(),
        false => text::suggest(&near),
    };
    format!(
        "The catalog has no city or operator \"{}\"{hint}\n\
         If yours is missing, give the URL of its feed of alerts: \
         GTFS-Realtime, SIRI, RSS or Atom.",
        text::shorten(typed, 60)
    )
}
