//! A refused token is the whole workspace's trouble, and ends for everyone at once.

use super::*;

const PEOPLE: [&str; 3] = ["UANA", "UBEN", "UCAI"];

/// Three people subscribe, and then Slack refuses the token with `code`.
fn held(code: &'static str, admin: &Webhook, alert: &Alert) -> Deployment {
    let tables = Config::default().webhook("admin", admin);
    let tables = tables.adding_to("[[destinations]]", "admin = true");
    let keys = format!("{}\n{}", Slack::single_workspace_keys(), tables.text);
    let app = Deployment::with(Slack::start(), Postgres::shared(), &keys);
    for id in PEOPLE {
        app.person(id).say("subscribe metro");
    }
    app.slack.refuse(HOME_TEAM, Some(code));
    app.feed.publish(&[alert]);
    let status = app.wait_for_status("0 failing, 0 suspended, 3 held");
    assert_says(
        &status,
        &[
            "Sending in the Slack workspace of bot_token has been held",
            code,
        ],
    );
    app
}

fn wait_for_event(admin: &Webhook, parts: &[&str]) {
    eventually(&format!("the admin is sent {parts:?}"), || {
        let bodies = admin.requests().into_iter().map(|it| it.body);
        let mut bodies = bodies.map(|body| String::from_utf8_lossy(&body).into_owned());
        bodies.any(|body| parts.iter().all(|part| body.contains(part)))
    });
}

#[test]
fn everyone_is_told_once_the_same_token_works_again_and_admins_hear_of_both() {
    let [red, blue] = samples();
    let admin = Webhook::signed();
    let mut app = held("invalid_auth", &admin, &red);
    wait_for_event(
        &admin,
        &[
            "sending.held",
            "invalid_auth",
            r#""service":"slack""#,
            r#""detail":"#,
        ],
    );
    assert_says(
        &app.service.get("/metrics").body,
        &[
            "linewatch_destinations_held 3",
            "linewatch_destinations_failing 0",
        ],
    );
    let shown = app
        .service
        .admin_get(&format!("/destinations/slack:{HOME_TEAM}:UANA"));
    assert_eq!(shown["state"], "held");

    // Neither news nor a restart makes everyone try.
    let tried = app.slack.post_count();
    app.feed.publish(&[&red, &blue]);
    app.service.stop(SIGTERM);
    app.service.start_again();
    eventually("there is a trial", || app.slack.post_count() > tried);
    app.feed.wait_for_polls(3);
    assert_eq!(app.slack.post_count(), tried + 1);

    app.slack.refuse(HOME_TEAM, None);
    for id in PEOPLE {
        for alert in [&red, &blue] {
            app.person(id).inbox().wait_for(New, alert);
        }
    }
    wait_for_event(&admin, &["sending.resumed"]);
    assert_lacks(&app.service.command(&["status"]).success(), &["held"]);
}

#[test]
fn a_new_token_ends_the_hold_without_waiting_for_a_trial() {
    let [red] = samples();
    let mut app = held("missing_scope", &Webhook::signed(), &red);
    app.query("UPDATE holds SET next_trial = now() + interval '1 hour'");
    app.replace_bot_token();
    for id in PEOPLE {
        app.person(id).inbox().wait_for(New, &red);
    }
}

#[test]
fn one_workspaces_hold_stops_no_other_and_a_new_install_ends_it() {
    let [red] = samples();
    let app = Deployment::with_oauth();
    for team in ["TACME", "TOTHER"] {
        app.install(team);
        app.member_of(team, "UANA").say("subscribe metro");
    }
    app.slack.refuse("TACME", Some("account_inactive"));
    app.feed.publish(&[&red]);
    app.member_of("TOTHER", "UANA").inbox().wait_for(New, &red);
    app.wait_for_status("the Slack workspace TACME has been held");

    app.query("UPDATE holds SET next_trial = now() + interval '1 hour'");
    app.install("TACME");
    app.member_of("TACME", "UANA").inbox().wait_for(New, &red);
}

#[test]
fn a_trial_that_meets_only_a_dead_channel_ends_the_hold() {
    let [red] = samples();
    let app = held("invalid_auth", &Webhook::signed(), &red);
    app.query("UPDATE holds SET next_trial = now() + interval '1 hour', since = since - interval '1 hour'");
    app.slack.refuse(HOME_TEAM, None);
    app.slack.fail_next(Slack::error("is_archived"));
    app.query("UPDATE holds SET next_trial = now()");
    let told = || {
        PEOPLE
            .iter()
            .filter(|id| app.person(id).inbox().story(&red) == [New])
            .count()
    };
    eventually("the other two are told", || told() == 2);
}
