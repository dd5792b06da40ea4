//! The catalog, through the commands that contact no operator.

use serde_json::json;

use crate::support::feed::{HTML_PAGE, gtfs_zip};
use crate::support::prelude::*;
use crate::support::process::{Outcome, linewatch};
use crate::support::scratch;

#[test]
fn a_city_finds_its_operators_in_any_letter_case_and_without_accents() {
    let boston = linewatch(&["operators", "BOSTON"]).success();
    assert_says(&boston, &["id = \"mbta\""]);
    assert_lacks(&boston, &["Chicago"]);
    assert_says(
        &linewatch(&["operators", "malmo"]).success(),
        &["skanetrafiken"],
    );
    assert_says(
        &linewatch(&["operators", "san", "francisco"]).success(),
        &["BAY_AREA_511_KEY"],
    );
    assert!(linewatch(&["operators"]).success().lines().count() > 800);
}

#[test]
fn a_search_that_finds_nothing_says_what_to_do() {
    linewatch(&["operators", "mtba"])
        .assert_failure(1, &["did you mean \"mbta\"", "docs/operators.md"]);
}

#[test]
fn a_missing_key_is_named_and_can_come_from_a_file() {
    let config = Config::from_text("[[operators]]\nid = \"muni\"\n");
    config
        .command(&["validate"])
        .assert_failure(2, &["linewatch.toml:2", "BAY_AREA_511_KEY"]);

    let config = config.env("BAY_AREA_511_KEY_FILE", &scratch::file("key", "hunter2\n"));
    let output = config.command(&["validate"]).success();
    assert_says(&output, &["api.511.org"]);
    assert_lacks(&output, &["hunter2"]);
}

#[test]
fn the_list_says_where_keys_come_from_and_credits_its_sources() {
    let listed = linewatch(&["operators", "st", "etienne"]).success();
    assert_says(
        &listed,
        &["\nstas  ", "untested", "Transitland Atlas", "CC BY 4.0"],
    );
    let listed = linewatch(&["operators", "stockholm"]).success();
    assert_says(
        &listed,
        &[
            "with TRAFIKLAB_STATIC_KEY",
            "Ask for TRAFIKLAB_REALTIME_KEY and",
        ],
    );
}

/// No built-in entry has this word, so a check that is given it stays on loopback.
const TOWN: &str = "Zzyzxville";

fn entry(id: &str, keys: &str) -> String {
    format!("[[operators]]\nid = {id:?}\nname = \"The {id}\"\ncity = {TOWN:?}\n{keys}\n")
}

fn with_entries(config: Config, entries: &[String]) -> Config {
    let file = scratch::file("more.toml", entries.concat());
    config.table("[catalog]", &format!("file = {file:?}"))
}

fn check(config: Config, entries: &[String]) -> Outcome {
    linewatch(&["operators", TOWN]).assert_failure(1, &["nothing in the catalog"]);
    with_entries(config, entries).command(&["operators", "--check", TOWN])
}

/// With one space between columns.
fn lines(report: &str) -> Vec<String> {
    let squeezed = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    report.lines().skip(1).map(squeezed).collect()
}

#[test]
fn a_check_asks_for_each_url_once_with_pauses_and_reports_on_each() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let url = feed.alerts_url();
    let zip = Reply::status(200).body("application/zip", gtfs_zip(&[("stops.txt", &["stop_id"])]));
    let gtfs = feed.serve("/gtfs", zip);
    let page = feed.serve("/page", Reply::status(200).text(HTML_PAGE));
    let key = |name, variable| {
        format!("{name} = {{ variable = {variable:?}, header = \"x-key\", prefix = \"Token\" }}")
    };
    let whole = format!("url = {url:?}\ngtfs = {gtfs:?}\ntrip_updates = {url:?}");
    let entries = [
        entry("a", &format!("{whole}\n{}", key("gtfs_key", "SET_KEY"))),
        entry(
            "b",
            &format!(
                "url = {url:?}\ngtfs = {gtfs:?}\n{}",
                key("gtfs_key", "UNSET_KEY")
            ),
        ),
        entry(
            "c",
            &format!(
                "url = {:?}\n{}",
                feed.url("/keyed"),
                key("key", "UNSET_KEY")
            ),
        ),
        entry("d", &format!("url = [{url:?}, {page:?}]\ngtfs = {page:?}")),
    ];
    let outcome = check(Config::default().env("SET_KEY", "hunter2"), &entries);

    outcome.assert_failure(1, &["1 operator failed"]);
    assert_eq!(
        lines(&outcome.stdout),
        [
            "a alerts 127.0.0.1 ok: 1 alert",
            "a timetable 127.0.0.1 ok: a zip archive",
            "a trip updates 127.0.0.1 ok: 0 trip updates",
            "b alerts 127.0.0.1 ok: 1 alert",
            "b timetable - skipped: it needs a key in UNSET_KEY",
            "c all - skipped: it needs a key in UNSET_KEY",
            "d alerts 1 127.0.0.1 ok: 1 alert",
            "d alerts 2 127.0.0.1 failed: the body is an HTML page titled Access Denied, not a feed",
            "d timetable 127.0.0.1 failed: the body is not a zip archive",
            "",
            "Of 4 operators: 1 ok, 1 failed, 2 skipped in whole or part.",
        ]
    );
    let requests = feed.requests();
    let paths = Vec::from_iter(requests.iter().map(|it| it.path.as_str()));
    assert_eq!(paths, ["/alerts", "/page", "/gtfs"]);
    assert_eq!(requests[0].header("x-key"), None);
    assert_eq!(requests[2].header("x-key"), Some("Token hunter2"));
    assert_eq!(requests[2].header("range"), Some("bytes=0-1023"));
    assert!(feed.pause_after(0).as_secs() >= 1 && feed.pause_after(1).as_secs() >= 1);
}

#[test]
fn a_check_keeps_to_a_budget_and_leaves_a_host_that_asks_it_to() {
    let feed = Feed::start(&[]);
    let at = |query: &str| format!("url = \"{}?{query}\"", feed.alerts_url());
    let budget = "budget = { name = \"tight\", calls = 2, per = \"1h\" }";
    let budgeted = ["a", "b"].map(|id| entry(id, &format!("{}\n{budget}", at(id))));
    let report = check(Config::default(), &budgeted).success();
    assert_says(
        &report,
        &["ok: 0 alerts", "skipped: the budget \"tight\" has no call"],
    );
    assert_eq!(feed.request_count(), 1);

    feed.fail(Reply::status(429));
    let outcome = check(Config::default(), &["a", "b"].map(|id| entry(id, &at(id))));
    assert_says(
        &outcome.stdout,
        &["failed: HTTP 429", "skipped: the host asked for fewer"],
    );
    assert_eq!(feed.request_count(), 2);
}

#[test]
fn pages_and_the_api_give_the_credit_that_a_licence_asks_for() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let url = format!("url = {:?}", feed.alerts_url());
    let credit = "licence = \"CC-BY-4.0\"\ncredit = \"Data <by> the town\"";
    let config = with_entries(
        Config::fresh(),
        &[entry("metro", &format!("{url}\n{credit}"))],
    )
    .table("[[operators]]", "id = \"metro\"")
    .operator("vta", &Feed::start(&[]));
    let service = Service::start(&config);
    feed.wait_for_requests(1);

    let incident = format!("/incidents/{}", service.incident_id(&alert));
    let licence = "https://creativecommons.org/licenses/by/4.0/";
    for path in ["/", "/operators", &incident] {
        let page = service.get(path).body;
        assert_says(&page, &["Data &lt;by&gt; the town", licence]);
        assert_lacks(&page, &["511.org"]);
    }
    let expected =
        json!({"text": "Data <by> the town", "licence": "CC-BY-4.0", "licence_url": licence});
    assert_eq!(service.public_get("/operators/metro")["credit"], expected);
    assert!(service.public_get("/operators/vta")["credit"].is_null());
}

#[test]
fn an_entry_that_gets_new_urls_repeats_nothing_and_ends_nothing() {
    let [first, second, third] = samples();
    let sum = Feed::start(&[&first, &second]);
    let webhook = Webhook::signed();
    let metro = |feeds: &[&Feed]| {
        let urls = Vec::from_iter(feeds.iter().map(|feed| feed.alerts_url()));
        entry("metro", &format!("url = {urls:?}\ninterval = \"1s\""))
    };
    let file = scratch::file("more.toml", metro(&[&sum]));
    let config = Config::fresh()
        .table("[catalog]", &format!("file = {file:?}"))
        .table("[[operators]]", "id = \"metro\"")
        .subscribed_webhook("hook", &webhook);
    let service = Service::start(&config);
    webhook.wait_for_requests(2);
    let ids = [&first, &second].map(|alert| service.incident_id(alert));

    let moved = Feed::start(&[&first, &second]);
    std::fs::write(&file, metro(&[&moved])).unwrap();
    moved.wait_for_polls(5);

    let buses = Feed::start(&[&first]);
    let trams = Feed::start(&[&second]);
    std::fs::write(&file, metro(&[&buses, &trams])).unwrap();
    buses.wait_for_polls(5);
    trams.publish(&[&second, &third]);
    webhook.wait_for_requests(3);
    trams.wait_for_polls(2);

    let told = webhook.requests();
    assert_eq!(told.len(), 3);
    assert_says(&String::from_utf8_lossy(&told[2].body), &[&third.header]);
    assert_eq!(
        [&first, &second].map(|alert| service.incident_id(alert)),
        ids
    );
}
