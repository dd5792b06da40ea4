//! What `/commute` answers.

use std::thread;

use super::*;
use crate::support::postgres::connect;
use crate::support::wait::block_on;

#[test]
fn the_reply_repeats_what_was_understood_with_the_operators_names_and_the_persons_zone() {
    let app = Deployment::start();
    let ana = app.person("UANA").living_in("Asia/Tokyo");

    let reply = ana.say("  SUBSCRIBE Metro  red weekdays 7:30–9:30");
    assert_says(
        &reply,
        &["Metro: Red Line", "mon-fri 07:30-09:30", "Asia/Tokyo"],
    );
    let reply = ana.say("subscribe metro from “park st” to quay in Europe/Paris");
    assert_says(&reply, &["from Park Street to Quay", "Europe/Paris"]);
    assert_says(
        &ana.say("subscribe metro red line weekdays 07:30-09:30"),
        &["already subscribed"],
    );

    let list = ana.say("list");
    assert_says(&list, &["1. ", "2. ", "Red Line", "Park Street"]);
    assert_lacks(&list, &["3. "]);
    assert_says(&ana.say("operators"), &["metro — Metro"]);
    assert_says(&ana.say("help"), &["/commute subscribe metro", "20"]);
}

#[test]
fn times_are_in_the_operators_zone_if_it_has_one_and_the_person_names_no_other() {
    let app = Deployment::in_lisbon();
    let ana = app.person("UANA").living_in("Asia/Tokyo");
    assert_says(
        &ana.say("subscribe metro red weekdays 7:30-9:30"),
        &["07:30-09:30 (Europe/Lisbon"],
    );
    assert_says(
        &ana.say("subscribe metro blue weekdays 7:30-9:30 in Asia/Tokyo"),
        &["07:30-09:30 (Asia/Tokyo"],
    );
}

#[test]
fn a_typo_gets_a_suggestion_and_changes_nothing() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    for (typed, suggestion) in [
        ("subscibe metro red", "\"subscribe metro red\"?"),
        ("subscribe mtero red", "\"subscribe metro red\"?"),
        ("subscribe metro Bleu Line", "metro blue line\"?"),
        ("subscribe metro red northbound", "from stop to stop"),
        (
            "subscribe metro red 2020-01-09 10:00-14:00",
            "in the past: 2020-01-09",
        ),
        ("subscribe metro from Prak Street to Quay", "park street"),
    ] {
        assert_says(&ana.say(typed).to_lowercase(), &[suggestion]);
    }
    assert!(!ana.send(&ana.command("subscribe <!channel> @here")).pings);
    assert_no_subscriptions(&ana);
}

#[test]
fn status_and_why_tell_what_is_wrong_on_my_lines_and_why_the_rest_was_left_out() {
    let app = Deployment::start();
    let [red, blue] = samples();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    assert_says(
        &ana.say("status"),
        &["Red Line", "No disruption is reported"],
    );

    app.feed.publish(&[&red, &blue]);
    ana.inbox().wait_for(New, &red);
    let status = ana.say("status");
    assert_says(&status, &[&red.header]);
    assert_lacks(&status, &[&blue.header]);
    assert_says(&ana.say("why flooding"), &[&blue.header, "Not told"]);

    app.feed.fail(Reply::status(503));
    eventually("status warns about the feed", || {
        ana.say("status").contains("⚠️ The feed")
    });
}

#[test]
fn a_pause_holds_one_persons_alerts_until_they_resume() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA").living_in("Asia/Tokyo");
    let ben = app.person("UBEN");
    ana.say("subscribe metro red");
    ben.say("subscribe metro red");
    assert_says(&ana.say("pause for 2 weeks"), &["Paused", "Asia/Tokyo"]);
    assert_says(&ana.say("list"), &["paused until"]);

    app.feed.publish(&[&red]);
    ben.inbox().wait_for(New, &red);
    app.feed.wait_for_polls(2);
    assert_eq!(ana.inbox().story(&red), []);

    assert_says(&ana.say("resume"), &["on again"]);
    ana.inbox().wait_for(New, &red);
}

#[test]
fn the_subscription_past_the_cap_is_refused() {
    let app = Deployment::start();
    let ana = app.person("UANA").living_in("Europe/Oslo");
    let subscribe = |minute: usize| {
        ana.say(&format!(
            "subscribe metro red weekdays 07:{minute:02}-09:30"
        ))
    };
    for minute in 0..20 {
        assert_says(&subscribe(minute), &["You are subscribed"]);
    }
    assert_says(&subscribe(20), &["limit of 20"]);
    assert_says(&ana.open_home(), &["07:00-09:30", "07:19-09:30"]);
    assert_says(&ana.say("status"), &["07:00-09:30"]);

    ana.say("unsubscribe 3");
    assert_says(&subscribe(20), &["You are subscribed"]);
}

#[test]
fn a_slow_command_is_acknowledged_first_and_answered_at_its_response_url() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    let command = ana.command("subscribe metro red");

    block_on(async {
        let mut client = connect(&app.config.database_url()).await;
        let lock = client.transaction().await.unwrap();
        lock.batch_execute("LOCK TABLE subscriptions")
            .await
            .unwrap();
        // The lock is held until the acknowledgement has come.
        let transport = Transport::Http(app.events_url());
        let answer = thread::scope(|scope| {
            scope
                .spawn(|| transport.deliver("slash_commands", &command))
                .join()
        });
        assert!(answer.unwrap().is_null());
        lock.rollback().await.unwrap();
    });
    assert_says(
        &ana.wait_for_response(&command).text,
        &["You are subscribed"],
    );
}

#[test]
fn a_command_is_answered_while_the_database_is_stopped() {
    let mut postgres = Postgres::start();
    let app = Deployment::on(&postgres);
    let ana = app.person("UANA");
    ana.say("subscribe metro red");

    postgres.stop();
    assert_says(
        &ana.say("subscribe metro blue"),
        &["cannot reach my database"],
    );

    postgres.start_again();
    eventually("commands work again", || {
        ana.say("list").contains("Red Line")
    });
    assert_lacks(&ana.say("list"), &["Blue Line"]);
}

#[test]
fn subscribing_during_a_pause_says_what_stays_paused() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    ana.say("pause for 2 weeks");
    assert_says(
        &ana.say("subscribe metro red"),
        &["already subscribed", "paused until"],
    );
    assert_says(
        &ana.say("subscribe metro at Quay"),
        &["This one starts now", "stay paused"],
    );
}

#[test]
fn status_gives_no_all_clear_while_a_name_does_not_resolve() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("subscribe metro at Quay");
    assert_says(&ana.say("status"), &["No disruption is reported"]);

    app.query("UPDATE subscriptions SET body = replace(body::text, 'Quay', 'Old Mill')::json");
    assert_says(&ana.say("status"), &["I cannot be sure", "⚠️"]);

    app.query("UPDATE operators SET network = NULL");
    assert_says(&ana.say("status"), &["I cannot be sure", "has not loaded"]);
}

#[test]
fn status_leads_with_a_closure_that_only_its_header_names() {
    let app = Deployment::start();
    let [delay] = samples();
    let closure = Alert::new("shut", "No trains between Market Hall and Quay")
        .on("Blue")
        .with_unknown_effect();
    let ana = app.person("UANA");
    ana.say("subscribe metro");
    app.feed.publish(&[&delay, &closure]);
    ana.inbox().wait_for(New, &delay);

    let status = ana.say("status");
    assert_says(
        &status,
        &["• Partly suspended: No trains between", &delay.header],
    );
    assert!(
        status.find(&closure.header) < status.find(&delay.header),
        "{status}"
    );
}

#[test]
fn a_subscription_to_an_operator_that_is_gone_is_listed_and_can_be_removed() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    app.query(
        "UPDATE subscriptions
         SET operator = 'tram', body = replace(body::text, 'metro', 'tram')::json",
    );

    assert_says(&ana.say("list"), &["1. tram: Red"]);
    assert_says(&ana.say("status"), &["no longer watch"]);
    assert_says(&ana.say("unsubscribe all"), &["Unsubscribed", "deleted"]);
    assert_eq!(app.query("SELECT id FROM subscriptions"), [""; 0]);
}

#[test]
fn a_suppressed_incident_is_in_no_answer() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    app.feed.publish(&[&red]);
    ana.inbox().wait_for(New, &red);
    let id = app
        .query("INSERT INTO suppressions SELECT id FROM incidents RETURNING incident")
        .remove(0);

    for typed in [
        "status",
        "why",
        "why signal fault",
        &format!("why {id}"),
        "mute signal fault",
    ] {
        let reply = ana.say(typed);
        assert!(!reply.contains(&red.header), "{typed}: {reply}");
    }
    assert_lacks(&ana.open_home(), &[&red.header]);
    assert_says(
        &app.service.command(&["why", &id]).success(),
        &[&red.header],
    );
}

#[test]
fn unmute_offers_only_what_is_muted() {
    let app = Deployment::start();
    let [red, blue] = samples();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    app.feed.publish(&[&red, &blue]);
    ana.inbox().wait_for(New, &red);
    assert_says(&ana.say("unmute"), &["No alert has been muted"]);

    assert_says(&ana.say("mute signal fault"), &["Muted"]);
    assert_says(
        &ana.say("unmute flooding"),
        &["No such alert has been muted"],
    );
    assert_says(&ana.say("unmute"), &["Unmuted", &red.header]);
    assert_says(
        &ana.say("unmute signal fault"),
        &["No alert has been muted"],
    );
}

#[test]
fn unsubscribing_from_all_gives_a_line_to_each() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    ana.say("subscribe metro blue");
    assert_says(
        &ana.say("unsubscribe all"),
        &[
            "Unsubscribed from Metro: Red Line",
            "\nUnsubscribed from Metro: Blue Line",
        ],
    );
}

#[test]
fn utc_is_called_utc() {
    let app = Deployment::start();
    let ana = app.person("UANA").living_in("Etc/UTC");
    assert_says(&ana.say("subscribe metro red 8-9am"), &["09:00 (UTC)"]);
    assert_says(&ana.say("pause for 2 weeks"), &["(UTC)"]);
}
