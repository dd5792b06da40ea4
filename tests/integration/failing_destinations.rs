//! Destinations that are busy, down, gone or picky.

use std::time::Duration;

use crate::support::http::ClosedPort;
use crate::support::prelude::*;
use crate::support::teams;

#[test]
fn every_channel_is_tried_again_after_a_429_or_a_503() {
    let [alert] = samples();
    let revised = alert.revised();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let retry_after = Duration::from_secs(3);
    for endpoint in channels.endpoints() {
        endpoint.fail_next(Reply::too_many_requests(retry_after));
    }
    let _service = Service::start(&channels.following(&feed, Config::fresh()));

    channels.wait_for(New, &alert);
    for (endpoint, id) in channels.endpoints().into_iter().zip(Channels::IDS) {
        let pause = endpoint.pause_after(0);
        // SMTP cannot say how long to wait, so mail backs off.
        let least = if id == "inbox" {
            Duration::from_secs(1)
        } else {
            retry_after
        };
        assert!(pause >= least, "{id} was tried again after {pause:?}");
        endpoint.fail_next(Reply::status(503));
        endpoint.fail_next(Reply::status(503));
    }

    feed.publish(&[&revised]);
    channels.wait_for(Update, &revised);
    channels.slack.wait_for_edit(&revised);
    channels.assert_story(&alert, &[New, Update]);
}

#[test]
fn after_an_outage_people_get_the_present_and_not_the_backlog() {
    let [lasting, passing] = samples();
    let worse = lasting.revised();
    let worst = worse.adding("Use buses instead");
    let feed = Feed::start(&[&lasting]);
    let channels = Channels::start();
    let _service = Service::start(&channels.following(&feed, Config::fresh()));
    channels.wait_for(New, &lasting);

    // Unlike a 503, a 429 leaves no doubt that the message was not posted.
    channels
        .slack
        .fail(Reply::too_many_requests(Duration::from_secs(1)));
    feed.publish(&[&worse, &passing]);
    channels.signed.inbox.wait_for(New, &passing);
    feed.publish(&[&worst]);
    channels.signed.inbox.wait_for(Cleared, &passing);
    feed.wait_for_polls(1);
    channels.slack.recover();

    channels.slack_channel.wait_for(Update, &worst);
    channels.slack.wait_for_edit(&worst);
    feed.wait_for_polls(2);
    assert_eq!(channels.slack_channel.story(&lasting), [New, Update]);
    assert_eq!(channels.slack_channel.story(&passing), []);
}

#[test]
fn dead_destinations_hold_up_neither_the_others_nor_a_shutdown() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let closed = ClosedPort::reserve();
    channels.slack_webhook.fail(Reply::hang());
    channels.teams.fail(Reply::status(500));
    channels.signed.fail(Reply::hang());
    channels.ntfy.fail(Reply::hang());
    channels.mail.fail(Reply::hang());
    let config = channels
        .following(&feed, Config::fresh())
        .destination(
            "unreachable",
            "webhook",
            &format!("url = {:?}", closed.url("/hook")),
        )
        .subscribe("unreachable", "metro");
    let mut service = Service::start(&config);

    channels.slack_webhook.wait_for_requests(1);
    channels.signed.wait_for_requests(1);
    channels.slack_channel.wait_for(New, &alert);
    feed.publish(&[&alert.revised()]);
    channels.slack_channel.wait_for(Update, &alert.revised());
    feed.publish(&[]);
    channels.slack_channel.wait_for(Cleared, &alert);

    assert_eq!(service.get("/readyz").status, 200);
    service.stop(SIGTERM);
}

#[test]
fn a_destination_that_is_gone_is_suspended_until_it_is_resumed() {
    let [alert] = samples();
    let revised = alert.revised();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    channels.slack.fail(Slack::error("is_archived"));
    channels
        .slack_webhook
        .fail(Reply::status(410).text("channel_is_archived"));
    channels.teams.fail(teams::error(410, "Gone"));
    channels.signed.fail(Reply::status(410));
    channels.ntfy.fail(Reply::status(410));
    channels.mail.fail(Reply::status(410));
    let mut service = Service::start(&channels.following(&feed, Config::fresh()));

    for id in Channels::IDS {
        service.wait_for_log(&["suspended", id]);
    }
    feed.publish(&[&revised]);
    service.wait_for_output(&revised.header);
    feed.wait_for_polls(2);
    for endpoint in channels.endpoints() {
        assert_eq!(endpoint.request_count(), 1);
    }
    for id in Channels::IDS {
        let why = service.command(&["why", &alert.header, id]).success();
        assert_says(&why, &[&format!("{id}:\n  The destination is suspended")]);
        assert_lacks(&why, &["on its way"]);
    }

    for (endpoint, id) in channels.endpoints().into_iter().zip(Channels::IDS) {
        endpoint.recover();
        service.command(&["resume", id]).success();
    }
    for inbox in channels.chats() {
        inbox.wait_for(New, &revised);
    }
    // A webhook may first be sent the event that it refused, unchanged.
    eventually("the webhook has the present state", || {
        let events = channels.signed.inbox.messages();
        events
            .last()
            .is_some_and(|event| event.text == revised.header)
    });
}

#[test]
fn blocks_that_slack_refuses_are_sent_again_as_plain_text() {
    let [plain] = samples();
    let feed = Feed::start(&[&plain.adding("&lt;!channel&gt; @here")]);
    let slack = Slack::start();
    let channel = slack.channel("C0COMMUTE");
    slack.fail_next(Slack::error("invalid_blocks"));
    let config = Config::fresh()
        .operator("metro", &feed)
        .slack(&slack)
        .slack_channel("commuters", "C0COMMUTE")
        .subscribe("commuters", "metro");
    let _service = Service::start(&config);

    let message = channel.wait_for(New, &plain);

    assert!(slack.requests()[0].json().unwrap()["blocks"][0].is_object());
    assert!(
        message.payload["blocks"][0].is_null() && !message.pings,
        "{}",
        message.payload
    );
}
