//! A refusal that is not final is tried again, and a good test message resumes its destination.

use crate::support::prelude::*;
use crate::support::{ntfy, teams};

#[test]
fn one_refusal_loses_no_message() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    channels.slack.fail_next(Slack::error("restricted_action"));
    let no_service = Reply::status(404).text("no_service");
    channels.slack_webhook.fail_next(no_service);
    let flow_is_off = teams::error(400, "WorkflowTriggerIsNotEnabled");
    channels.teams.fail_next(flow_is_off);
    channels.ntfy.fail_next(ntfy::error(40301));
    channels.mail.fail_next(Reply::status(503));
    let _service = Service::start(&channels.following(&feed, Config::fresh()));

    channels.wait_for(New, &alert);
    channels.assert_story(&alert, &[New]);
}

#[test]
fn a_bare_400_that_plain_text_does_not_mend_is_tried_again() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::slack();
    hook.fail_next(Reply::status(400));
    hook.fail_next(Reply::status(400));
    let config = Config::fresh().operator("metro", &feed);
    let _service = Service::start(&config.subscribed_webhook("office", &hook));

    hook.inbox.wait_for(New, &alert);
}

#[test]
fn a_good_test_message_resumes_all_but_a_webhook_that_answered_410() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let [bot, slack_webhook, teams_webhook, ..] = Channels::IDS;
    channels.slack.fail_next(Slack::error("not_in_channel"));
    channels.slack_webhook.fail(Reply::status(403));
    channels.teams.fail_next(Reply::status(410));
    let config = channels.following(&feed, Config::fresh());
    let mut service = Service::start(&config);
    service.wait_for_log(&["could not be sent", slack_webhook]);
    // As after many refusals, when the next try is far off.
    let postpone = format!(
        "UPDATE destinations SET due_at = now() + '1h', not_before = now() + '1h'
         WHERE id = '{slack_webhook}' AND replica IS NULL AND failures > 0 RETURNING id"
    );
    eventually("it waits", || sql(&config, &postpone).len() == 1);
    let suspended = "SELECT id FROM destinations WHERE suspended IS NOT NULL ORDER BY id";
    eventually("two are suspended", || sql(&config, suspended).len() == 2);
    let send_test = |id| service.command(&["send-test", id]);
    send_test(slack_webhook).assert_failure(1, &["403"]);
    channels.slack_webhook.recover();

    assert_says(&send_test(teams_webhook).success(), &["stays suspended"]);
    for id in [bot, slack_webhook] {
        assert_says(&send_test(id).success(), &["is resumed"]);
    }

    channels.slack_channel.wait_for(New, &alert);
    channels.slack_webhook.inbox.wait_for(New, &alert);
    assert_eq!(sql(&config, suspended), [teams_webhook]);
}

#[test]
fn what_0_1_0_suspended_for_a_passing_refusal_is_resumed_by_the_upgrade() {
    let feed = Feed::start(&[]);
    let config = Config::fresh().operator("metro", &feed);
    let schema = include_str!("../../src/store/migrations/0001_first_schema.sql");
    sql(&config, schema);
    sql(
        &config,
        r#"CREATE TABLE migrations AS SELECT 1 AS version, 1 AS oldest_reader;
           INSERT INTO destinations (id, origin, kind, address, fingerprint, suspended, target)
           SELECT id, 'api', kind, kind, '', cause,
                  'plain:{"kind":"' || kind || '","url":"http://127.0.0.1/"}'
           FROM (VALUES ('a', 'slack-webhook', 'Slack answered HTTP 404 (no_service)'),
                        ('b', 'teams-webhook', 'Teams answered HTTP 401'),
                        ('c', 'slack-webhook', 'Slack answered HTTP 410 (channel_is_archived)'),
                        ('d', 'webhook', 'the receiver answered HTTP 410')) old (id, kind, cause)"#,
    );

    let service = Service::start(&config);
    service.wait_for_status("/readyz", 200);

    let suspended = "SELECT id FROM destinations WHERE suspended IS NOT NULL ORDER BY id";
    assert_eq!(sql(&config, suspended), ["c", "d"]);
}
