//! Known incidents + the alerts with new ids -> where each one goes, and why.

use std::cell::OnceCell;
use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use jiff::Timestamp;

use super::evidence::{self, Link, has_just_left};
use super::index::{self, Index, Key};
use super::profile::{Profile, are_apart, is_all_clear};
use super::terms::Terms;
use super::{Vocabulary, twins};
use crate::incident::{Ending, Incident, REOPEN_WITHIN, Tracked};
use crate::transit::text;

pub struct Placing {
    pub home: Home,
    pub reason: String,
}

#[derive(Clone)]
pub enum Home {
    /// A new incident, shared by all who give the same position of a newcomer.
    New(usize),
    Known {
        incident: String,
        /// No other live incident fits. Only then may an all-clear end anything.
        is_certain: bool,
        /// It only gives a new id to an alert that an all-clear has ended.
        is_superseded: bool,
    },
}

/// A known alert that a newcomer could continue.
struct Candidate<'a> {
    incident: &'a Incident,
    tracked: &'a Tracked,
    /// Only a reissue can continue it: a later alert has the last word, or its incident ended long ago.
    is_stale: bool,
    is_long_over: bool,
    profile: OnceCell<Profile<'a>>,
}

struct Proposal {
    newcomer: usize,
    candidate: usize,
    link: Link,
}

/// One placing for each newcomer, and the vocabulary with their words added.
pub fn place(
    known: &[&Incident],
    newcomers: &[Tracked],
    vocabulary: &Vocabulary,
    now: Timestamp,
) -> (Vec<Placing>, Vocabulary) {
    let candidates = candidates(known, now);
    let terms: Vec<Terms> = newcomers
        .iter()
        .map(|tracked| Terms::of(&tracked.alert))
        .collect();
    let mut vocabulary = vocabulary.clone();
    if vocabulary.is_empty() {
        candidates
            .iter()
            .for_each(|candidate| vocabulary.learn(&Terms::of(&candidate.tracked.alert).all));
    }
    terms.iter().for_each(|terms| vocabulary.learn(&terms.all));

    let profiles: Vec<Profile> = newcomers
        .iter()
        .zip(terms)
        .map(|(tracked, terms)| Profile::new(tracked, terms, &vocabulary, now))
        .collect();
    let firsts = twins::firsts(&profiles);
    let proposals = propose(&profiles, &candidates, &vocabulary, now);
    let linked = accept(&proposals, &candidates, &firsts, now);

    // A twin with no link of its own goes where the first linked one does.
    let mut family_links = HashMap::new();
    for (at, (home, _)) in linked
        .iter()
        .enumerate()
        .filter_map(|(at, link)| Some((at, link.as_ref()?)))
    {
        if let Home::Known { incident, .. } = home {
            let home = Home::Known {
                incident: incident.clone(),
                is_certain: false,
                is_superseded: false,
            };
            family_links.entry(firsts[at]).or_insert((home, at));
        }
    }
    let placings = linked
        .into_iter()
        .zip(firsts)
        .enumerate()
        .map(|(at, (link, first))| {
            let (home, reason) = link.unwrap_or_else(|| match family_links.get(&first).cloned() {
                None if first == at => (Home::New(at), "a new id, like no known alert".to_owned()),
                family => {
                    let (home, twin) = family.unwrap_or((Home::New(first), first));
                    (
                        home,
                        format!(
                            "a twin of alert {}: the same words at the same time",
                            newcomers[twin].alert.id
                        ),
                    )
                }
            });
            Placing { home, reason }
        });
    (placings.collect(), vocabulary.trimmed())
}

/// The latest first.
fn candidates<'a>(known: &[&'a Incident], now: Timestamp) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for &incident in known {
        let Some(latest) = incident
            .alerts
            .iter()
            .max_by_key(|tracked| tracked.changed_at)
        else {
            continue;
        };
        let ended_long_ago = |t: &Tracked| {
            t.ended
                .is_some_and(|ended| now.duration_since(ended.at) > REOPEN_WITHIN)
        };
        let is_long_over = incident.alerts.iter().all(ended_long_ago);
        for tracked in incident
            .alerts
            .iter()
            .filter(|tracked| tracked.is_current(now))
        {
            let is_overtaken = tracked.changed_at < latest.changed_at
                && !are_apart(&tracked.alert.routes(), &latest.alert.routes());
            let is_stale = is_long_over || is_overtaken;
            candidates.push(Candidate {
                incident,
                tracked,
                is_stale,
                is_long_over,
                profile: OnceCell::new(),
            });
        }
    }
    candidates.sort_by_key(|candidate| {
        (
            Reverse(candidate.tracked.changed_at),
            &candidate.tracked.alert.id,
        )
    });
    candidates
}

/// Every link that the evidence allows, the strongest first.
fn propose(
    newcomers: &[Profile],
    candidates: &[Candidate],
    vocabulary: &Vocabulary,
    now: Timestamp,
) -> Vec<Proposal> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let keys: Vec<Vec<Key>> = newcomers
        .iter()
        .map(|profile| index::keys(profile.tracked))
        .collect();
    let mut index = Index::of(keys.iter().flatten().copied());
    for (
        position,
        Candidate {
            tracked, is_stale, ..
        },
    ) in candidates.iter().enumerate()
    {
        index.add(
            position,
            &if *is_stale {
                index::exact_keys(tracked)
            } else {
                index::keys(tracked)
            },
        );
    }

    let mut proposals = Vec::new();
    for (newcomer, (new, keys)) in newcomers.iter().zip(&keys).enumerate() {
        for candidate in index.shortlist(keys) {
            let Candidate {
                tracked,
                is_long_over,
                profile,
                ..
            } = &candidates[candidate];
            if *is_long_over && new.tracked.ended.is_none() && !renames_superseded(tracked, now) {
                continue;
            }
            let old = profile
                .get_or_init(|| Profile::new(tracked, Terms::of(&tracked.alert), vocabulary, now));
            proposals.extend(evidence::link(new, old, now).map(|link| Proposal {
                newcomer,
                candidate,
                link,
            }));
        }
    }
    proposals.sort_by(|a, b| b.link.partial_cmp(&a.link).unwrap_or(Ordering::Equal));
    proposals
}

/// Gives each newcomer its best link. Two different texts cannot both be the next version of one alert.
fn accept(
    proposals: &[Proposal],
    candidates: &[Candidate],
    firsts: &[usize],
    now: Timestamp,
) -> Vec<Option<(Home, String)>> {
    let mut linked = vec![None; firsts.len()];
    let mut continued_by = HashMap::new();
    for &Proposal {
        newcomer,
        candidate,
        link,
    } in proposals
    {
        let Candidate {
            incident, tracked, ..
        } = candidates[candidate];
        if let Some((
            Home::Known {
                incident: chosen,
                is_certain,
                ..
            },
            _,
        )) = &mut linked[newcomer]
        {
            *is_certain &= *chosen == incident.id || tracked.ended.is_some();
        } else if *continued_by.entry(candidate).or_insert(firsts[newcomer]) == firsts[newcomer]
            || link == Link::Reissue
        {
            let is_superseded = link == Link::Reissue && renames_superseded(tracked, now);
            let home = Home::Known {
                incident: incident.id.clone(),
                is_certain: true,
                is_superseded,
            };
            linked[newcomer] = Some((home, explain(link, tracked, now)));
        }
    }
    linked
}

fn renames_superseded(old: &Tracked, now: Timestamp) -> bool {
    old.ended
        .is_some_and(|ended| ended.how == Ending::Superseded)
        && has_just_left(old, now)
}

fn explain(link: Link, old: &Tracked, now: Timestamp) -> String {
    let id = &old.alert.id;
    let age = text::rough(now.duration_since(old.changed_at));
    match link {
        Link::Reissue => format!("a reissue of alert {id}: the same words, routes and stops"),
        Link::Update(_) if is_all_clear(old) => {
            format!("follows the all-clear {id}: much the same words, {age} later")
        }
        Link::Update(_) if has_just_left(old, now) => {
            format!("replaces alert {id}: like words, as that left the feed")
        }
        Link::Update(_) => {
            format!("an update of alert {id}: like words about the same place, {age} later")
        }
    }
}
