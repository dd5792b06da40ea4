//! The real actors of several replicas on a paused clock, under faults that a seed picks.
//!
//! `make simulate` runs many seeds, and `make simulate SEED=7` prints the trace of one.
//!
//! A seed gives the same trace for as long as the code stays the same. For that, on the actors'
//! paths every `select!` is `biased`, no `watch` wakes two tasks, no hash order decides anything,
//! and chance comes only from `fastrand`.
//!
//! A repeat is excused only by a request that took effect with no good answer, or whose outcome a
//! fault kept from being stored. A run also fails on a panic that no fault caused, or if work is
//! left six minutes after the last fault. The store follows the SQL's rules for leases, epochs,
//! claims and holds, but is not the SQL. 10,000 seeds take under seven minutes of CPU time.

mod channels;
mod checker;
mod connection;
mod database;
mod destinations;
mod feeds;
mod ports;
mod replicas;
mod run;
mod scenario;
mod scene;
mod trace;
mod workspace;

use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, thread};

use self::checker::{Figures, Rule, Violation};
use self::run::run;
use self::scene::Sabotage;

const USUAL_SEEDS: u64 = 48;

fn number_in(variable: &str) -> Option<u64> {
    let text = env::var(variable).ok().filter(|it| !it.is_empty())?;
    let not_a_number = |_| panic!("{variable} must be a whole number, and is {text:?}");
    Some(text.parse().unwrap_or_else(not_a_number))
}

fn describe(seed: u64, violations: &[Violation]) -> Vec<String> {
    let line = |it: &Violation| format!("seed {seed}: {:?} {}", it.rule, it.detail);
    violations.iter().map(line).collect()
}

/// On every core. Gives each seed's violations and figures.
fn run_all(seeds: u64) -> Vec<(u64, Vec<Violation>, Figures)> {
    let next = AtomicU64::new(0);
    let work = || {
        let own = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let runs = own.take_while(|seed| *seed < seeds);
        let runs = runs.map(|seed| (seed, run(seed, None)));
        Vec::from_iter(runs.map(|(seed, run)| (seed, run.violations, run.figures)))
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut all: Vec<_> = thread::scope(|scope| {
        let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        let results = workers.into_iter().map(|worker| worker.join().unwrap());
        results.flatten().collect()
    });
    all.sort_by_key(|(seed, ..)| *seed);
    all
}

#[test]
fn every_seed_keeps_the_guarantee() {
    if let Some(seed) = number_in("SEED") {
        let run = run(seed, None);
        run.trace.iter().for_each(|entry| println!("{entry}"));
        let found = describe(seed, &run.violations);
        return assert!(found.is_empty(), "{}", found.join("\n"));
    }
    let seeds = number_in("SEEDS").unwrap_or(USUAL_SEEDS);
    let mut found = Vec::new();
    let mut totals = Figures::new();
    for (seed, violations, figures) in run_all(seeds) {
        found.extend(describe(seed, &violations).into_iter().take(1));
        for (name, count) in figures {
            *totals.entry(name).or_default() += count;
        }
    }
    println!("{seeds} seeds, {} failed: {totals:?}", found.len());
    found.truncate(30);
    let found = found.join("\n");
    assert!(
        found.is_empty(),
        "{found}\nReplay one with `make simulate SEED=n`"
    );
    if seeds >= USUAL_SEEDS {
        for name in ["in doubt", "cut off", "repeats"] {
            assert!(totals.get(name) > Some(&0), "the faults cause no {name:?}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_trace_on_any_thread_and_after_any_other() {
    let trace = |seed| Vec::from_iter(run(seed, None).trace.iter().map(ToString::to_string));
    let seeds = number_in("SEEDS").unwrap_or(USUAL_SEEDS / 2);
    let mut last = Vec::new();
    for seed in 0..seeds {
        let first = trace(seed);
        let again = thread::spawn(move || trace(seed)).join().unwrap();
        let difference = first.iter().zip(&again).find(|(a, b)| a != b);
        assert_eq!(difference, None, "seed {seed}");
        assert_eq!(first.len(), again.len(), "seed {seed}");
        assert!(
            first != last,
            "seed {seed} gives the trace of the one before"
        );
        last = first;
    }
}

#[test]
fn a_port_that_breaks_its_contract_is_caught() {
    for (sabotage, rule) in [
        (Sabotage::FailureIsEmpty, Rule::FalseAllClear),
        (Sabotage::FailureIsSent, Rule::FinalState),
        (Sabotage::NoAnnouncement, Rule::FinalState),
        (Sabotage::LostThreads, Rule::Repeated),
        (Sabotage::NoFencing, Rule::OutOfOrder),
        (Sabotage::NoLateReport, Rule::FinalState),
        (Sabotage::NoWait, Rule::RetryAfter),
        (Sabotage::LostAttempt, Rule::RetryMissing),
    ] {
        let breaks_the_rule = |seed: &u64| {
            let violations = run(*seed, Some(sabotage)).violations;
            violations.iter().any(|it| it.rule == rule)
        };
        let seed = (0..1000).find(breaks_the_rule);
        let seed = seed.unwrap_or_else(|| panic!("{sabotage:?} never breaks {rule:?}"));
        println!("{sabotage:?} breaks {rule:?} at seed {seed}");
        assert!(
            run(seed, None).violations.is_empty(),
            "seed {seed} fails anyway"
        );
    }
}
