//! SIRI notices for staff are neither stored nor served.

use serde_json::json;

use crate::support::api::values_of;
use crate::support::prelude::*;
use crate::support::{old_rows, scratch};

const FOR_STAFF: &str = "The depot door code is 4471";
const STAFF: &str = "<Audience>staff</Audience>";

/// Each situation is a number, a summary and more elements.
fn siri(situations: &[(&str, &str, &str)]) -> String {
    let written = situations.iter().map(|(number, summary, more)| {
        format!(
            "<PtSituationElement><SituationNumber>{number}</SituationNumber>\
             <Summary>{summary}</Summary>{more}</PtSituationElement>"
        )
    });
    format!(
        "<Siri><Situations>{}</Situations></Siri>",
        String::from_iter(written)
    )
}

fn publish(feed: &Feed, situations: &[(&str, &str, &str)]) -> String {
    feed.serve("/siri", Reply::status(200).text(&siri(situations)))
}

fn served_headers(service: &Service) -> Vec<String> {
    values_of(&service.public_get("/incidents?state=all"), "header")
}

fn stored_text(config: &Config) -> String {
    let all = "SELECT i::text FROM incidents i UNION ALL SELECT e::text FROM incident_events e
               UNION ALL SELECT t::text FROM threads t";
    sql(config, all).concat()
}

#[test]
fn check_counts_one_and_shows_nothing_of_it() {
    let file = scratch::file("siri.xml", siri(&[("1", FOR_STAFF, STAFF)]));
    let shown = crate::support::process::linewatch(&["check", &file]).success();
    assert_says(&shown, &["0 alerts", "1 alert: not meant for the public"]);
    assert_lacks(&shown, &["4471"]);
}

#[test]
fn one_that_turns_staff_only_leaves_every_replica_with_no_all_clear() {
    let [turning, staying] = samples();
    let feed = Feed::start(&[]);
    let url = publish(
        &feed,
        &[("1", &turning.header, ""), ("2", FOR_STAFF, STAFF)],
    );
    let webhook = Webhook::signed();
    let config = Config::fresh()
        .operator_at("metro", &url, "")
        .subscribed_webhook("signage", &webhook);
    let replicas = [Service::start(&config), Service::start(&config)];
    webhook.inbox.wait_for(New, &turning);
    let page = format!("/incidents/{}", replicas[0].incident_id(&turning));
    for replica in &replicas {
        assert_says(&replica.get("/").body, &[&turning.header]);
        assert_eq!(served_headers(replica), [turning.header.as_str()]);
    }

    publish(
        &feed,
        &[("1", FOR_STAFF, STAFF), ("3", &staying.header, "")],
    );
    webhook.inbox.wait_for(New, &staying);
    for replica in &replicas {
        assert_eq!(served_headers(replica), [staying.header.as_str()]);
        let board = eventually_some("the board has the new notice", || {
            Some(replica.get("/").body).filter(|page| page.contains(&staying.header))
        });
        assert_lacks(&board, &[&turning.header]);
        assert_eq!(replica.get(&page).status, 404);
    }
    assert_lacks(&stored_text(&config), &["4471", &turning.header]);

    publish(&feed, &[]);
    webhook.inbox.wait_for(Cleared, &staying);
    assert_eq!(webhook.inbox.story(&turning), [New]);
}

/// An incident of `rail` whose only alert was closed when 0.1.0 first saw it.
fn stored_as_closed(id: &str, header: &str) -> String {
    let at = "2026-12-25T17:00:00Z";
    let body = old_rows::quoted(&json!({
        "id": id, "operator": "rail", "revision": 1, "opened_at": at, "changed_at": at,
        "ended_at": at, "reopened": false,
        "alerts": [{
            "alert": {"id": id, "header": header, "closed": true, "source": 1},
            "wording": 1, "revision": 1, "first_seen": at, "changed_at": at,
            "end": {"trust": "firm", "set_at": at}, "ended": {"at": at, "how": "closed"},
        }],
    }));
    format!(
        "INSERT INTO public.incidents VALUES ('{id}', 'rail', 0, '{at}', '{at}', NULL, {body});
         INSERT INTO public.incident_events VALUES ('{id}', 1, '{at}', 'ended', '{header}', '');"
    )
}

#[test]
fn those_that_0_1_0_stored_are_erased_or_if_that_cannot_be_told_withheld() {
    let closed = "The lift at Quay was out of order";
    let config = old_rows::config_after(
        &[
            "INSERT INTO public.operators (id, name) VALUES ('rail', 'rail');".to_owned(),
            stored_as_closed("staff", FOR_STAFF),
            stored_as_closed("public", closed),
            stored_as_closed("unlisted", "Drivers sign on at gate 2"),
        ]
        .concat(),
    );
    let feed = Feed::start(&[]);
    let listed = [
        ("staff", FOR_STAFF, STAFF),
        ("public", closed, "<Progress>closed</Progress>"),
    ];
    let config = config.operator_at("rail", &publish(&feed, &listed), "");
    let service = Service::start(&config);
    feed.wait_for_polls(2);

    assert_eq!(served_headers(&service), [closed]);
    for (id, status) in [("staff", 404), ("unlisted", 404), ("public", 200)] {
        assert_eq!(service.get(&format!("/incidents/{id}")).status, status);
        assert_eq!(
            service.get(&format!("/api/v1/incidents/{id}")).status,
            status
        );
    }
    assert_lacks(&stored_text(&config), &["4471"]);
}
