//! The pages and feeds about a ride, as a server sends them. `.ci/checks/browser` has a browser and
//! independent parsers read them.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::api::values_of;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};
use crate::support::{scratch, trips};

const RIDE: &str = "operator=metro&from=Ash&to=Cedar";

fn timetable() -> String {
    let routes = [
        "route_id,route_short_name,route_long_name,route_type,route_color",
        "red,,Red Line,1,CC2222",
        "7,7,Crosstown,3,",
    ];
    let stops = [
        "stop_id,stop_name",
        "a,Ash",
        "b,Birch",
        "c,Cedar",
        "d,Dock",
        "e,Elm",
        "f,Fort",
    ];
    let trips = ["route_id,trip_id", "red,train", "7,bus"];
    let stop_times = [
        "trip_id,stop_id,stop_sequence,arrival_time,departure_time",
        "train,a,1,08:00:00,08:00:00",
        "train,b,2,08:05:00,08:05:00",
        "train,c,3,08:10:00,08:10:00",
        "train,d,4,08:15:00,08:15:00",
        "train,e,5,08:20:00,08:20:00",
        "bus,f,1,08:00:00,08:00:00",
        "bus,e,2,08:25:00,08:25:00",
    ];
    let frequencies = [
        "trip_id,start_time,end_time,headway_secs",
        "train,00:00:00,24:00:00,600",
    ];
    let zip = gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
        ("frequencies.txt", &frequencies),
    ]);
    scratch::file("gtfs.zip", zip)
}

fn start(config: Config, feed: &Feed, keys: &str) -> Service {
    let keys = format!("gtfs = {:?}\ntimezone = 'Europe/Oslo'\n{keys}", timetable());
    let mut service = Service::start(&config.operator_at("metro", &feed.alerts_url(), &keys));
    service.wait_for_timetable();
    service
}

#[track_caller]
fn body_with(service: &Service, path: &str, words: &str) -> String {
    eventually_some(&format!("{path} says {words:?}"), || {
        Some(service.get(path).body).filter(|body| body.contains(words))
    })
}

#[track_caller]
fn ride_when(service: &Service, query: &str, verdict: &str) -> Value {
    let words = format!(r#""verdict":"{verdict}""#);
    serde_json::from_str(&body_with(
        service,
        &format!("/api/v1/ride?{query}"),
        &words,
    ))
    .unwrap()
}

fn headers(list: &Value) -> Vec<String> {
    values_of(&json!({"items": list}), "header")
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    let rests = text.split(open).skip(1);
    rests
        .map(|rest| rest.split_once(close).unwrap().0)
        .collect()
}

fn suspension(header: &str) -> Alert {
    Alert::new(header, header).with_no_service().on("red")
}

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
    let ride = ride_when(&service, RIDE, "unknown");
    assert_says(&ride["warnings"].to_string(), &["failing"]);
    for path in ["/", "/lobby"] {
        assert_lacks(&body_with(&service, path, "Unknown"), &["Clear"]);
    }
}

#[test]
fn the_board_opens_on_its_lines_worst_first_and_a_stop_leads_to_its_own() {
    let delay = Alert::new("1", "Buses are running about 15 minutes late").on("7");
    let feed = Feed::start(&[&delay]);
    let service = start(Config::fresh(), &feed, "");
    ride_when(&service, "operator=metro&route=7", "minor");
    let tiles = |path: &str, words| {
        let page = body_with(&service, path, words);
        let grid = between(&page, r#"<ul class="lines">"#, "</ul>").concat();
        Vec::from_iter(between(&grid, "</i>", "<").into_iter().map(String::from))
    };
    assert_eq!(tiles("/", &delay.header), ["Minor disruption", "Clear"]);
    assert_says(&service.get("/").body, &[r##"fill="#cc2222""##]);
    assert_eq!(tiles("/?q=fort", &delay.header), ["Minor disruption"]);
    assert_eq!(tiles("/?q=birch", "Lines at Birch"), ["Clear"]);
    assert_lacks(
        &service.get("/?q=birch").body,
        &[&delay.header, "Nothing here matches"],
    );
    assert_eq!(tiles("/lobby?route=Red+Line", "Red Line"), ["Clear"]);
    assert_eq!(tiles("/?q=Cedra", "Lines at Cedar"), ["Clear"]);
    let misspelt = service.get("/lobby?route=7&route=Rde").body;
    assert_says(&misspelt, &["Nothing is known as &quot;rde&quot;"]);
}

#[test]
fn an_entry_of_the_feed_and_of_the_calendar_is_updated_and_never_repeated() {
    let works = Alert::new("1", "Track work, at night; <b>&amp; more")
        .on("red")
        .starting_in_days(3);
    let delay = Alert::new("2", "Delays of 15 minutes after a signal fault").on("red");
    let feed = Feed::start(&[&works, &delay]);
    let service = start(Config::fresh(), &feed, "");
    let (atom, ics) = (format!("/ride.atom?{RIDE}"), format!("/ride.ics?{RIDE}"));
    let ids = |feed: &str| {
        roxmltree::Document::parse(feed).unwrap();
        let mut ids = Vec::from_iter(
            between(feed, "<entry><id>", "<")
                .into_iter()
                .map(String::from),
        );
        ids.sort();
        ids
    };
    let field =
        |calendar: &str, name: &str| between(calendar, &format!("\r\n{name}:"), "\r\n").concat();

    ride_when(&service, RIDE, "minor");
    let first_feed = body_with(&service, &atom, "signal fault");
    let first_calendar = body_with(&service, &ics, "Track work");
    assert_eq!(ids(&first_feed).len(), 2);
    assert_eq!(first_calendar.matches("BEGIN:VEVENT").count(), 1);
    assert_says(&first_calendar, &["SUMMARY:Track work\\, at night\\;"]);
    feed.wait_for_polls(3);
    assert_eq!(
        [service.get(&atom).body, service.get(&ics).body],
        [&*first_feed, &*first_calendar]
    );

    let moved = Alert::new("1", &works.adding("Buses replace trains.").header);
    feed.publish(&[&moved.on("red").starting_in_days(4)]);
    let second_feed = body_with(&service, &atom, "Ended: Delays");
    let second_calendar = body_with(&service, &ics, "Buses");
    assert_eq!(ids(&second_feed), ids(&first_feed));
    assert_eq!(
        field(&second_calendar, "UID"),
        field(&first_calendar, "UID")
    );
    assert!(field(&second_calendar, "SEQUENCE") > field(&first_calendar, "SEQUENCE"));
    assert!(field(&second_calendar, "DTSTART") > field(&first_calendar, "DTSTART"));

    feed.publish(&[]);
    let last_calendar = body_with(&service, &ics, "STATUS:CANCELLED");
    assert_eq!(field(&last_calendar, "UID"), field(&first_calendar, "UID"));
    assert!(field(&last_calendar, "SEQUENCE") > field(&second_calendar, "SEQUENCE"));
    // Work that was called off did not happen.
    let past = &ride_when(&service, RIDE, "clear")["past_incidents"];
    assert_eq!(headers(past), [delay.header.as_str()]);
}

#[test]
fn nightly_work_is_past_present_and_planned_and_each_night_keeps_its_event() {
    let now = Timestamp::now();
    let at = |hours| (now + SignedDuration::from_hours(hours)).to_string();
    let on_days = |days: &[i64]| {
        let add = |alert: Alert, day: &i64| alert.during(&at(24 * day - 2), &at(24 * day + 2));
        days.iter()
            .fold(suspension("No trains during track work"), add)
    };
    let feed = Feed::start(&[&on_days(&[-30, -5, -3, 0, 7])]);
    let service = start(Config::fresh(), &feed, "");
    let ride = ride_when(&service, RIDE, "disrupted");
    assert_eq!(ride["incidents"].as_array().unwrap().len(), 1);
    let page = service.get(&format!("/ride?{RIDE}")).body;
    let part = |id: &str| between(&page, &format!(r#"id="{id}">"#), "</section>").concat();
    assert_eq!(
        ["now", "planned", "past"].map(|id| part(id).matches("<li").count()),
        [1, 1, 2]
    );
    assert_eq!(part("past").matches("4 hours").count(), 2, "{page}");

    let events = || {
        let calendar = service.get(&format!("/ride.ics?{RIDE}")).body;
        let [ids, starts] = ["UID:", "DTSTART:"].map(|name| between(&calendar, name, "\r\n"));
        Vec::from_iter(
            ids.iter()
                .zip(starts)
                .map(|(id, start)| format!("{id} {start}")),
        )
    };
    let before = events();
    assert_eq!(before.len(), 4);
    feed.publish(&[&on_days(&[0, 7, 9])]);
    eventually("the nights that are over have gone", || events().len() == 3);
    assert_eq!(events()[..2], before[2..]);

    let (incident, _) = before[3].split_once('-').unwrap();
    let (_, start) = before[3].split_once(' ').unwrap();
    feed.publish(&[&on_days(&[7])]);
    eventually("the only night goes by its incident", || {
        events() == [format!("{incident}@linewatch {start}")]
    });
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
fn a_calendar_and_a_feed_are_refused_and_not_empty_until_something_is_known() {
    let feed = Feed::start(&[]);
    feed.fail(Reply::status(500));
    let service = start(Config::fresh(), &feed, "");
    let files = ["atom", "ics"].map(|it| format!("/ride.{it}?{RIDE}"));
    assert_lacks(
        &body_with(&service, &format!("/ride?{RIDE}"), "Unknown"),
        &["Nothing is announced"],
    );
    assert_eq!(files.each_ref().map(|it| service.get(it).status), [503; 2]);
    feed.recover();
    files.iter().for_each(|it| service.wait_for_status(it, 200));
}

#[test]
fn a_line_whose_trips_are_cancelled_with_no_alert_is_not_clear() {
    let (feed, trip_feed) = (Feed::start(&[]), Feed::start(&[]));
    let now = Timestamp::now();
    let next_bus = (now + SignedDuration::from_mins(20)).in_tz("UTC").unwrap();
    let leaves = next_bus.strftime("%H:%M:00");
    let arrives = format!("{}:{}", next_bus.hour() + 1, next_bus.strftime("%M:00"));
    let zip = gtfs_zip(&[
        ("routes.txt", &["route_id,route_type", "7,3", "8,3"]),
        ("stops.txt", &["stop_id,stop_name", "a,Ash", "b,Birch"]),
        ("trips.txt", &["route_id,trip_id", "7,gone", "8,runs"]),
        (
            "stop_times.txt",
            &[
                "trip_id,stop_id,stop_sequence,departure_time",
                &format!("gone,a,1,{leaves}\ngone,b,2,{arrives}"),
                &format!("runs,a,1,{leaves}\nruns,b,2,{arrives}"),
            ],
        ),
    ]);
    let mut cancelled = trips::cancelled("gone");
    cancelled["trip"]["start_date"] = json!(next_bus.strftime("%Y%m%d").to_string());
    let body = trips::trip_feed(&now.to_string(), &[cancelled]);
    let url = trip_feed.serve("/trips", Reply::status(200).text(&body));
    let gtfs = scratch::file("gtfs.zip", zip);
    let keys = format!("gtfs = {gtfs:?}\ntimezone = 'UTC'\ntrip_updates = {url:?}");
    let mut service =
        Service::start(&Config::fresh().operator_at("metro", &feed.alerts_url(), &keys));
    service.wait_for_timetable();

    ride_when(&service, "operator=metro&route=8", "clear");
    let lobby = body_with(&service, "/lobby", "Cancelled: 1 of 1 trip");
    assert_eq!(between(&lobby, "</i>", "<"), ["Disrupted", "Clear"]);
    ride_when(&service, "operator=metro&route=7", "disrupted");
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
