//! Downloading timetables from a strict server, once for all who share them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::support::endpoint::{Endpoint, Refusal};
use crate::support::feed::{HTML_PAGE, gtfs_zip, gzip};
use crate::support::prelude::*;

const MAKE_DUE: &str = "UPDATE timetable_sources SET due_at = now(), not_before = now()";

/// Serves one file at `/gtfs.zip`, only with gzip, and answers 304 to its `ETag`.
struct Publisher {
    endpoint: Endpoint,
    file: Arc<Mutex<Published>>,
}

#[derive(Default)]
struct Published {
    bytes: Vec<u8>,
    version: usize,
    downloads: usize,
}

impl Publisher {
    fn start(bytes: Vec<u8>) -> Self {
        let file = Arc::new(Mutex::new(Published {
            bytes,
            ..Published::default()
        }));
        let shared = file.clone();
        let endpoint = Endpoint::start("the publisher", move |request| {
            let mut file = shared.lock().unwrap();
            if request.header("accept-encoding") != Some("gzip") {
                return Err(Refusal::new(Reply::status(406), "it offers no gzip"));
            }
            if request.header("x-key").is_some() {
                return Err(Refusal::new(
                    Reply::status(400),
                    "it has another server's key",
                ));
            }
            let etag = format!("\"{}\"", file.version);
            if request.header("if-none-match") == Some(&etag) {
                return Ok(Reply::status(304));
            }
            file.downloads += 1;
            let reply = Reply::status(200).header("etag", &etag);
            Ok(reply
                .header("content-encoding", "gzip")
                .body("application/zip", gzip(&file.bytes)))
        });
        Self { endpoint, file }
    }

    fn url(&self) -> String {
        self.endpoint.url("/gtfs.zip")
    }

    fn publish(&self, bytes: Vec<u8>) {
        let mut file = self.file.lock().unwrap();
        file.bytes = bytes;
        file.version += 1;
    }

    /// How many requests it had, and how many of them got the file.
    fn counts(&self) -> [usize; 2] {
        [
            self.endpoint.request_count(),
            self.file.lock().unwrap().downloads,
        ]
    }

    fn operator(&self, config: Config, id: &str, feed: &Feed, keys: &str) -> Config {
        let url = format!("{}?for={id}", feed.alerts_url());
        config.operator_at(id, &url, &format!("gtfs = {:?}\n{keys}", self.url()))
    }
}

/// Each route is an id and an agency.
fn with_routes(routes: &[&str]) -> Vec<u8> {
    let routes = [&["route_id,agency_id"], routes].concat();
    gtfs_zip(&[("routes.txt", &routes)])
}

#[track_caller]
fn wait_for_routes(service: &mut Service, operator: &str, count: usize) {
    let (operator, routes) = (format!("operator={operator} "), format!("routes={count} "));
    service.wait_for_log(&["loaded the timetable", &operator, &routes]);
}

fn restart_after(service: &mut Service, config: &Config, statements: &str) {
    service.stop(SIGTERM);
    sql(config, statements);
    service.start_again();
}

#[track_caller]
fn wait_for_error(service: &mut Service, config: &Config, part: &str) {
    service.wait_for_log(&["the timetable could not be loaded", part]);
    eventually(&format!("the timetable's error says {part}"), || {
        let errors = sql(
            config,
            "SELECT coalesce(timetable_error, '') FROM operators",
        );
        errors.iter().any(|error| error.contains(part))
    });
}

#[test]
fn headers_go_only_to_the_origin_of_the_alerts_in_the_service_and_in_commands() {
    let feed = Feed::start(&[]);
    let zip = Reply::status(200).body("application/zip", with_routes(&["own,A"]));
    let own = feed.serve("/own.zip", zip);
    let elsewhere = Publisher::start(with_routes(&["other,A"]));
    let keys = format!(
        "gtfs = [{own:?}, {:?}]\nheaders = {{ X-Key = {SECRET:?} }}",
        elsewhere.url()
    );
    let config = Config::fresh().operator_at("metro", &feed.alerts_url(), &keys);
    assert_says(
        &config.command(&["routes", "metro"]).success(),
        &["own", "other"],
    );
    wait_for_routes(&mut Service::start(&config), "metro", 2);

    let mut requests = feed.requests();
    requests.retain(|request| request.path == "/own.zip");
    let keys = Vec::from_iter(requests.iter().map(|request| request.header("x-key")));
    assert_eq!(keys, [Some(SECRET); 2]);
}

#[test]
fn an_unchanged_one_is_neither_downloaded_nor_read_again_and_a_bad_one_replaces_nothing() {
    let (feed, first) = (Feed::start(&[]), with_routes(&["a,A"]));
    let publisher = Publisher::start(first.clone());
    let config = publisher.operator(Config::fresh(), "metro", &feed, "");
    let mut service = Service::start(&config);
    wait_for_routes(&mut service, "metro", 1);
    let written = || sql(&config, "SELECT xmin::text FROM timetable_readings");
    let at_first = written();

    restart_after(&mut service, &config, "SELECT 1");
    wait_for_routes(&mut service, "metro", 1);
    feed.wait_for_polls(1);
    assert_eq!(publisher.counts(), [1, 1]);

    restart_after(&mut service, &config, MAKE_DUE);
    service.wait_for_log(&["the timetable is unchanged"]);
    assert_eq!(publisher.counts(), [2, 1]);

    publisher.publish(first);
    restart_after(&mut service, &config, MAKE_DUE);
    service.wait_for_log(&["the timetable is unchanged"]);
    assert_eq!((publisher.counts(), written()), ([3, 2], at_first));

    let in_use = || sql(&config, "SELECT network FROM operators");
    let good = in_use();
    publisher.publish(HTML_PAGE.into());
    restart_after(&mut service, &config, MAKE_DUE);
    wait_for_error(&mut service, &config, "HTML");
    assert_eq!(in_use(), good);

    publisher.publish(with_routes(&["a,A", "b,A"]));
    restart_after(&mut service, &config, MAKE_DUE);
    wait_for_routes(&mut service, "metro", 2);
    assert_eq!(
        sql(
            &config,
            "SELECT count(timetable_error)::text FROM operators"
        ),
        ["0"]
    );
}

#[test]
fn of_several_archives_only_the_one_that_changed_is_downloaded() {
    let feed = Feed::start(&[]);
    let [rail, bus] = ["r,A", "b,A"].map(|route| Publisher::start(with_routes(&[route])));
    let keys = format!("gtfs = {:?}", [rail.url(), bus.url()]);
    let config = Config::fresh().operator_at("metro", &feed.alerts_url(), &keys);
    let mut service = Service::start(&config);
    wait_for_routes(&mut service, "metro", 2);

    bus.publish(with_routes(&["b,A", "c,A"]));
    restart_after(&mut service, &config, MAKE_DUE);
    wait_for_routes(&mut service, "metro", 3);
    assert_eq!([rail.counts(), bus.counts()], [[2, 1], [2, 2]]);

    bus.publish(with_routes(&["b,A", "c,A", "d,A"]));
    let damage = format!("{MAKE_DUE}; UPDATE timetable_copies SET bytes = 'damaged'");
    restart_after(&mut service, &config, &damage);
    wait_for_routes(&mut service, "metro", 4);
    assert_eq!(rail.counts()[1], 2);
}

#[test]
fn a_wait_that_the_server_asks_for_outlasts_a_restart_and_holds_up_no_poll() {
    let feed = Feed::start(&[]);
    let publisher = Publisher::start(with_routes(&["a,A"]));
    publisher
        .endpoint
        .fail(Reply::too_many_requests(Duration::from_secs(7200)));
    let config = publisher.operator(Config::fresh(), "metro", &feed, "");
    let mut service = Service::start(&config);
    wait_for_error(&mut service, &config, "HTTP 429");

    let an_hour_passes = "UPDATE timetable_sources SET
        due_at = due_at - interval '1 hour', not_before = not_before - interval '1 hour'";
    restart_after(&mut service, &config, an_hour_passes);
    service.wait_for_log(&["the timetable could not be loaded", "HTTP 429"]);
    feed.wait_for_polls(2);
    assert_eq!(publisher.counts(), [1, 0]);
    config
        .command(&["routes", "metro"])
        .assert_failure(1, &["HTTP 429", "7200 s"]);

    publisher.endpoint.recover();
    restart_after(&mut service, &config, an_hour_passes);
    wait_for_routes(&mut service, "metro", 1);
}

#[test]
fn one_download_serves_every_operator_and_agency_on_every_replica() {
    let feed = Feed::start(&[]);
    let publisher = Publisher::start(with_routes(&[
        "a,A", "b1,B", "b2,B", "c1,C", "c2,C", "c3,C",
    ]));
    let base = Config::fresh();
    let config = |operators: &[(&str, &str)]| {
        let add = |config, (id, keys): &(&str, &str)| publisher.operator(config, id, &feed, keys);
        operators.iter().fold(base.clone(), add)
    };
    let west = config(&[("all", ""), ("ann", "agencies = ['A']")]);
    let east = config(&[("bob", "agencies = ['B']"), ("whole", "")]);
    let [mut west, mut east] = [&west, &east].map(Service::start);
    wait_for_routes(&mut west, "all", 6);
    wait_for_routes(&mut west, "ann", 1);
    wait_for_routes(&mut east, "bob", 2);
    wait_for_routes(&mut east, "whole", 6);

    let later = config(&[("cat", "agencies = ['C']"), ("nobody", "agencies = ['Z']")]);
    let mut service = Service::start(&later);
    wait_for_routes(&mut service, "cat", 3);
    wait_for_error(&mut service, &later, "`agencies` names no agency");
    service.wait_for_log(&["nobody", "A, B and C"]);
    assert_eq!(publisher.counts(), [1, 1]);
    assert_eq!(sql(&later, "SELECT count(*)::text FROM networks"), ["4"]);
    assert_lacks(&later.command(&["routes", "cat"]).success(), &["b1"]);
}

#[test]
fn another_replica_takes_over_from_one_that_dies_in_a_download() {
    let feed = Feed::start(&[]);
    let publisher = Publisher::start(with_routes(&["a,A"]));
    publisher.endpoint.fail_next(Reply::hang());
    let base = Config::fresh();
    let mut first = Service::start(&publisher.operator(base.clone(), "bus", &feed, ""));
    publisher.endpoint.wait_for_requests(1);
    let mut second = Service::start(&publisher.operator(base, "tram", &feed, ""));
    first.kill();
    wait_for_routes(&mut second, "tram", 1);
    assert_eq!(publisher.counts(), [2, 1]);
}

#[test]
fn one_that_passes_a_limit_is_said_to_and_is_not_downloaded_again() {
    let feed = Feed::start(&[]);
    let routes = Vec::from_iter((0..=100_000).map(|number| format!("{number},A")));
    let publisher = Publisher::start(with_routes(&Vec::from_iter(
        routes.iter().map(String::as_str),
    )));
    let config = publisher.operator(Config::fresh(), "metro", &feed, "");
    let mut service = Service::start(&config);
    wait_for_error(
        &mut service,
        &config,
        "it passes a limit: it has more than 100000 routes",
    );

    restart_after(&mut service, &config, "SELECT 1");
    service.wait_for_log(&["could not be loaded", "passes a limit"]);
    assert_eq!(publisher.counts(), [1, 1]);
    restart_after(&mut service, &config, MAKE_DUE);
    service.wait_for_log(&["could not be loaded", "passes a limit"]);
    assert_eq!(publisher.counts(), [2, 1]);
}
