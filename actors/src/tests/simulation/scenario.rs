//! What a seed decides beforehand: what the feeds will say, and which faults will strike.

use std::ops::Range;
use std::time::Duration;

use linewatch_core::commute::Audience;

pub const INTERVAL: Duration = Duration::from_secs(5);
pub const LEASE: Duration = Duration::from_secs(12);
pub const FEEDS: usize = 2;
/// Each follows every feed. Those with threads are in one workspace.
pub const DESTINATIONS: [Audience; 4] = [
    Audience::Machine,
    Audience::Flat,
    Audience::Threaded,
    Audience::Threaded,
];
/// In seconds: alerts change, and faults begin, within this time.
const BUSY: Range<u64> = 0..45;

/// Each has words of its own, so that no two are taken for one incident.
pub const ALERTS: [(&str, &str); 4] = [
    ("Harbour", "ferries avoid the outer quay"),
    ("Orchard", "trams turn back before Mill"),
    ("Summit", "cable cars skip their middle station"),
    ("Market", "buses go round a parade"),
];

/// An alert's states only rise. It has too few of them to be held back as churn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    First,
    Second,
    Third,
    Over,
}

pub const LISTED: [(State, &str); 3] = [
    (State::First, "briefly"),
    (State::Second, "repeatedly"),
    (State::Third, "indefinitely"),
];

pub struct Scenario {
    pub replicas: usize,
    /// In order of time for each alert.
    changes: Vec<Change>,
    /// In order of time.
    pub faults: Vec<Fault>,
}

struct Change {
    at: Duration,
    /// In `ALERTS`.
    alert: usize,
    state: State,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub at: Duration,
    pub lasts: Duration,
    pub kind: FaultKind,
}

/// The number is that of a replica, feed or destination.
#[derive(Clone, Copy, Debug)]
pub enum FaultKind {
    Process(usize, ProcessFault),
    /// With no replica, it strikes all.
    Store(Option<usize>, StoreFault),
    Feed(usize, FeedFault),
    Channel(usize, ChannelFault),
}

/// Each waits for a moment with a request in flight, if one comes soon.
#[derive(Clone, Copy, Debug)]
pub enum ProcessFault {
    Kill,
    Freeze,
    /// As SIGTERM does.
    Drain,
}

#[derive(Clone, Copy, Debug)]
pub enum StoreFault {
    Down,
    /// Half of the calls take effect, and fail all the same.
    LosesAnswers,
    /// Calls time out, and half of them take effect, some only after that.
    Stalls,
    Slow,
    Refuses,
    Panics,
}

#[derive(Clone, Copy, Debug)]
pub enum FeedFault {
    Fails,
    Throttles,
    Hangs,
    Drips,
    Panics,
    /// It lists nothing and says that there is more, which never comes.
    LosesPages,
    /// Half of the answers are a copy from shortly before the fault.
    StaleCache,
    /// Most answers come from a mirror that is 20 s behind.
    LaggingMirror,
    /// One answer lists nothing.
    Blinks,
}

/// Half of the requests that get a 5xx, a timeout or a panic take effect.
#[derive(Clone, Copy, Debug)]
pub enum ChannelFault {
    Throttles,
    Refuses,
    RefusesRichText,
    /// It refuses the app itself, which holds the workspace.
    RefusesApp,
    Fails,
    TimesOut,
    Panics,
    Slow,
}

pub fn some_seconds(range: Range<u64>) -> Duration {
    Duration::from_millis(fastrand::u64(range.start * 1000..range.end * 1000))
}

fn one_of<T: Copy>(all: &[T]) -> T {
    all[fastrand::usize(..all.len())]
}

impl Scenario {
    pub fn random() -> Self {
        let replicas = fastrand::usize(1..=3);
        let count = fastrand::usize(2..=8);
        let mut faults = Vec::from_iter((0..count).map(|_| Fault::random(replicas)));
        faults.sort_by_key(|fault| fault.at);
        let alerts = 0..fastrand::usize(2..=ALERTS.len());
        Self {
            replicas,
            changes: alerts.flat_map(random_life).collect(),
            faults,
        }
    }

    /// Every alert that has opened by then, with its feed and state.
    pub fn truth_at(&self, at: Duration) -> Vec<(usize, &'static str, State)> {
        let state_of = |alert: usize| {
            let mut changes = self.changes.iter();
            let last = changes.rfind(|it| it.alert == alert && it.at <= at)?;
            Some((alert % FEEDS, ALERTS[alert].0, last.state))
        };
        (0..ALERTS.len()).filter_map(state_of).collect()
    }

    /// From then on nothing changes and no fault lasts.
    pub fn calm_from(&self) -> Duration {
        let changes = self.changes.iter().map(|change| change.at);
        let faults = self.faults.iter().map(|fault| fault.at + fault.lasts);
        changes.chain(faults).max().unwrap_or_default()
    }
}

fn random_life(alert: usize) -> Vec<Change> {
    let listed = &LISTED[..fastrand::usize(1..=LISTED.len())];
    let mut states = Vec::from_iter(listed.iter().map(|(state, _)| *state));
    states.extend(fastrand::bool().then_some(State::Over));
    let mut times = Vec::from_iter(states.iter().map(|_| some_seconds(BUSY)));
    times.sort();
    let change = |(at, state)| Change { at, alert, state };
    times.into_iter().zip(states).map(change).collect()
}

impl Fault {
    fn random(replicas: usize) -> Self {
        let replica = fastrand::usize(..replicas);
        let kind = match fastrand::u8(..4) {
            0 => {
                use ProcessFault::*;
                FaultKind::Process(replica, one_of(&[Kill, Freeze, Freeze, Drain]))
            }
            1 => {
                use StoreFault::*;
                let all = [Down, LosesAnswers, Stalls, Slow, Refuses, Panics];
                FaultKind::Store(fastrand::bool().then_some(replica), one_of(&all))
            }
            2 => {
                use FeedFault::*;
                let fails = [Fails, Throttles, Hangs, Drips, Panics];
                let misleads = [LosesPages, StaleCache, LaggingMirror, Blinks];
                let fault = one_of(&[&fails[..], &misleads].concat());
                FaultKind::Feed(fastrand::usize(..FEEDS), fault)
            }
            _ => {
                use ChannelFault::*;
                let refuses = [Throttles, Refuses, RefusesRichText, RefusesApp];
                let fault = one_of(&[&refuses[..], &[Fails, TimesOut, Panics, Slow]].concat());
                FaultKind::Channel(fastrand::usize(..DESTINATIONS.len()), fault)
            }
        };
        Self {
            at: some_seconds(BUSY),
            lasts: some_seconds(1..25),
            kind,
        }
    }
}
