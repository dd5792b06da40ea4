//! A new timetable renames, renumbers or drops a station that people have subscribed to by name.

use std::fs;

use serde_json::json;

use crate::support::feed::gtfs_zip;
use crate::support::postgres::sql;
use crate::support::prelude::*;
use crate::support::scratch;

/// One line, whose first station has this id and name.
fn timetable(id: &str, name: &str) -> Vec<u8> {
    let station = format!("{id},{name},51.5,-0.1");
    let first_call = format!("t,{id},1");
    gtfs_zip(&[
        (
            "routes.txt",
            &["route_id,route_long_name,route_type", "r7,Red Line,1"],
        ),
        (
            "stops.txt",
            &[
                "stop_id,stop_name,stop_lat,stop_lon",
                &station,
                "qy,Quay,51.6,-0.1",
            ],
        ),
        ("trips.txt", &["route_id,trip_id,direction_id", "r7,t,0"]),
        (
            "stop_times.txt",
            &["trip_id,stop_id,stop_sequence", &first_call, "t,qy,2"],
        ),
    ])
}

/// A service in which the API has subscribed a webhook to "Park Street".
struct Subscribed {
    feed: Feed,
    webhook: Webhook,
    config: Config,
    service: Service,
    path: String,
}

impl Subscribed {
    fn start() -> Self {
        let feed = Feed::start(&[]);
        let webhook = Webhook::slack();
        let path = scratch::file("gtfs.zip", timetable("pk", "Park Street"));
        let config = Config::fresh()
            .with_admin_token()
            .operator_at("metro", &feed.alerts_url(), &format!("gtfs = {path:?}"))
            .webhook("office", &webhook);
        let mut service = Service::start(&config);
        service.wait_for_timetable();
        let keys = json!({"destination": "office", "operator": "metro", "stops": ["park st"]});
        service.admin("POST /subscriptions", keys, 201);
        eventually("its names are resolved", || {
            !sql(
                &config,
                "SELECT id FROM subscriptions WHERE resolved IS NOT NULL",
            )
            .is_empty()
        });
        Self {
            feed,
            webhook,
            config,
            service,
            path,
        }
    }

    /// A timetable in a file is read again at each start.
    fn restart_with(&mut self, id: &str, name: &str) {
        self.service.stop(SIGTERM);
        fs::write(&self.path, timetable(id, name)).unwrap();
        self.service.start_again();
        self.service.wait_for_timetable();
    }

    /// Gives all that the webhook has received by then.
    fn is_told_of_an_alert(&self, alert: Alert) -> Vec<String> {
        self.feed.publish(&[&alert]);
        self.webhook.inbox.wait_for(New, &alert);
        let messages = self.webhook.inbox.messages();
        messages.into_iter().map(|message| message.text).collect()
    }
}

fn closure_at(stop: &str) -> Alert {
    Alert::new("1", "The platform is flooded").on("r7").at(stop)
}

#[test]
fn a_renamed_station_is_followed_by_its_id_and_a_renumbered_one_by_its_name() {
    let mut subscribed = Subscribed::start();
    subscribed.restart_with("pk", "Arena");
    subscribed.restart_with("s42", "Arena");
    let received = subscribed.is_told_of_an_alert(closure_at("s42"));
    assert_eq!(received.len(), 1, "{received:?}");
    assert_says(&received[0], &["Arena"]);
}

/// As every subscription is after the upgrade from 0.1.0.
#[test]
fn names_that_no_plan_has_resolved_are_resolved_before_their_timetable_is_replaced() {
    let mut subscribed = Subscribed::start();
    sql(
        &subscribed.config,
        "UPDATE destinations SET suspended = 'held'; UPDATE subscriptions SET resolved = NULL",
    );
    subscribed.restart_with("pk", "Arena");
    subscribed.service.command(&["resume", "office"]).success();
    assert_eq!(subscribed.is_told_of_an_alert(closure_at("pk")).len(), 1);
}

#[test]
fn a_station_that_is_gone_is_told_once() {
    let mut subscribed = Subscribed::start();
    subscribed.restart_with("s42", "Arena");
    let notice = ["no longer has the stop", "Park Street"];
    eventually("the notice arrives", || {
        subscribed.webhook.inbox.has(&notice)
    });
    subscribed.restart_with("s42", "Arena");

    let everywhere = Alert::new("1", "A strike stops all trains");
    assert_eq!(subscribed.is_told_of_an_alert(everywhere).len(), 2);
    let deliveries = subscribed.service.admin_get("/deliveries");
    let first = deliveries["items"].as_array().unwrap().last().unwrap();
    assert_eq!(first["kind"], "names-missing");
    assert_eq!(first["operator"], "metro");
    assert_eq!(first["incidents"], json!([]));
}
