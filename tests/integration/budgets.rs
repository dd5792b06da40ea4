//! Feeds on one API key share a budget of calls.

use crate::support::prelude::*;

/// One call now, and the next in 12 hours.
const BUDGET: &str = r#"budget = { name = "portal", calls = 2, per = "24h" }"#;

#[test]
fn a_spent_budget_stays_spent_after_a_restart() {
    let metered = Feed::start(&[]);
    let free = Feed::start(&[]);

    let config = Config::fresh()
        .operator_at("one", &metered.alerts_url(), BUDGET)
        .operator_at("two", &metered.alerts_url(), BUDGET)
        .operator("free", &free);
    let mut service = Service::start(&config);
    service.wait_for_log(&["portal"]);
    free.wait_for_polls(4);
    let spent = metered.request_count();
    assert!((1..=2).contains(&spent), "{spent} calls");

    service.kill();
    service.start_again();
    free.wait_for_polls(3);
    assert_eq!(metered.request_count(), spent);
}

#[test]
fn replicas_keep_to_one_budget() {
    let [ours, theirs, free] = [Feed::start(&[]), Feed::start(&[]), Feed::start(&[])];

    // Each file has operators of its own, so it is known which replica polls which.
    let database = Config::fresh();
    let first = database
        .clone()
        .operator_at("one", &ours.alerts_url(), BUDGET);
    let second = database
        .operator_at("two", &theirs.alerts_url(), BUDGET)
        .operator("free", &free);
    let _first = Service::start(&first);
    ours.wait_for_requests(1);

    let _second = Service::start(&second);
    free.wait_for_polls(4);
    assert_eq!(ours.request_count(), 1);
    assert_eq!(theirs.request_count(), 0);
}
