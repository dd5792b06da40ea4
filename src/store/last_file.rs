//! Whether a database was filled from a given file. 0.1.0 kept no note of that, so it has to be
//! judged from what its last file declared. Nothing here writes, or needs the latest schema.

use std::collections::{BTreeMap, BTreeSet};

use linewatch_actors::ports::StoreError;

use super::db::{Columns, Db, Result, text};
use super::declared_keys::{DeclaredKeys, fingerprint};
use crate::config::Config;

/// Ordered from the least alike to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    AnotherFile,
    /// It may be the same file after an edit, or a copy that was changed for a trial.
    Unsure,
    SameFile,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Outline {
    operators: BTreeSet<String>,
    channels: BTreeSet<String>,
    /// By id: a channel's address, a URL's fingerprint, or nothing for a console.
    destinations: BTreeMap<String, Option<String>>,
    subscriptions: usize,
}

fn mark(kind: &str, address: &str, fingerprint: &str) -> Option<String> {
    match kind {
        "console" => None,
        _ if address != kind => Some(address.to_owned()),
        _ => Some(fingerprint.to_owned()),
    }
}

/// Under the ids that the file had before any rename.
fn outline_of(config: &Config) -> Outline {
    let mut outline = Outline {
        channels: BTreeSet::from_iter(DeclaredKeys::of(config).channels.keys),
        subscriptions: config.subscriptions.len(),
        ..Outline::default()
    };
    for operator in &config.operators {
        let id = operator.renamed_from.as_ref().unwrap_or(&operator.id);
        outline.operators.insert(id.clone());
    }
    for destination in &config.destinations {
        let id = destination.renamed_from.as_ref().unwrap_or(&destination.id);
        let target = &destination.target;
        let fingerprint = fingerprint(target, config);
        let mark = mark(target.kind(), &target.address(), &fingerprint);
        outline.destinations.insert(id.clone(), mark);
    }
    outline
}

fn compare(stored: &Outline, file: &Outline) -> Likeness {
    let file_marks: BTreeSet<&String> = file.destinations.values().flatten().collect();
    let mut stored_marks = stored.destinations.values().flatten();
    let shares_a_recipient = stored_marks.any(|mark| file_marks.contains(mark));
    let mut destinations = stored.destinations.iter();
    let has_only_grown = destinations.all(|(id, mark)| file.destinations.get(id) == Some(mark))
        && stored.operators.is_subset(&file.operators)
        && stored.channels.is_subset(&file.channels);
    if stored == file || (shares_a_recipient && has_only_grown) {
        return Likeness::SameFile;
    }
    let mut ids = stored.destinations.keys();
    let has_the_same_ids = ids.all(|id| file.destinations.contains_key(id))
        && !stored.operators.is_disjoint(&file.operators);
    let shares_a_chat_app = !stored.channels.is_disjoint(&file.channels);
    if shares_a_recipient || has_the_same_ids || shares_a_chat_app {
        Likeness::Unsure
    } else {
        Likeness::AnotherFile
    }
}

impl Db {
    /// A database in which no file has declared anything is anyone's.
    pub async fn likeness_to(&self, config: &Config) -> Result<Likeness> {
        let sql = "SELECT config, file.kind, key, d.kind AS target_kind, address, fingerprint
                   FROM declarations file
                   LEFT JOIN destinations d ON (file.kind, key) = ('destination', d.id)
                   WHERE file.kind <> 'catalog' AND (file.kind <> 'operator' OR (config, key) NOT IN (
                       SELECT config, key FROM declarations WHERE kind = 'catalog'))";
        let rows = match self.rows(sql, &[]).await {
            Err(StoreError::NoSchema(_)) => Vec::new(),
            rows => rows?,
        };
        // After a reload, the file's earlier version is there too.
        let mut versions: BTreeMap<String, Outline> = BTreeMap::new();
        for row in &rows {
            let outline = versions.entry(row.value("config")?).or_default();
            let key: String = row.value("key")?;
            match (
                text(row, "kind")?,
                row.value::<Option<String>>("target_kind")?,
            ) {
                ("operator", _) => drop(outline.operators.insert(key)),
                ("channel", _) => drop(outline.channels.insert(key)),
                ("subscription", _) => outline.subscriptions += 1,
                (_, Some(kind)) => {
                    let mark = mark(&kind, text(row, "address")?, text(row, "fingerprint")?);
                    outline.destinations.insert(key, mark);
                }
                (_, None) => {}
            }
        }
        let file = outline_of(config);
        let likenesses = versions.values().map(|stored| compare(stored, &file));
        Ok(likenesses.max().unwrap_or(Likeness::SameFile))
    }
}

#[cfg(test)]
mod tests {
    use super::Likeness::{AnotherFile, SameFile, Unsure};
    use super::*;

    /// Each destination is `id=mark`, or a bare id for a console.
    fn outline(operators: &str, destinations: &str) -> Outline {
        let destination = |written: &str| match written.split_once('=') {
            Some((id, mark)) => (id.to_owned(), Some(mark.to_owned())),
            None => (written.to_owned(), None),
        };
        Outline {
            operators: operators.split(' ').map(String::from).collect(),
            destinations: destinations.split(' ').map(destination).collect(),
            ..Outline::default()
        }
    }

    #[test]
    fn a_file_is_known_by_its_recipients_and_never_by_its_ids_alone() {
        for (stored, operators, destinations, expected) in [
            ("me=a", "metro", "me=a", SameFile),
            ("me=a", "metro rail", "me=a you=b", SameFile),
            ("me=a", "metro", "me=b", Unsure),
            ("me=a", "metro", "me", Unsure),
            ("me=a", "rail", "me=a", Unsure),
            ("me=a you=b", "metro", "me=a", Unsure),
            ("me=a", "metro", "trial=b", AnotherFile),
            ("me=a", "rail", "me=b", AnotherFile),
            ("log", "metro", "log", SameFile),
            ("log", "metro", "log me=b", Unsure),
        ] {
            let likeness = compare(&outline("metro", stored), &outline(operators, destinations));
            assert_eq!(likeness, expected, "{stored} / {operators} {destinations}");
        }
    }
}
