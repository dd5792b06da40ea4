//! What this process counts and times, for Prometheus, and how its traces name a poll.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

type Labelled<const N: usize, M> = Family<[(&'static str, &'static str); N], M, fn() -> M>;

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

pub struct Metrics {
    polls: Labelled<1, Counter>,
    trip_polls: Labelled<1, Counter>,
    pub poll_duration: Timer,
    pub poll_lateness: Timer,
    mailbox_waits: Labelled<1, Histogram>,
    restarts: Labelled<1, Counter>,
    sends: Labelled<2, Counter>,
    pub poll_to_message: Timer,
    pub log_lines_dropped: Counter,
}

pub struct Timer(Histogram);

impl Timer {
    pub fn observe(&self, took: Duration) {
        self.0.observe(took.as_secs_f64());
    }
}

fn seconds() -> Histogram {
    Histogram::new([
        0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0,
    ])
}

impl Metrics {
    fn new() -> Self {
        let metrics = Self {
            polls: Family::new_with_constructor(Counter::default),
            trip_polls: Family::new_with_constructor(Counter::default),
            poll_duration: Timer(seconds()),
            poll_lateness: Timer(seconds()),
            mailbox_waits: Family::new_with_constructor(seconds),
            restarts: Family::new_with_constructor(Counter::default),
            sends: Family::new_with_constructor(Counter::default),
            poll_to_message: Timer(seconds()),
            log_lines_dropped: Counter::default(),
        };
        // A counter that first appears at 1 shows no increase, so the first restart would raise no
        // alert.
        for actor in ["operator", "storage", "notifier"] {
            metrics.restarts.get_or_create_owned(&[("actor", actor)]);
        }
        for outcome in ["changed", "unchanged", "failed"] {
            metrics.polls.get_or_create_owned(&[("outcome", outcome)]);
        }
        for outcome in ["live", "unmatched", "stale", "failing"] {
            metrics
                .trip_polls
                .get_or_create_owned(&[("outcome", outcome)]);
        }
        metrics
    }

    /// Starts the counts for a kind of destination at 0, so that its first failure is an increase.
    pub fn expect_sends(&self, kind: &'static str) {
        for outcome in ["sent", "refused", "unknown"] {
            self.sends
                .get_or_create_owned(&[("kind", kind), ("outcome", outcome)]);
        }
    }

    pub fn count_poll(&self, outcome: &'static str) {
        self.polls.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_trip_poll(&self, outcome: &'static str) {
        self.trip_polls.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_restart(&self, actor: &'static str) {
        self.restarts.get_or_create(&[("actor", actor)]).inc();
    }

    pub fn count_send(&self, kind: &'static str, outcome: &'static str) {
        self.sends
            .get_or_create(&[("kind", kind), ("outcome", outcome)])
            .inc();
    }

    pub fn observe_mailbox_wait(&self, actor: &'static str, took: Duration) {
        self.mailbox_waits
            .get_or_create(&[("actor", actor)])
            .observe(took.as_secs_f64());
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("polls", "Polls by outcome", self.polls.clone());
        let help = "Polls of trip feeds by outcome";
        registry.register("trip_polls", help, self.trip_polls.clone());
        registry.register(
            "poll_duration_seconds",
            "From a poll's start until it is stored",
            self.poll_duration.0.clone(),
        );
        registry.register(
            "poll_lateness_seconds",
            "How long after its turn a poll started",
            self.poll_lateness.0.clone(),
        );
        registry.register(
            "mailbox_wait_seconds",
            "How long an actor took to answer",
            self.mailbox_waits.clone(),
        );
        registry.register(
            "actor_restarts",
            "Restarts after a panic, stop or hang",
            self.restarts.clone(),
        );
        registry.register(
            "sends",
            "Requests by the destination's kind and their outcome",
            self.sends.clone(),
        );
        let help = "Lines of the log that were lost, since standard error was not read";
        registry.register("log_lines_dropped", help, self.log_lines_dropped.clone());
        let help = "From a poll's answer to the delivery of a message that it caused";
        registry.register(
            "poll_to_message_seconds",
            help,
            self.poll_to_message.0.clone(),
        );
    }
}

/// Names a poll in its own span, and in the spans of its messages, which may be sent later and by
/// another replica.
pub(crate) fn poll_id(operator: &str, at: jiff::Timestamp) -> String {
    format!("{operator}@{}", at.as_millisecond())
}
