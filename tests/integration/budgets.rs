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
