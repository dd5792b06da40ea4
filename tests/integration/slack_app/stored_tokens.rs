//! The tokens that Add to Slack stores, and the key that encrypts them.

use super::{Deployment, PUBLIC_URL};
use crate::support::prelude::*;

#[test]
fn a_workspaces_token_moves_to_a_new_key() {
    let mut app = Deployment::with_oauth();
    app.install("TOTHER");
    app.service.stop(SIGTERM);
    let with_keys = |keys: &str| {
        let old = format!("encryption_key = {:?}", SECRET.repeat(8));
        Config::from_text(&app.config.text.replace(&old, keys))
    };
    let new = format!("encryption_key = {:?}", SECRET.repeat(9));
    let both = format!("{new}\nprevious_encryption_key = {:?}", SECRET.repeat(8));
    let refusal = with_keys(&new).command(&["run"]);
    refusal.assert_failure(2, &["encryption_key", "TOTHER"]);

    for config in [with_keys(&both), with_keys(&new)] {
        app.service = Service::start(&config);
        app.service.wait_for_status("/readyz", 200);
    }

    let answer = app.member_of("TOTHER", "UANA").say("subscribe metro red");
    assert_says(&answer, &["You are subscribed"]);
    assert_eq!(app.rows_with(SECRET), [""; 0]);
}

#[test]
fn a_reload_cannot_turn_on_add_to_slack_in_a_process_that_has_no_key() {
    let feed = Feed::start(&[]);
    let slack = Slack::start();
    let config = Config::fresh()
        .operator("metro", &feed)
        .slack_app(&slack, &Slack::single_workspace_keys());
    let mut service = Service::start(&config);

    let with_oauth = config
        .with_encryption_key()
        .adding_to("[server]", &format!("public_url = {PUBLIC_URL:?}"))
        .adding_to("[slack]", &slack.oauth_keys());
    service.rewrite_config(&with_oauth);

    service.wait_for_log(&["encryption_key", "restart", "keeping the previous"]);
    assert_eq!(service.get("/slack/install").status, 404);
}
