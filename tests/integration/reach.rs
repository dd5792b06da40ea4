//! Reach in the running service: stored with the schedule's help, and shown by `why` and `check`.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use crate::support::endpoint::Endpoint;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::scratch;

/// One line from Ash to Elm. The trip `short` runs only from Cedar.
fn timetable() -> Vec<u8> {
    let routes = ["route_id,route_long_name,route_type", "red,Red Line,1"];
    let stops = ["stop_id,stop_name", "a,Ash", "b,Birch", "c,Cedar", "e,Elm"];
    let trips = ["route_id,trip_id", "red,long", "red,short"];
    let stop_times = [
        "trip_id,stop_id,stop_sequence",
        "long,a,1",
        "long,b,2",
        "long,c,3",
        "long,e,4",
        "short,c,1",
        "short,e,2",
    ];
    gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
    ])
}

/// The first rides from Ash to Birch, and the second from Cedar to Elm.
fn two_riders(feed: &Feed, gtfs: &str) -> (Config, Webhook, Webhook) {
    let west = Webhook::slack();
    let east = Webhook::slack();
    let config = Config::fresh()
        .operator_at("metro", &feed.alerts_url(), &format!("gtfs = {gtfs:?}"))
        .webhook("west", &west)
        .subscribe_with("west", "metro", "from = 'Ash'\nto = 'Birch'")
        .webhook("east", &east)
        .subscribe_with("east", "metro", "from = 'Cedar'\nto = 'Elm'");
    (config, west, east)
}

/// Messages keep their order, so once this has come, anything owed earlier has too.
fn delay_for_everyone() -> Alert {
    Alert::new("all", "Signal fault is holding trains").on("red")
}

#[test]
fn a_trip_that_was_polled_before_the_timetable_came_is_told_only_to_its_riders() {
    let trip = Alert::new("1", "This train is cancelled").with_no_service();
    let trip = trip.on("red").on_trip("short");
    let feed = Feed::start(&[&trip]);
    let (release, gate) = mpsc::channel::<()>();
    let gate = Mutex::new(gate);
    let host = Endpoint::start("GTFS", move |_| {
        let _ = gate.lock().unwrap().recv_timeout(Duration::from_secs(60));
        Ok(Reply::status(200).body("application/zip", timetable()))
    });
    let (config, west, east) = two_riders(&feed, &host.url("/gtfs.zip"));
    let mut service = Service::start(&config);
    feed.wait_for_polls(2);
    drop(release);
    east.inbox.wait_for(New, &trip);

    service.kill();
    service.start_again();
    feed.publish(&[&trip, &delay_for_everyone()]);
    west.inbox.wait_for(New, &delay_for_everyone());
    assert_eq!(west.inbox.story(&trip), []);
    let why = service.command(&["why", "1", "west"]).success();
    assert_says(&why, &["trip short of Red Line"]);
}

#[test]
fn why_and_check_quote_the_words_that_place_a_suspension() {
    let header = "No trains between Cedar and Elm";
    let works = Alert::new("1", header).with_no_service().on("red");
    let feed = Feed::start(&[]);
    let (config, west, east) = two_riders(&feed, &scratch::file("gtfs.zip", timetable()));
    let mut service = Service::start(&config);
    service.wait_for_timetable();
    feed.publish(&[&works]);
    let text = east.inbox.wait_for(New, &works).text;
    assert_says(&text, &["Red Line: No service between Cedar and Elm"]);
    feed.publish(&[&works, &delay_for_everyone()]);
    west.inbox.wait_for(New, &delay_for_everyone());
    assert_eq!(west.inbox.story(&works), []);

    let evidence = [
        "It touches Red Line between Cedar and Elm.",
        &format!("touches all who pass: \"{header}\""),
    ];
    assert_says(&service.command(&["why", "1", "west"]).success(), &evidence);
    assert_says(&service.command(&["check", "metro"]).success(), &evidence);
}
