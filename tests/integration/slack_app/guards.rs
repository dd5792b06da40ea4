//! Requests that must change nothing, and what people must not see of each other.

use serde_json::json;

use super::*;
use crate::support::slack::Signed;

#[test]
fn forged_and_stale_requests_are_refused_and_change_nothing() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    let genuine = Signed::new("slash_commands", &ana.command("subscribe metro red"));
    let mut altered = genuine.clone();
    let mut redated = genuine.clone();
    let mut unsigned = genuine.clone();
    altered.body = altered.body.replace("red", "blue");
    redated.timestamp += 1;
    unsigned.signature.clear();
    let signed_ago = |seconds| genuine.clone().signed(&Slack::signing_secret(), seconds);

    for (what, request) in [
        ("another secret", genuine.clone().signed("guess", 0)),
        ("too old", signed_ago(400)),
        ("from the future", signed_ago(-400)),
        ("an altered body", altered),
        ("an altered time", redated),
        ("no signature", unsigned),
    ] {
        assert_eq!(request.send(&app.events_url()).status, 401, "{what}");
    }
    assert_no_subscriptions(&ana);

    assert_eq!(genuine.send(&app.events_url()).status, 200);
    eventually("the genuine request is acted on", || {
        ana.say("list").contains("Red Line")
    });
}

#[test]
fn a_retried_or_replayed_command_acts_once() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    let subscribe = ana.command("subscribe metro at Quay");
    let unsubscribe = ana.command("unsubscribe 1");
    ana.send(&subscribe);
    ana.send(&ana.command("unsubscribe all"));
    ana.say("subscribe metro red");
    ana.say("subscribe metro blue");
    assert_says(&ana.send(&unsubscribe).text, &["Unsubscribed"]);
    let list = ana.say("list");

    for command in [&unsubscribe, &subscribe] {
        Signed::new("slash_commands", command).send(&app.events_url());
        app.feed.wait_for_polls(1);
        assert_eq!(ana.say("list"), list);
    }
}

#[test]
fn an_install_needs_the_state_that_this_browser_was_given() {
    let app = Deployment::with_oauth();
    let install = Install::begin(&app.service, &app.slack, "TACME");
    let other = Install::begin(&app.service, &app.slack, "TOTHER");
    let code = install.query.split('&').next().unwrap();

    for (cookie, query) in [
        (&*install.cookie, &*format!("{code}&state=guess")),
        (&install.cookie, code),
        (&other.cookie, &install.query),
        ("", &install.query),
        ("", &format!("{code}&state=")),
    ] {
        let spoilt = Install {
            cookie: cookie.to_owned(),
            query: query.to_owned(),
        };
        let status = spoilt.finish(&app.service).status;
        assert!(
            (400..500).contains(&status),
            "{status} for {cookie:?} and {query:?}"
        );
    }
    assert_eq!(app.slack.request_count(), 0);
    assert_eq!(app.rows_with("TACME"), [""; 0]);

    assert!(install.finish(&app.service).status < 400);
    assert_ne!(app.rows_with("TACME"), [""; 0]);
}

#[test]
fn one_person_cannot_see_or_change_anothers_subscriptions() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA");
    let ben = app.person("UBEN");
    ana.say("subscribe metro red");
    let id = app.query("SELECT id::text FROM subscriptions").remove(0);
    ben.say("subscribe metro blue");

    for typed in [
        "list",
        "status",
        "pause for 2 weeks",
        &format!("unsubscribe {id}"),
        "unsubscribe all",
    ] {
        let reply = ben.say(typed);
        assert!(!reply.contains("Red Line"), "{typed}: {reply}");
    }
    assert_lacks(&ben.open_home(), &["Red Line"]);
    app.feed.publish(&[&red]);
    ana.inbox().wait_for(New, &red);
    assert_eq!(ben.inbox().story(&red), []);
}

#[test]
fn workspaces_are_kept_apart_even_where_their_ids_are_the_same() {
    let app = Deployment::with_oauth();
    let [red, blue] = samples();
    app.install("TACME");
    app.install("TOTHER");
    let [ours, theirs] =
        ["TACME", "TOTHER"].map(|team| app.member_of(team, "UANA").in_channel("CTEAM"));
    ours.say("subscribe metro red");
    assert_no_subscriptions(&theirs);
    theirs.say("unsubscribe all");
    theirs.say("subscribe metro blue");

    app.feed.publish(&[&red, &blue]);
    ours.inbox().wait_for(New, &red);
    theirs.inbox().wait_for(New, &blue);
    assert_eq!(ours.inbox().story(&blue), []);
    assert_eq!(theirs.inbox().story(&red), []);

    app.slack.revoke("TOTHER");
    theirs.cause_event(json!({"type": "tokens_revoked", "tokens": {"bot": ["UBOT"]}}));
    assert_eq!(app.query("SELECT workspace FROM installations"), ["TACME"]);
    let retired = app.query("SELECT id FROM destinations WHERE retired_with IS NOT NULL");
    assert_eq!(retired, ["slack:TOTHER:CTEAM"]);
    app.feed.publish(&[&red.revised(), &blue]);
    ours.inbox().wait_for(Update, &red.revised());
}
