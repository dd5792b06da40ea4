//! Gives each alert with a new id (a newcomer) its incident, and says why.

use std::cell::OnceCell;
use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::evidence::{self, Link, has_just_left};
use super::index::{self, Index, Key};
use super::profile::{Profile, are_disjoint};
use super::terms::Terms;
use super::twins;
use super::vocabulary::Vocabulary;
use crate::incident::model::{Ending, Incident, REOPEN_WITHIN, Tracked};

/// An alert seen for the first time, and why it belongs to its incident.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub alert: String,
    pub incident: String,
    pub relation: Relation,
}

/// What a newcomer is to another `alert`. `after` is the time since that one last changed.
#[derive(Clone, Debug, PartialEq)]
pub enum Relation {
    Unrelated,
    /// The same words in the same poll.
    Twin {
        alert: String,
    },
    /// The same words, routes and stops in a later poll.
    Reissue {
        alert: String,
    },
    FollowsAllClear {
        alert: String,
        after: SignedDuration,
    },
    /// Similar words, in the poll in which the other left the feed.
    Replacement {
        alert: String,
    },
    Update {
        alert: String,
        after: SignedDuration,
    },
}

#[derive(Clone)]
pub struct Assignment {
    pub target: Target,
    pub relation: Relation,
}

/// The incident that a newcomer joins.
#[derive(Clone)]
pub enum Target {
    /// The one opened by the newcomer at this position: the alert itself, or its first twin.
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
    /// Its incident has a later alert about the same routes, or is long over.
    only_for_reissues: bool,
    /// Its incident ended too long ago to be reopened.
    is_long_over: bool,
    profile: OnceCell<Profile<'a>>,
}

/// A possible link, with both alerts given by position.
struct Proposal {
    newcomer: usize,
    candidate: usize,
    link: Link,
}

/// One assignment for each newcomer, and the vocabulary with their words added.
pub fn assign(
    known: &[&Incident],
    newcomers: &[Tracked],
    vocabulary: &Vocabulary,
    now: Timestamp,
) -> (Vec<Assignment>, Vocabulary) {
    let candidates = candidates(known, now);
    let mut vocabulary = vocabulary.clone();
    if vocabulary.is_empty() {
        for candidate in &candidates {
            vocabulary.learn(&Terms::of(&candidate.tracked.alert).all);
        }
    }
    let terms: Vec<Terms> = newcomers.iter().map(|new| Terms::of(&new.alert)).collect();
    for terms in &terms {
        vocabulary.learn(&terms.all);
    }

    let profiles: Vec<Profile> = newcomers
        .iter()
        .zip(terms)
        .map(|(tracked, terms)| Profile::new(tracked, terms, &vocabulary, now))
        .collect();
    let first_twins = twins::first_twins(&profiles);
    let proposals = propose(&profiles, &candidates, &vocabulary, now);
    let linked = accept(&proposals, &candidates, &first_twins, now);
    let assignments = assign_the_rest(linked, newcomers, &first_twins);
    (assignments, vocabulary.trimmed())
}

/// The latest first.
fn candidates<'a>(known: &[&'a Incident], now: Timestamp) -> Vec<Candidate<'a>> {
    let ended_long_ago = |tracked: &Tracked| {
        tracked
            .ended
            .is_some_and(|ended| now.duration_since(ended.at) > REOPEN_WITHIN)
    };
    let mut candidates = Vec::new();
    for &incident in known {
        let alerts = &incident.alerts;
        let Some(latest) = alerts.iter().max_by_key(|tracked| tracked.changed_at) else {
            continue;
        };
        let is_long_over = alerts.iter().all(ended_long_ago);
        for tracked in alerts.iter().filter(|tracked| tracked.is_current(now)) {
            let is_outdated = tracked.changed_at < latest.changed_at
                && !are_disjoint(&tracked.alert.routes(), &latest.alert.routes());
            candidates.push(Candidate {
                incident,
                tracked,
                only_for_reissues: is_long_over || is_outdated,
                is_long_over,
                profile: OnceCell::new(),
            });
        }
    }
    candidates.sort_by_key(|each| (Reverse(each.tracked.changed_at), &each.tracked.alert.id));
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
    let new_keys: Vec<Vec<Key>> = newcomers
        .iter()
        .map(|new| index::keys(new.tracked))
        .collect();
    let mut index = Index::of(new_keys.iter().flatten().copied());
    for (position, candidate) in candidates.iter().enumerate() {
        let keys = if candidate.only_for_reissues {
            index::exact_keys(candidate.tracked)
        } else {
            index::keys(candidate.tracked)
        };
        index.add(position, &keys);
    }

    let mut proposals = Vec::new();
    for (newcomer, new) in newcomers.iter().enumerate() {
        for position in index.shortlist(&new_keys[newcomer]) {
            let candidate = &candidates[position];
            let tracked = candidate.tracked;
            let would_reopen =
                new.tracked.ended.is_none() && !is_superseded_and_just_left(tracked, now);
            if candidate.is_long_over && would_reopen {
                continue;
            }
            let make_profile = || Profile::new(tracked, Terms::of(&tracked.alert), vocabulary, now);
            let old = candidate.profile.get_or_init(make_profile);
            if let Some(link) = evidence::link(new, old, now) {
                proposals.push(Proposal {
                    newcomer,
                    candidate: position,
                    link,
                });
            }
        }
    }
    proposals.sort_by(|a, b| b.link.partial_cmp(&a.link).unwrap_or(Ordering::Equal));
    proposals
}

/// Gives each newcomer its best link, if it has one.
fn accept(
    proposals: &[Proposal],
    candidates: &[Candidate],
    first_twins: &[usize],
    now: Timestamp,
) -> Vec<Option<Assignment>> {
    let mut linked: Vec<Option<Assignment>> = vec![None; first_twins.len()];
    let mut continued_by = HashMap::new();
    for proposal in proposals {
        let candidate = &candidates[proposal.candidate];
        let best = &mut linked[proposal.newcomer];
        if let Some(best) = best {
            if let Target::Known {
                incident,
                is_certain,
                ..
            } = &mut best.target
            {
                *is_certain &=
                    *incident == candidate.incident.id || candidate.tracked.ended.is_some();
            }
            continue;
        }
        // Two different texts cannot both be the next version of one alert.
        let first_twin = first_twins[proposal.newcomer];
        let is_taken = *continued_by.entry(proposal.candidate).or_insert(first_twin) != first_twin;
        let is_reissue = proposal.link == Link::Reissue;
        if is_reissue || !is_taken {
            let target = Target::Known {
                incident: candidate.incident.id.clone(),
                is_certain: true,
                is_superseded: is_reissue && is_superseded_and_just_left(candidate.tracked, now),
            };
            let relation = relation(proposal.link, candidate.tracked, now);
            *best = Some(Assignment { target, relation });
        }
    }
    linked
}

/// A newcomer with no link of its own follows its first linked twin. If no twin has a link, they
/// open one incident together.
fn assign_the_rest(
    linked: Vec<Option<Assignment>>,
    newcomers: &[Tracked],
    first_twins: &[usize],
) -> Vec<Assignment> {
    let twin_of = |position: usize, target| {
        let alert = newcomers[position].alert.id.clone();
        Assignment {
            target,
            relation: Relation::Twin { alert },
        }
    };
    let mut by_first_twin = HashMap::new();
    for (position, own) in linked.iter().enumerate() {
        if let Some(Target::Known { incident, .. }) = own.as_ref().map(|own| &own.target) {
            let target = Target::Known {
                incident: incident.clone(),
                is_certain: false,
                is_superseded: false,
            };
            by_first_twin
                .entry(first_twins[position])
                .or_insert_with(|| twin_of(position, target));
        }
    }
    let unlinked = |position: usize| {
        let first = first_twins[position];
        match by_first_twin.get(&first) {
            Some(assignment) => assignment.clone(),
            None if first != position => twin_of(first, Target::New(first)),
            None => Assignment {
                target: Target::New(position),
                relation: Relation::Unrelated,
            },
        }
    };
    linked
        .into_iter()
        .enumerate()
        .map(|(position, own)| own.unwrap_or_else(|| unlinked(position)))
        .collect()
}

/// A copy of such an alert is the same ended alert under a new id, and no new disruption.
fn is_superseded_and_just_left(old: &Tracked, now: Timestamp) -> bool {
    old.ending() == Some(Ending::Superseded) && has_just_left(old, now)
}

fn relation(link: Link, old: &Tracked, now: Timestamp) -> Relation {
    let alert = old.alert.id.clone();
    let after = now.duration_since(old.changed_at);
    match link {
        Link::Reissue => Relation::Reissue { alert },
        Link::Update(_) if old.is_all_clear() => Relation::FollowsAllClear { alert, after },
        Link::Update(_) if has_just_left(old, now) => Relation::Replacement { alert },
        Link::Update(_) => Relation::Update { alert, after },
    }
}
