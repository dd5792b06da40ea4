//! Who is told what, when nothing goes wrong.

use serde_json::json;

use crate::support::prelude::*;

#[test]
fn new_update_and_all_clear_reach_every_channel_in_order() {
    let [alert] = samples();
    let alert = alert
        .described("Engineers are on their way.")
        .linking_to("https://metro.example/alerts/1");
    let revised = alert.revised();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let mut service = Service::start(&channels.following(&feed, Config::fresh()));

    channels.wait_for(New, &alert);
    service.wait_for_output(&alert.header);

    feed.publish(&[&revised]);
    channels.wait_for(Update, &revised);
    channels.slack.wait_for_edit(&revised);
    service.wait_for_output(&revised.header);

    feed.publish(&[]);
    channels.wait_for(Cleared, &revised);
    service.wait_for_output("no longer reports");
    feed.wait_for_polls(2);
    channels.slack.wait_for_requests(5);
    service.stop(SIGTERM);

    channels.assert_story(&alert, &[New, Update, Cleared]);
    for inbox in channels.chats() {
        let first = inbox.messages()[0].payload.to_string();
        assert_says(&first, &["Red", "https://metro.example/alerts/1"]);
    }

    // In Slack it is one thread, whose first message is edited after each reply.
    let calls: Vec<String> = channels
        .slack
        .requests()
        .iter()
        .map(|call| call.path.replace("/api/chat.", ""))
        .collect();
    let expected = [
        "postMessage",
        "postMessage",
        "update",
        "postMessage",
        "update",
    ];
    assert_eq!(calls, expected);
    let posts = channels.slack_channel.messages();
    let threads: Vec<_> = posts
        .iter()
        .map(|post| post.payload["thread_ts"].as_str())
        .collect();
    let root = posts[0].id.as_deref();
    assert_eq!(threads, [None, root, root]);
    for edit in channels.slack.edits() {
        assert_eq!(edit.id.as_deref(), root);
    }
    for post in &posts {
        assert_says(post.payload["text"].as_str().unwrap(), &[&alert.header]);
    }

    // To a webhook it is three events about one incident.
    let events = channels.signed.inbox.messages();
    let incident = &events[0].payload["data"]["incident"];
    assert!(!incident.is_null());
    for event in &events {
        let data = &event.payload["data"];
        assert_eq!(data["operator"], "metro");
        assert_eq!(data["routes"], json!(["Red"]));
        assert_eq!(&data["incident"], incident);
    }

    let console = service.output();
    let places =
        [&alert.header, "Update", "no longer reports"].map(|text| console.find(text).unwrap());
    assert!(places.is_sorted(), "{console}");
}

#[test]
fn a_subscription_gets_its_own_operator_and_routes_once() {
    let [red, blue, on_another_operator] = samples();
    let on_another_operator = on_another_operator.on("Red");
    let everywhere = Alert::new("strike", "Staff walk out across the network until noon");
    let metro = Feed::start(&[&red, &blue, &everywhere]);
    let ferry = Feed::start(&[&on_another_operator]);
    let slack = Slack::start();
    let red_riders = slack.channel("C0RED");
    let office = slack.channel("C0OFFICE");
    let config = Config::fresh()
        .operator("metro", &metro)
        .operator("ferry", &ferry)
        .slack(&slack)
        .slack_channel("red-riders", "C0RED")
        .slack_channel("office", "C0OFFICE")
        .subscribe_with("red-riders", "metro", r#"routes = ["Red"]"#)
        .subscribe_with("office", "metro", r#"routes = ["Red", "Blue"]"#)
        .subscribe_with("office", "metro", r#"routes = ["Blue"]"#)
        .subscribe("office", "ferry");
    let _service = Service::start(&config);

    let all = [&red, &blue, &everywhere, &on_another_operator];
    for alert in all {
        office.wait_for(New, alert);
    }
    red_riders.wait_for(New, &red);
    red_riders.wait_for(New, &everywhere);

    metro.publish(&[&red, &everywhere]);
    office.wait_for(Cleared, &blue);
    metro.wait_for_polls(2);

    assert_eq!(
        all.map(|alert| office.story(alert)),
        [vec![New], vec![New, Cleared], vec![New], vec![New]]
    );
    assert_eq!(
        all.map(|alert| red_riders.story(alert)),
        [vec![New], vec![], vec![New], vec![]]
    );
}

#[test]
fn a_burst_is_one_briefing_for_people_and_its_updates_keep_to_the_rate_limits() {
    let alerts: [Alert; 7] = samples();
    let revised = alerts.each_ref().map(Alert::revised);
    let feed = Feed::start(&alerts.each_ref());
    let channels = Channels::start();
    let _service = Service::start(&channels.following(&feed, Config::fresh()));

    for alert in &alerts {
        channels.wait_for(New, alert);
    }
    assert_eq!(
        channels.inboxes().map(|inbox| inbox.messages().len()),
        [1, 1, 1, alerts.len(), 1, 1]
    );

    // Seven at once are more than the Slack stand-ins take in one burst.
    feed.publish(&revised.each_ref());
    for alert in &revised {
        channels.wait_for(Update, alert);
        channels.assert_story(alert, &[New, Update]);
    }
}
