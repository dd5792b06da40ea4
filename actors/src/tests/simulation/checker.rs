//! Checks a trace against the guarantee in `docs/faults.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::scenario::{DESTINATIONS, Scenario, State};
use super::trace::{Answer, ClaimId, Entry, Event, ProcessId, Request, Upset};

const MISSES_TO_END: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    FinalState,
    FalseAllClear,
    Unfounded,
    Repeated,
    OutOfOrder,
    RetryChanged,
    RetryMissing,
    RetryAfter,
    /// Work goes on long after the last fault.
    Restless,
    /// One that no fault caused.
    Panic,
}

pub struct Violation {
    pub rule: Rule,
    pub detail: String,
}

/// How often each notable thing happened, by name.
pub type Figures = BTreeMap<&'static str, usize>;

pub struct History<'a> {
    truth: Vec<(usize, &'static str, State)>,
    /// When the feed had first said enough to justify each state of each alert.
    said_at: BTreeMap<(&'static str, State), Duration>,
    arrivals: Vec<Arrival<'a>>,
}

#[derive(Clone, Copy)]
struct Arrival<'a> {
    at: Duration,
    request: &'a Request,
    /// A fault of its sender kept its outcome from being recorded.
    was_cut_off: bool,
    /// Its sender could not say that it may have been late, which the guarantee allows for.
    is_unreported: bool,
}

impl Violation {
    pub fn new(rule: Rule, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { rule, detail }
    }
}

impl Arrival<'_> {
    fn state_of(&self, alert: &str) -> Option<State> {
        let mut states = self.request.states.iter();
        states.find(|it| it.0 == alert).map(|it| it.1)
    }

    fn event_id(&self) -> Option<&str> {
        self.request.event.as_ref().map(|(id, _)| id.as_str())
    }

    fn breaks(&self, rule: Rule) -> Violation {
        let at = self.at.as_secs_f64();
        Violation::new(rule, format!("at {at:.3}: {:?}", self.request))
    }
}

impl<'a> History<'a> {
    pub fn new(scenario: &Scenario, trace: &'a [Entry]) -> Self {
        let truth = scenario.truth_at(Duration::MAX);
        Self {
            said_at: said_at(scenario, trace),
            arrivals: arrivals(trace),
            truth,
        }
    }

    /// Nothing more is owed to anybody.
    pub fn is_settled(&self) -> bool {
        let is_said = |(_, alert, state): &(usize, &'static str, State)| {
            let was_listed = self.said_at.keys().any(|it| it.0 == *alert);
            self.said_at.contains_key(&(*alert, *state)) || (!was_listed && *state == State::Over)
        };
        let is_right = |own: Vec<Arrival>| self.wrong_at_the_end(&own).is_empty();
        self.truth.iter().all(is_said) && self.by_destination().all(is_right)
    }

    pub fn check(&self) -> (Vec<Violation>, Figures) {
        let mut found = Vec::new();
        let mut figures = Figures::new();
        for own in self.by_destination() {
            found.extend(own.iter().filter_map(|arrival| self.unfounded(arrival)));
            for (_, alert, _) in &self.truth {
                found.extend(repeated_or_reordered(alert, &own, &mut figures));
            }
            found.extend(badly_retried(&own));
            found.extend(impatient(&own));
            found.extend(self.wrong_at_the_end(&own));
        }
        let count = |test: fn(&&Arrival) -> bool| self.arrivals.iter().filter(test).count();
        figures.extend([
            ("requests", self.arrivals.len()),
            ("in doubt", count(|it| it.request.answer == Answer::InDoubt)),
            ("cut off", count(|it| it.was_cut_off)),
        ]);
        (found, figures)
    }

    fn by_destination(&self) -> impl Iterator<Item = Vec<Arrival<'a>>> {
        (0..DESTINATIONS.len()).map(|destination| {
            let all = self.arrivals.iter().copied();
            Vec::from_iter(all.filter(|it| it.request.claim.destination == destination))
        })
    }

    fn unfounded(&self, arrival: &Arrival) -> Option<Violation> {
        let states = &arrival.request.states;
        let is_unsaid = |said| self.said_at.get(said).is_none_or(|at| *at > arrival.at);
        match states.iter().find(|said| is_unsaid(*said)) {
            Some((_, State::Over)) => Some(arrival.breaks(Rule::FalseAllClear)),
            None if !states.is_empty() => None,
            _ => Some(arrival.breaks(Rule::Unfounded)),
        }
    }

    fn wrong_at_the_end(&self, arrivals: &[Arrival]) -> Vec<Violation> {
        let check = |(_, alert, truth): &(usize, &str, State)| {
            let mut told = None;
            // The first message whose id the store has, and what it shows.
            let mut shown = None;
            let mut ids = BTreeSet::new();
            let mut newest_epoch = 0;
            for arrival in arrivals.iter().filter(|it| it.request.takes_effect) {
                let request = arrival.request;
                let Some(state) = arrival.state_of(alert) else {
                    continue;
                };
                if arrival.is_unreported && request.claim.epoch < newest_epoch {
                    return None;
                }
                newest_epoch = newest_epoch.max(request.claim.epoch);
                // A webhook's receiver acts once on each id.
                if arrival.event_id().is_some_and(|id| !ids.insert(id)) {
                    continue;
                }
                let is_known = request.answer == Answer::Ok && !arrival.was_cut_off;
                if request.root.is_some() && (request.is_edit || is_known) {
                    shown = Some(state);
                }
                told = if request.is_edit { told } else { Some(state) };
            }
            // An alert that came and went during an outage is rightly never mentioned.
            let is_told = told.unwrap_or(State::Over) == *truth;
            let is_shown = shown.is_none_or(|state| state == *truth);
            (!is_told || !is_shown).then(|| {
                let destination = arrivals.first().map(|it| it.request.claim.destination);
                let detail = format!(
                    "{alert} is {truth:?}, but {destination:?} heard {told:?}, sees {shown:?}"
                );
                Violation::new(Rule::FinalState, detail)
            })
        };
        self.truth.iter().filter_map(check).collect()
    }
}

/// An all-clear takes an alert that is really over, and three answers that lack it.
fn said_at(scenario: &Scenario, trace: &[Entry]) -> BTreeMap<(&'static str, State), Duration> {
    let mut said_at = BTreeMap::new();
    // By alert: the date of the earliest answer that listed it, and the misses since.
    let mut listed: BTreeMap<&str, (Duration, usize)> = BTreeMap::new();
    for Entry { at, event } in trace {
        let Event::Served { feed, date, alerts } = event else {
            continue;
        };
        for said in alerts {
            said_at.entry(*said).or_insert(*at);
            let (since, _) = listed.entry(said.0).or_insert((*date, 0));
            *since = *date.min(since);
        }
        for (own_feed, alert, state) in scenario.truth_at(*date) {
            let is_missing = own_feed == *feed && alerts.iter().all(|it| it.0 != alert);
            if let Some((since, misses)) = listed.get_mut(alert).filter(|_| is_missing) {
                *misses += usize::from(date > since);
                if *misses >= MISSES_TO_END && state == State::Over {
                    said_at.entry((alert, State::Over)).or_insert(*at);
                }
            }
        }
    }
    said_at
}

fn arrivals(trace: &[Entry]) -> Vec<Arrival<'_>> {
    let mut requests = Vec::new();
    let mut recorded: BTreeMap<ClaimId, usize> = BTreeMap::new();
    let mut reported = BTreeSet::new();
    let mut upsets: Vec<(Duration, ProcessId, Upset)> = Vec::new();
    for Entry { at, event } in trace {
        match event {
            Event::Request(request) => requests.push((*at, request)),
            Event::Recorded(claim) => *recorded.entry(*claim).or_default() += 1,
            Event::ReportedLate(claim) => _ = reported.insert(*claim),
            Event::Upset(process, upset) => upsets.push((*at, *process, *upset)),
            _ => {}
        }
    }
    let mut arrivals = Vec::new();
    for (at, request) in requests {
        let own = upsets.iter().filter(|it| it.1 == request.sender);
        let mut since_the_claim = own.filter(|it| it.0 >= request.claimed_at);
        let is_recorded = recorded.get(&request.claim) >= Some(&request.number);
        let was_cut_off = !is_recorded && since_the_claim.clone().next().is_some();
        let has_died = since_the_claim.any(|it| matches!(it.2, Upset::Ended | Upset::CallFailed));
        arrivals.push(Arrival {
            at,
            request,
            was_cut_off,
            is_unreported: was_cut_off && has_died && !reported.contains(&request.claim),
        });
    }
    arrivals
}

fn repeated_or_reordered(
    alert: &str,
    arrivals: &[Arrival],
    figures: &mut Figures,
) -> Vec<Violation> {
    let mut found = Vec::new();
    let mut newest = None;
    let about = || {
        arrivals
            .iter()
            .filter_map(|it| Some((it, it.state_of(alert)?)))
    };
    // Each is the right to one repeat, from an epoch on. With an id, the repeat must carry it.
    let mut excuses: Vec<(i64, Option<&str>)> = Vec::new();
    for (arrival, _) in about() {
        let Request { claim, answer, .. } = *arrival.request;
        let is_lost_answer = answer == Answer::InDoubt && arrival.request.takes_effect;
        if !arrival.request.is_edit && (arrival.was_cut_off || is_lost_answer) {
            excuses.push((claim.epoch, arrival.event_id()));
        }
        // A sender that outlives its claim has the present state said again.
        if arrival.was_cut_off && !arrival.is_unreported {
            excuses.push((claim.epoch, None));
        }
    }
    let mut newest_epoch = 0;
    for (arrival, state) in about().filter(|(it, _)| it.request.takes_effect) {
        let epoch = arrival.request.claim.epoch;
        let is_late = arrival.was_cut_off && epoch < newest_epoch;
        newest_epoch = newest_epoch.max(epoch);
        if arrival.request.is_edit {
            continue;
        }
        if Some(state) < newest {
            *figures.entry("after a newer state").or_default() += 1;
            found.extend((!is_late).then(|| arrival.breaks(Rule::OutOfOrder)));
        } else if Some(state) == newest {
            *figures.entry("repeats").or_default() += 1;
            let with = |id| excuses.iter().position(|it| it.0 < epoch && it.1 == id);
            match with(arrival.event_id()).or(with(None)) {
                _ if is_late => {}
                Some(index) => _ = excuses.remove(index),
                None => found.push(arrival.breaks(Rule::Repeated)),
            }
        }
        newest = newest.max(Some(state));
    }
    found
}

fn badly_retried(arrivals: &[Arrival]) -> Vec<Violation> {
    let check = |arrival: &Arrival| {
        let id = arrival.event_id()?;
        let mut tries = arrivals.iter().filter(|it| it.event_id() == Some(id));
        if tries
            .clone()
            .any(|it| it.request.event != arrival.request.event)
        {
            return Some(arrival.breaks(Rule::RetryChanged));
        }
        let got_through = tries.any(|it| it.request.answer == Answer::Ok);
        (!got_through).then(|| arrival.breaks(Rule::RetryMissing))
    };
    arrivals.iter().filter_map(check).collect()
}

fn impatient(arrivals: &[Arrival]) -> Vec<Violation> {
    let posts = Vec::from_iter(arrivals.iter().filter(|it| !it.request.is_edit));
    let check = |pair: &[&Arrival]| {
        let Answer::Throttled(wait) = pair[0].request.answer else {
            return None;
        };
        let is_early = pair[1].at < pair[0].at + wait;
        let is_excused = pair[0].was_cut_off || pair[1].was_cut_off;
        (is_early && !is_excused).then(|| pair[1].breaks(Rule::RetryAfter))
    };
    posts.windows(2).filter_map(check).collect()
}
