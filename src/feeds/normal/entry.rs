//! Makes a draft into an entry of a snapshot, and gives the entries of one snapshot distinct ids.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::transit::{Alert, Entry, Id, Section, Selector, text};

use super::draft::{Draft, Oddity};
use super::{ids, plain, times, wording};
use crate::feeds::digest_form::DigestForm;

const MAX_NAME_CHARS: usize = 80;
const MAX_SECTIONS: usize = 200;

/// An entry in normal form, except that another may have the same id.
#[derive(Debug)]
pub struct NormalEntry {
    entry: Entry,
    /// Tells apart the alerts that share an id.
    content_digest: u64,
    pub source: u64,
    pub oddities: BTreeSet<Oddity>,
}

impl NormalEntry {
    pub fn unreadable(id: Option<&str>, source: u64, form: DigestForm) -> Self {
        let id = id.and_then(|id| ids::clean(&form.apply(id)));
        Self {
            entry: Entry::Unreadable { id },
            content_digest: source,
            source,
            oddities: BTreeSet::from([Oddity::Unreadable]),
        }
    }

    pub fn alert(draft: Draft, language: Option<&str>, form: DigestForm) -> Self {
        let mut oddities = BTreeSet::new();
        let selectors = clean_selectors(&draft.selectors);
        let content_digest = ids::content_digest(&draft, &selectors, form);
        let own_id = draft.id.as_deref();
        let own_id = own_id.and_then(|id| ids::clean(&form.apply(id)));
        let id = own_id.unwrap_or_else(|| {
            oddities.insert(Oddity::NoId);
            format!("{content_digest:016x}")
        });
        let main = wording::main_text(&draft, &selectors, language, &mut oddities);
        oddities.extend(draft.staff_only.then_some(Oddity::StaffOnly));
        oddities.extend(
            draft
                .has_time_without_zone
                .then_some(Oddity::TimeWithoutZone),
        );
        let affected = [&draft.impact, &draft.active]
            .into_iter()
            .find(|spans| !spans.is_empty())
            .unwrap_or(&draft.communication);
        let mut periods = times::periods(affected, &mut oddities);
        if let Some(repetition) = &draft.repetition {
            periods = repetition.within(periods);
        }
        let alert = Alert {
            id,
            estimated_end: draft.estimated_end,
            scope_in_text: draft.scope_in_text,
            translations: main.translations,
            language: main.language,
            extent: main.extent,
            untidied_wording: main.untidied_wording,
            route_names: clean_names(&draft.route_names),
            stop_names: clean_names(&draft.stop_names),
            links: main.links,
            header: main.header,
            description: main.description,
            url: main.url,
            effect: draft.effect,
            severity: draft.severity,
            closed: draft.closed,
            selectors,
            sections: clean_sections(&draft.sections),
            periods,
            valid_until: draft.valid_until,
            communication: times::periods(&draft.communication, &mut oddities),
            source: draft.source,
            ..Alert::default()
        };
        Self {
            entry: Entry::Alert(alert.judged(draft.topic).shared()),
            content_digest,
            source: draft.source,
            oddities,
        }
    }

    /// With the id and digests of `twin`. `None` if it has them, or if only one is readable.
    pub fn identified_as(&self, twin: &Self) -> Option<Self> {
        let entry = match (&self.entry, &twin.entry) {
            _ if self.source == twin.source => return None,
            (Entry::Alert(own), Entry::Alert(twin)) => {
                let alert = Alert {
                    id: twin.id.clone(),
                    source: twin.source,
                    ..Alert::clone(own)
                };
                Entry::Alert(alert.shared())
            }
            (Entry::Unreadable { .. }, Entry::Unreadable { .. }) => twin.entry.clone(),
            _ => return None,
        };
        Some(Self {
            entry,
            content_digest: twin.content_digest,
            source: twin.source,
            oddities: self.oddities.clone(),
        })
    }

    fn first_start(&self) -> Option<Timestamp> {
        let Entry::Alert(alert) = &self.entry else {
            return None;
        };
        alert.periods.first()?.start
    }
}

fn clean_names(written: &BTreeMap<Id, String>) -> BTreeMap<Id, String> {
    let clean = |(id, name): (&Id, &String)| {
        let id = ids::clean(id)?;
        let name = text::shorten(&plain::one_line(name), MAX_NAME_CHARS);
        (!name.is_empty() && name != id).then(|| (Id::from(id), name))
    };
    written.iter().filter_map(clean).collect()
}

fn clean_selectors(written: &[Selector]) -> Vec<Selector> {
    let clean_id = |id: &Option<Id>| id.as_deref().and_then(ids::clean).map(Id::from);
    let cleaned = written.iter().map(|selector| Selector {
        agency: clean_id(&selector.agency),
        route: clean_id(&selector.route),
        trip: clean_id(&selector.trip),
        stop: clean_id(&selector.stop),
        route_type: selector.route_type.filter(|kind| *kind >= 0),
        direction: selector.direction.filter(|direction| *direction <= 1),
        start_date: selector.start_date,
        start_time: selector.start_time,
    });
    let mut selectors = Vec::from_iter(cleaned);
    selectors.retain(|selector| selector.on_any_run() != Selector::default());
    selectors.sort_unstable();
    selectors.dedup();
    selectors
}

/// Past the limit, the stops of the sections stand as selectors alone.
fn clean_sections(written: &[Section]) -> Vec<Section> {
    let clean_id = |id: &Id| ids::clean(id).map(Id::from);
    let clean = |section: &Section| {
        Some(Section {
            route: clean_id(&section.route)?,
            direction: section.direction,
            stops: section.stops.iter().map(clean_id).collect::<Option<_>>()?,
        })
    };
    let sections = BTreeSet::from_iter(written.iter().filter_map(clean));
    if sections.len() > MAX_SECTIONS {
        return Vec::new();
    }
    Vec::from_iter(sections)
}

/// The entries in their order, and how many of them shared an id. Of those for staff, only the id.
///
/// All that share an id get a suffix, so that no id depends on the order of the feed.
pub fn with_unique_ids(listed: &[Arc<NormalEntry>]) -> (Vec<Entry>, usize) {
    let mut uses: HashMap<&str, usize> = HashMap::with_capacity(listed.len());
    for id in listed.iter().filter_map(|normal| normal.entry.id()) {
        *uses.entry(id).or_default() += 1;
    }
    let is_shared = |index: &usize| listed[*index].entry.id().is_some_and(|id| uses[id] > 1);
    let mut sharing: Vec<usize> = (0..listed.len()).filter(is_shared).collect();
    sharing.sort_by_key(|index| (listed[*index].first_start(), listed[*index].source));

    let mut entries: Vec<Entry> = listed.iter().map(|normal| normal.entry.clone()).collect();
    let mut copies: HashMap<String, usize> = HashMap::new();
    let mut given = HashSet::new();
    for &index in &sharing {
        let Entry::Alert(alert) = &listed[index].entry else {
            // There is no telling which of the alerts with this id it was.
            entries[index] = Entry::Unreadable { id: None };
            continue;
        };
        let stem = format!("{}~{:08x}", alert.id, listed[index].content_digest >> 32);
        let copy = copies.entry(stem.clone()).or_default();
        let id = loop {
            *copy += 1;
            let id = ids::numbered(&stem, *copy);
            if !uses.contains_key(id.as_str()) && given.insert(id.clone()) {
                break id;
            }
        };
        let renamed = Alert {
            id,
            ..Alert::clone(alert)
        };
        entries[index] = Entry::Alert(renamed.shared());
    }
    // Only now, so that a notice for staff has the id that it may be stored under.
    for (entry, normal) in entries.iter_mut().zip(listed) {
        if let Some(id) = entry
            .id()
            .filter(|_| normal.oddities.contains(&Oddity::StaffOnly))
        {
            *entry = Entry::StaffOnly { id: id.to_owned() };
        }
    }
    (entries, sharing.len())
}
