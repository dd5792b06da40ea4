//! The page of one ride or one line, and the same as JSON.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{RIDE, between, body_with, headers, ride_when, start, suspension, timetable};
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};
use crate::support::{scratch, trips};

#[test]
fn a_ride_is_judged_by_what_touches_it_and_is_unknown_while_its_feed_is_down() {
    let elsewhere = suspension("No trains between Dock and Elm");
    let cut = suspension("No trains between Birch and Cedar");
    let feed = Feed::start(&[&elsewhere]);
    let service = start(Config::fresh(), &feed, "");

    ride_when(&service, "operator=metro&route=red", "disrupted");
    let ride = ride_when(&service, RIDE, "clear");
    assert_eq!(ride["from"], json!({"id": "a", "name": "Ash"}));
    assert_eq!(ride["to"], json!({"id": "c", "name": "Cedar"}));
    assert_eq!(ride["incidents"], json!([]));
    assert_eq!(ride["departures"].as_array().unwrap().len(), 5);
    assert_eq!(ride["departures"][0]["state"], "scheduled");

    feed.publish(&[&elsewhere, &cut]);
    let ride = ride_when(&service, RIDE, "disrupted");
    assert_eq!(headers(&ride["incidents"]), [cut.header.as_str()]);
    let page = body_with(&service, &format!("/ride?{RIDE}"), &cut.header);
    let drawing = between(&page, "<ol>", "</ol>")[0];
    let marked = between(drawing, "<li", "</li>")
        .into_iter()
        .map(|it| it.contains("mark"));
    assert_eq!(Vec::from_iter(marked), [false, true, true], "{drawing}");
    assert_lacks(&page, &[&elsewhere.header]);

    feed.publish(&[&elsewhere]);
    let ride = ride_when(&service, RIDE, "clear");
    assert_eq!(headers(&ride["past_incidents"]), [cut.header.as_str()]);
    let page = body_with(
        &service,
        &format!("/ride?{RIDE}"),
        "No disruption is reported",
    );
    assert_says(
        page.split_once("In the last two weeks").unwrap().1,
        &[&cut.header],
    );

    feed.fail(Reply::status(503));
    // The feed's health is read just before the verdict, so the cause may come a moment later.
    eventually("the warning names the cause", || {
        let ride = ride_when(&service, RIDE, "unknown");
        ride["warnings"].to_string().contains("failing")
    });
    for path in ["/", "/lobby"] {
        assert_lacks(&body_with(&service, path, "Unknown"), &["Clear"]);
    }
}

/// From Ash to Cedar, with a day's only two trains. Both leave in two hours.
fn start_with_two_routes(feed: &Feed) -> Service {
    let hour = Timestamp::now().in_tz("UTC").unwrap().hour();
    let call = |trip, stop, minute| format!("{trip},{stop},{minute},{}:{minute}:00", hour + 2);
    let calls = [
        ("slow", "a", 10),
        ("slow", "b", 20),
        ("slow", "c", 30),
        ("fast", "a", 15),
        ("fast", "c", 25),
    ];
    let calls = calls
        .map(|(trip, stop, minute)| call(trip, stop, minute))
        .join("\n");
    let zip = gtfs_zip(&[
        ("routes.txt", &["route_id,route_type", "red,2", "express,2"]),
        (
            "stops.txt",
            &["stop_id,stop_name", "a,Ash", "b,Birch", "c,Cedar"],
        ),
        (
            "trips.txt",
            &["route_id,trip_id", "red,slow", "express,fast"],
        ),
        (
            "stop_times.txt",
            &["trip_id,stop_id,stop_sequence,departure_time", &calls],
        ),
    ]);
    let keys = format!(
        "gtfs = {:?}\ntimezone = 'UTC'",
        scratch::file("gtfs.zip", zip)
    );
    let mut service =
        Service::start(&Config::fresh().operator_at("metro", &feed.alerts_url(), &keys));
    service.wait_for_timetable();
    service
}

#[test]
fn work_that_begins_before_the_next_train_is_the_verdict_and_leads_a_delay() {
    let at = |minutes| (Timestamp::now() + SignedDuration::from_mins(minutes)).to_string();
    let works = suspension("No trains during track work").during(&at(45), &at(600));
    let delay = Alert::new("2", "Delays of 15 minutes after a signal fault").on("red");
    let feed = Feed::start(&[&delay, &works]);
    let service = start_with_two_routes(&feed);
    let ride = ride_when(&service, RIDE, "disrupted");
    assert_eq!(headers(&ride["incidents"]), [&*works.header, &delay.header]);
    let page = service.get(&format!("/ride?{RIDE}")).body;
    assert_says(
        between(&page, r#"id="verdict""#, "</section>")[0],
        &["No service, from "],
    );
}

#[test]
fn the_line_of_stops_carries_only_the_trouble_of_the_route_that_it_draws() {
    let other = Alert::new("1", "All express trains are suspended")
        .with_no_service()
        .on("express");
    let feed = Feed::start(&[&other]);
    let service = start_with_two_routes(&feed);
    let drawing = |words| {
        let page = body_with(&service, &format!("/ride?{RIDE}"), words);
        between(&page, r#"id="stops-on-the-way""#, "</section>").concat()
    };
    assert_says(&drawing(&other.header), &["Birch"]);
    assert_lacks(&drawing(&other.header), &["No service"]);

    let own = suspension("All trains are suspended after a flood");
    feed.publish(&[&other, &own]);
    assert_says(&drawing(&own.header), &["No service along the whole line"]);
}

#[test]
fn the_past_names_the_trouble_and_not_its_all_clear() {
    let cut = suspension("No trains between Birch and Cedar");
    let feed = Feed::start(&[&cut]);
    let service = start(Config::fresh(), &feed, "");
    ride_when(&service, RIDE, "disrupted");
    feed.publish(&[&Alert::new(&cut.header, "Regular service has resumed").on("red")]);
    ride_when(&service, RIDE, "clear");
    let page = service.get(&format!("/ride?{RIDE}")).body;
    assert_says(
        page.split_once("In the last two weeks").unwrap().1,
        &[&cut.header],
    );
}

#[test]
fn a_bad_query_gets_a_400_that_names_the_cause_on_every_route() {
    let feed = Feed::start(&[]);
    let service = start(Config::fresh(), &feed, "");
    ride_when(&service, RIDE, "clear");
    let too_long = format!("operator=metro&route={}", "x".repeat(101));
    for (query, words) in [
        ("operator=metro&from=Ash&to=Ceder", "Cedar"),
        ("operator=metro&from=Ash", "the stop to go to"),
        ("operator=metor&route=red", "metro"),
        ("route=red", "an operator"),
        ("operator=metro&route=Green", "Red Line"),
        ("operator=metro&from=Ash&to=Fort", "Fort"),
        ("operator=metro&from=Ash&to=ash", "the same"),
        ("operator=metro&from=Ash&from=Elm&to=Dock", "twice"),
        ("operator=metro&from=%00&to=Dock", "control character"),
        (
            "operator=metro&from=%22%3E%3Cimg+src%3Dx%3E&to=Dock",
            "no stop",
        ),
        (&too_long, "longer"),
    ] {
        for route in ["/ride", "/api/v1/ride", "/ride.atom", "/ride.ics"] {
            let answer = service.get(&format!("{route}?{query}"));
            assert_eq!(answer.status, 400, "{route}?{query}");
            assert_says(&answer.body, &[words]);
            assert!(route != "/ride" || !answer.body.contains("<img src=x"));
        }
    }
    let near = service.get("/ride?operator=metro&from=Ash&to=Ceder").body;
    assert_says(&near, &["/ride?operator=metro&amp;from=Ash&amp;to=Cedar"]);
    assert_eq!(service.get("/ride").status, 200);
    assert_eq!(
        service.get("/board/stops?operator=metro&from=ced").body,
        r#"["Cedar"]"#
    );
}

#[test]
fn an_address_names_its_operator_in_any_letter_case_or_by_its_former_id() {
    let feed = Feed::start(&[]);
    let keys = format!("gtfs = {:?}\nrenamed_from = 'metro'", timetable());
    let mut service =
        Service::start(&Config::fresh().operator_at("Subway", &feed.alerts_url(), &keys));
    service.wait_for_timetable();
    for id in ["Subway", "subway", "metro", "METRO"] {
        let query = format!("operator={id}&from=Ash&to=Cedar");
        assert_eq!(ride_when(&service, &query, "clear")["operator"], "Subway");
        for route in ["/ride", "/ride.atom", "/ride.ics"] {
            service.wait_for_status(&format!("{route}?{query}"), 200);
        }
        let stops = service.get(&format!("/board/stops?operator={id}&from=ced"));
        assert_eq!(stops.body, r#"["Cedar"]"#);
    }
}

#[test]
fn the_page_stays_under_50_kb_whatever_the_feed_holds() {
    let long = "Trains \"wait\" & <so do> you, 待っています. ".repeat(60);
    let alert = |number: i64| {
        let alert = Alert::new(&number.to_string(), &format!("Works {number}: {}", &long));
        let alert = alert.on("red").described(&format!("Site {number}. {long}"));
        if number % 2 == 0 {
            alert
        } else {
            alert.starting_in_days(1 + number % 12)
        }
    };
    let alerts = Vec::from_iter((0..60).map(alert));
    let feed = Feed::start(&Vec::from_iter(&alerts));
    let service = start(Config::fresh(), &feed, "");
    let page = body_with(&service, &format!("/ride?{RIDE}"), "more, as JSON");
    let assets =
        ["style.css", "live.js", "icon.svg"].map(|name| service.get(&format!("/board/{name}")));
    let bytes = page.len() + assets.iter().map(|it| it.body.len()).sum::<usize>();
    assert!(bytes < 50_000, "{bytes}");
}

#[test]
fn a_suppressed_incident_is_on_none_of_them() {
    let cut = suspension("No trains between Birch and Cedar").starting_in_days(1);
    let feed = Feed::start(&[&cut]);
    let service = start(Config::fresh().with_admin_token(), &feed, "");
    let routes =
        ["/ride", "/api/v1/ride", "/ride.atom", "/ride.ics"].map(|it| format!("{it}?{RIDE}"));
    routes
        .iter()
        .for_each(|path| drop(body_with(&service, path, &cut.header)));

    service.admin(
        &format!("PUT /suppressions/{}", service.incident_id(&cut)),
        "",
        204,
    );
    for path in routes {
        assert_lacks(&service.get(&path).body, &[&cut.header]);
    }
}

#[test]
fn no_number_of_requests_fetches_a_trip_feed_more_often_than_its_interval() {
    let feed = Feed::start(&[]);
    let trip_feed = Feed::start(&[]);
    let now = Timestamp::now().to_string();
    let url = trip_feed.serve(
        "/trips",
        Reply::status(200).text(&trips::trip_feed(&now, &[])),
    );
    let service = start(
        Config::fresh(),
        &feed,
        &format!("trip_updates = {url:?}\ninterval = '1s'\ntrip_interval = '1h'"),
    );
    body_with(&service, "/", "Clear");
    assert_eq!(trip_feed.request_count(), 0);

    for stop in ["Birch", "Cedar", "Dock", "Elm"].repeat(50) {
        assert_eq!(
            service
                .get(&format!("/ride?operator=metro&from=Ash&to={stop}"))
                .status,
            200
        );
    }
    trip_feed.wait_for_requests(1);
    feed.wait_for_polls(3);
    assert_eq!(trip_feed.request_count(), 1);
}

#[test]
fn an_answer_in_chat_links_to_the_page_that_it_is_about() {
    let (feed, slack) = (Feed::start(&[]), Slack::start());
    let config = Config::fresh()
        .adding_to(
            "[server]",
            "public_url = 'https://linewatch.example/transit'",
        )
        .slack_app(&slack, &Slack::single_workspace_keys());
    let service = start(config, &feed, "");
    let events = Transport::Http(service.url("/slack/events"));
    let ana = Person::new(&slack, events, HOME_TEAM, "UANA");
    ana.say("Ash to Cedar weekdays 8-9am");

    let reply = ana.send(&ana.command("status")).payload.to_string();
    let path = between(&reply, "https://linewatch.example/transit", "\"")[0];
    body_with(&service, path, "Ash to Cedar");
}
