//! The status board as a server sends it. `.ci/checks/browser` covers what a browser makes of it.

use crate::support::prelude::*;

#[track_caller]
fn page_with(service: &Service, path: &str, words: &str) -> String {
    eventually_some(&format!("{path} says {words:?}"), || {
        Some(service.get(path).body).filter(|page| page.contains(words))
    })
}

fn incident_ids(page: &str) -> Vec<&str> {
    page.split("href=\"/incidents/")
        .skip(1)
        .map(|rest| rest.split_once('"').unwrap().0)
        .collect()
}

#[track_caller]
fn assert_before(page: &str, first: &str, second: &str) {
    assert!(
        page.find(first).unwrap() < page.find(second).unwrap(),
        "{page}"
    );
}

#[test]
fn the_worst_comes_first_planned_work_is_apart_and_search_narrows() {
    let [delay, closure, work] = samples();
    let closure = closure.with_no_service();
    let work = work.starting_in_days(2);
    let feed = Feed::start(&[&delay, &closure, &work]);
    let service = Service::start(&Config::fresh().operator("metro", &feed));

    let now = page_with(&service, "/", &delay.header);
    assert_before(&now, &closure.header, &delay.header);
    assert_lacks(&now, &[&work.header]);
    for (path, only) in [
        ("/?show=planned", &work),
        ("/?q=HARB", &closure),
        ("/?q=metro+red", &delay),
    ] {
        let page = page_with(&service, path, &only.header);
        assert_eq!(incident_ids(&page).len(), 1, "{path}");
    }
    for path in [
        "/?operator=nobody",
        "/incidents/unknown",
        "/incidents/a%00b",
    ] {
        assert_eq!(service.get(path).status, 404, "{path}");
    }
}

#[test]
fn a_closure_that_only_its_header_names_is_labelled_and_ranked_as_one() {
    let [delay] = samples();
    let closure = Alert::new("shut", "No trains between Park Street and Quay")
        .on("Blue")
        .with_unknown_effect();
    let feed = Feed::start(&[&delay, &closure]);
    let service = Service::start(&Config::fresh().operator("metro", &feed));

    let page = page_with(&service, "/", &delay.header);
    assert_before(&page, &closure.header, &delay.header);
    assert_says(&page, &[">Partly suspended<"]);
}

#[test]
fn paging_reaches_every_incident_once() {
    let alert =
        |n: usize| Alert::new(&n.to_string(), &format!("Bus {n} is late")).on(&n.to_string());
    let alerts: Vec<Alert> = (0..70).map(alert).collect();
    let feed = Feed::start(&Vec::from_iter(&alerts));
    let service = Service::start(&Config::fresh().operator("metro", &feed));

    let pages = [
        page_with(&service, "/", "Page 1 of 2"),
        page_with(&service, "/?page=2", "Page 2 of 2"),
    ]
    .concat();
    for alert in &alerts {
        assert_eq!(pages.matches(&alert.header).count(), 1, "{}", alert.header);
    }
}

#[test]
fn a_timeline_outlives_its_incident_and_no_page_names_a_subscriber() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let config =
        Config::fresh()
            .operator("metro", &feed)
            .destination("anns-commute", "console", "");
    let service = Service::start(&config.subscribe("anns-commute", "metro"));
    let front = page_with(&service, "/", &alert.header);
    let path = format!("/incidents/{}", incident_ids(&front)[0]);

    feed.publish(&[&alert.revised()]);
    page_with(&service, &path, "the text changed");
    feed.publish(&[]);
    let timeline = page_with(&service, &path, "no longer in the feed");
    assert_before(&timeline, "the text changed", "first seen");
    page_with(&service, "/", "No incidents reported");
    for page in [front, timeline, service.get("/operators").body] {
        assert_lacks(&page, &["anns-commute"]);
    }
}

#[test]
fn a_broken_feed_comes_first_and_never_reads_as_good_service() {
    let good = Feed::start(&[]);
    let broken = Feed::start(&[]);
    broken.fail(Reply::status(502));
    let url_with_key = format!("{}?key={SECRET}", broken.alerts_url());
    let config = Config::fresh()
        .operator("alpha", &good)
        .operator_at("zulu", &url_with_key, "");
    let service = Service::start(&config);

    page_with(&service, "/operators", "1 of 2 feeds live");
    let operators = page_with(&service, "/operators", "has been failing");
    assert_before(&operators, "operator-zulu", "operator-alpha");
    assert_says(&operators, &["502"]);
    assert_lacks(&operators, &[SECRET]);
    assert_lacks(
        &page_with(&service, "/?operator=zulu", "has been failing"),
        &["No incidents"],
    );
    assert_says(&service.get("/?q=harbour").body, &["has been failing"]);
}

#[test]
fn a_suppressed_incident_is_on_no_page() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let service = Service::start(&Config::fresh().with_admin_token().operator("metro", &feed));
    let front = page_with(&service, "/", &alert.header);
    let id = incident_ids(&front)[0];

    service.admin(&format!("PUT /suppressions/{id}"), "", 204);
    let front = service.get("/");
    assert_eq!(front.status, 200);
    assert_lacks(&front.body, &[&alert.header]);
    assert_eq!(service.get(&format!("/incidents/{id}")).status, 404);
}

#[test]
fn without_its_database_the_board_says_so_and_keeps_trying() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let mut postgres = Postgres::start();
    let service = Service::start(&Config::on(&postgres).operator("metro", &feed));
    page_with(&service, "/", &alert.header);

    postgres.stop();
    // The board may be a tenth of a second old.
    service.wait_for_status("/", 503);
    for path in ["/", "/operators", "/incidents/any"] {
        let page = service.get(path);
        assert_eq!(page.status, 503, "{path}");
        assert_says(
            &page.body,
            &["cannot read its database", "http-equiv=\"refresh\""],
        );
    }
    postgres.start_again();
    page_with(&service, "/", &alert.header);
}
