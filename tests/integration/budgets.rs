//! Feeds on one API key share a budget of calls.

use crate::support::prelude::*;

#[test]
fn a_spent_budget_stays_spent_after_a_restart() {
    let (metered, free) = (Feed::start(&[]), Feed::start(&[]));
    let budget = r#"budget = { name = "portal", calls = 2, per = "24h" }"#;
    let config = Config::fresh()
        .operator_at("one", &metered.alerts_url(), budget)
        .operator_at("two", &metered.alerts_url(), budget)
        .operator("free", &free);
    let mut service = Service::start(&config);
    service.wait_for_log(&["portal"]);
    free.wait_for_polls(4);
    let spent = metered.requests().len();
    assert!((1..=2).contains(&spent), "{spent} calls");

    service.kill();
    service.start_again();
    free.wait_for_polls(3);
    assert_eq!(metered.requests().len(), spent);
}

#[test]
fn replicas_keep_to_one_budget() {
    let [ours, theirs, free] = [Feed::start(&[]), Feed::start(&[]), Feed::start(&[])];
    // One call now, and the next in 12 hours.
    let budget = r#"budget = { name = "portal", calls = 2, per = "24h" }"#;
    // Each file has operators of its own, so it is known which replica polls which.
    let database = Config::fresh();
    let _first = Service::start(
        &database
            .clone()
            .operator_at("one", &ours.alerts_url(), budget),
    );
    ours.wait_for_requests(1);

    let _second = Service::start(
        &database
            .operator_at("two", &theirs.alerts_url(), budget)
            .operator("free", &free),
    );
    free.wait_for_polls(4);
    assert_eq!((ours.request_count(), theirs.request_count()), (1, 0));
}
