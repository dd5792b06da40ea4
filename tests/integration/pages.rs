//! A SIRI feed that answers in parts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::endpoint::Endpoint;
use crate::support::http::Request;
use crate::support::prelude::*;
use crate::support::scratch;

/// Sends one situation at a time. As Entur's does, it gives a requestor the next part with each
/// request, and after the last only changes.
#[derive(Default)]
struct Server {
    alerts: Vec<Alert>,
    sent: HashMap<String, usize>,
    fails_after_the_first: bool,
}

impl Server {
    fn start(alerts: &[Alert]) -> (Endpoint, Arc<Mutex<Self>>) {
        let server = Arc::new(Mutex::new(Self {
            alerts: alerts.to_vec(),
            ..Self::default()
        }));
        let shared = server.clone();
        let answer = move |request: &Request| Ok(shared.lock().unwrap().answer(request));
        (Endpoint::start("the feed", answer), server)
    }

    fn answer(&mut self, request: &Request) -> Reply {
        let index = match request.query.strip_prefix("area=all&requestorId=") {
            Some(id) => *self
                .sent
                .entry(id.into())
                .and_modify(|it| *it += 1)
                .or_default(),
            None if request.query == "area=all" => 0,
            None => return Reply::status(400),
        };
        if index > 0 && self.fails_after_the_first {
            return Reply::status(503);
        }
        let situation = |it: &Alert| json!({"SituationNumber": it.subject, "Summary": it.header});
        let situations = json!({"PtSituationElement": self.alerts.get(index).map(situation)});
        Reply::status(200).json(&json!({"Siri": {"ServiceDelivery": {
            "MoreData": index + 1 < self.alerts.len(),
            "SituationExchangeDelivery": [{"Situations": situations}],
        }}}))
    }
}

#[test]
fn every_page_is_told_and_only_a_whole_answer_ends_what_it_lacks() {
    let [first, second, third] = samples();
    let (feed, server) = Server::start(&[first.clone(), second.clone()]);
    let webhook = Webhook::signed();
    let config = Config::fresh().operator_at("metro", &feed.url("/sx?area=all"), "");
    let service = Service::start(&config.subscribed_webhook("signage", &webhook));
    webhook.inbox.wait_for(New, &second);

    // The first answer is the same as before.
    server.lock().unwrap().alerts.push(third.clone());
    webhook.inbox.wait_for(New, &third);

    server.lock().unwrap().fails_after_the_first = true;
    server.lock().unwrap().alerts.remove(1);
    let five_polls = 5 * 3;
    feed.wait_for_requests(feed.request_count() + five_polls);
    assert_eq!(webhook.inbox.story(&second), [New]);
    let state = || service.public_get("/operators/metro")["state"].clone();
    eventually("the feed shows as failing", || state() == "failing");

    server.lock().unwrap().fails_after_the_first = false;
    webhook.inbox.wait_for(Cleared, &second);
    eventually("the feed shows as healthy", || state() == "healthy");
    assert_eq!(webhook.inbox.story(&first), [New]);
    assert_eq!(webhook.inbox.story(&third), [New]);
}

#[test]
fn the_commands_read_every_page_and_say_when_one_is_missing() {
    let alerts: [Alert; 3] = samples();
    let (feed, server) = Server::start(&alerts);
    let config = Config::from_text("")
        .operator_at("metro", &feed.url("/sx?area=all"), "")
        .destination("screen", "console", "")
        .subscribe("screen", "metro");
    let run = |args: &[&str]| config.command(args).success();
    let folder = scratch::folder();
    let folder = folder.to_str().unwrap();
    let last = alerts[2].header.as_str();
    assert_says(&run(&["check", "metro"]), &["3 alerts (siri-sx)"]);
    assert_says(&run(&["preview"]), &["metro: 3 alerts\n"]);
    assert_says(
        &run(&["record", folder, "--operator", "metro", "--polls", "1"]),
        &["3 alerts"],
    );
    assert_says(&run(&["replay", folder, "--operator", "metro"]), &[last]);

    server.lock().unwrap().fails_after_the_first = true;
    assert_says(
        &run(&["check", "metro"]),
        &["1 alert", "only a part of the feed", "HTTP 503"],
    );
    assert_says(
        &run(&["preview"]),
        &["1 alert, and more that were not fetched"],
    );
}
