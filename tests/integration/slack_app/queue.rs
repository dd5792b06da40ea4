//! The queue for a workspace's posts.

use super::*;

/// The workspace's burst is 20.
const CHANNELS: usize = 30;

#[test]
fn a_waiter_keeps_its_turn_through_an_update_and_is_called_without_its_timer() {
    let [red] = samples();
    let slack = Slack::start();
    let mut tables = Config::default();
    let mut inboxes = Vec::new();
    for number in 0..CHANNELS {
        let (id, channel) = (format!("d{number}"), format!("C{number}"));
        tables = tables.slack_channel(&id, &channel).subscribe(&id, "metro");
        inboxes.push(slack.channel(&channel));
    }
    let keys = format!("{}\n{}", Slack::single_workspace_keys(), tables.text);
    let app = Deployment::with(slack, Postgres::shared(), &keys);
    app.query(
        "INSERT INTO buckets (key, full_at, paused_until)
         VALUES ('slack chat.postMessage', now(), now() + interval '1 hour')",
    );
    let places = || {
        app.query(
            "SELECT id || waiting_since FROM destinations
             WHERE replica IS NULL AND waits_for IS NOT NULL AND due_at > now() ORDER BY id",
        )
    };
    let plans = || {
        app.query("SELECT min(epoch) FROM destinations")[0]
            .parse::<i64>()
            .unwrap()
    };
    app.feed.publish(&[&red]);
    eventually("all wait", || places().len() == CHANNELS);
    let (before, plans_before) = (places(), plans());

    let revised = red.revised();
    app.feed.publish(&[&revised]);
    eventually("all wait again", || {
        plans() > plans_before && places().len() == CHANNELS
    });
    assert_eq!(places(), before);

    // Each is due in an hour, so only the queue can call it.
    app.query("UPDATE buckets SET paused_until = NULL");
    for inbox in inboxes {
        inbox.wait_for(New, &revised);
    }
    assert_eq!(app.slack.post_count(), CHANNELS);
}
