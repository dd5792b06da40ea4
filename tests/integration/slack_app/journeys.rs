//! From installing to uninstalling, by each transport.

use serde_json::json;

use super::*;

/// Subscribes, follows an alert in its thread, and mutes it.
fn follow_and_mute(feed: &Feed, slack: &Slack, ana: &Person, mut between_steps: impl FnMut()) {
    let [red, blue] = samples();
    assert_says(
        &ana.say("subscribe metro red"),
        &["You are subscribed", "Red Line"],
    );
    feed.publish(&[&red, &blue]);
    let first = ana.inbox().wait_for(New, &red);

    between_steps();
    let revised = red.revised();
    feed.publish(&[&revised, &blue]);
    let reply = ana.inbox().wait_for(Update, &revised);
    assert_eq!(reply.payload["thread_ts"].as_str(), first.id.as_deref());
    slack.wait_for_edit(&revised);
    assert_says(&ana.click(&first, "Why this?"), &["Last told", "Red Line"]);

    between_steps();
    assert_says(&ana.click(&first, "Mute this"), &["Muted", &red.header]);
    // The later alert shows that the muted one has had its turn.
    let later = Alert::new("later", "Swing bridge stuck open by Canal Wharf").on("Red");
    let worse = revised.adding("No trains will run").with_no_service();
    feed.publish(&[&worse, &blue]);
    feed.wait_for_polls(2);
    feed.publish(&[&worse, &blue, &later]);
    ana.inbox().wait_for(New, &later);
    assert_eq!(ana.inbox().story(&red), [New, Update]);
    assert_eq!(ana.inbox().story(&blue), []);
}

#[test]
fn a_workspace_installs_follows_an_alert_and_uninstalls_leaving_nothing() {
    let app = Deployment::with_oauth();
    app.install("TACME");
    assert_eq!(app.query("SELECT 'token' FROM installations").len(), 1);
    let ana = app.member_of("TACME", "UANA");
    let ben = app.member_of("TACME", "UBEN");
    follow_and_mute(&app.feed, &app.slack, &ana, || {});
    assert_eq!(
        app.rows_with(SECRET),
        [""; 0],
        "the token should be unreadable"
    );

    assert_ne!(app.rows_with("UANA"), [""; 0]);
    assert_says(&ana.say("unsubscribe 1"), &["Unsubscribed", "deleted"]);
    assert_no_subscriptions(&ana);
    // What `undo` needs is kept for a day.
    let left = app.rows_with("UANA");
    assert!(left.iter().all(|row| row.starts_with("conversations ")));
    ana.say("forget me");
    assert_eq!(
        [app.rows_with("UANA"), app.rows_with("DANA")].concat(),
        [""; 0]
    );

    let [_, blue] = samples();
    ben.say("subscribe metro blue");
    ben.inbox().wait_for(New, &blue);
    app.slack.revoke("TACME");
    ben.cause_event(json!({"type": "app_uninstalled"}));
    assert_eq!(
        app.query("SELECT workspace FROM installations WHERE workspace = 'TACME'"),
        [""; 0]
    );
    app.query(
        "UPDATE destinations SET presence_changed_at = presence_changed_at - interval '15 days'",
    );
    let mut app = app;
    app.service.stop(SIGTERM);
    app.service = Service::start(
        &app.config
            .clone()
            .adding_to("[database]", "retention = '1s'"),
    );
    eventually("the workspace's rows are gone", || {
        app.rows_with("TACME").is_empty()
    });
    assert_eq!(
        [app.rows_with("UBEN"), app.rows_with("DBEN")].concat(),
        [""; 0]
    );
}

#[test]
fn socket_mode_does_the_same_across_a_refresh_and_a_cut_connection() {
    let slack = Slack::start();
    let socket = slack.open_socket();
    let keys = format!(
        "bot_token = {:?}\napp_token = {:?}",
        Slack::bot_token(),
        Slack::app_token()
    );
    let app = Deployment::with(slack, Postgres::shared(), &keys);
    let ana = Person::new(&app.slack, Transport::Socket(&socket), HOME_TEAM, "UANA");

    let mut is_first = true;
    follow_and_mute(&app.feed, &app.slack, &ana, || {
        if std::mem::take(&mut is_first) {
            socket.request_refresh()
        } else {
            socket.cut()
        }
    });
    assert_says(&ana.open_home(), &["Red Line"]);
    assert_says(&ana.say("unsubscribe all"), &["Unsubscribed"]);
    assert_no_subscriptions(&ana);
}

#[test]
fn a_channels_subscription_is_announced_and_belongs_to_all_its_members() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA").in_channel("CTEAM");
    let ben = app.person("UBEN").in_channel("CTEAM");
    let announced = |parts: [&str; 2]| {
        eventually(&format!("the channel is told {parts:?}"), || {
            ana.inbox().has(&parts)
        });
    };

    assert_says(
        &ana.say("subscribe metro red"),
        &["This channel is subscribed"],
    );
    announced(["<@UANA>", "subscribed this channel to Metro: Red Line"]);
    assert_no_subscriptions(&app.person("UANA"));
    app.feed.publish(&[&red]);
    ben.inbox().wait_for(New, &red);

    assert_says(&ben.say("unsubscribe 1"), &["Unsubscribed"]);
    announced(["<@UBEN>", "unsubscribed this channel"]);
    assert_no_subscriptions(&ana);
}

#[test]
fn a_bot_that_cannot_post_asks_to_be_invited_and_then_works() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA").in_channel("CPRIVATE");
    app.slack.set_membership("CPRIVATE", false);
    assert_says(&ana.say("subscribe metro red"), &["/invite"]);

    app.feed.publish(&[&red]);
    eventually("why gives the cause", || {
        ana.say("why").contains("I cannot post here")
    });
    assert_lacks(&ana.say("why"), &["on its way"]);

    app.slack.set_membership("CPRIVATE", true);
    ana.cause_event(
        json!({"type": "member_joined_channel", "user": "UBOT", "channel": "CPRIVATE"}),
    );
    ana.inbox().wait_for(New, &red);
}

#[test]
fn the_buttons_reach_the_files_destinations_when_its_workspace_also_installs_the_app() {
    let [red] = samples();
    let app = Deployment::with_a_channel_in_the_file("");
    let [ana, stranger] =
        [HOME_TEAM, "TOTHER"].map(|team| app.member_of(team, "UANA").in_channel("CTEAM"));
    app.feed.publish(&[&red]);
    let message = ana.inbox().wait_for(New, &red);

    eventually("why knows of the message", || {
        ana.click(&message, "Why this?").contains("Last told")
    });
    assert_says(&stranger.say("mute signal fault"), &["no subscriptions"]);
    assert_says(&ana.click(&message, "Mute this"), &["Muted"]);
    assert_eq!(app.query("SELECT destination::text FROM mutes"), ["office"]);
}

#[test]
fn a_channel_sees_the_files_subscriptions_beside_its_own() {
    let app = Deployment::with_a_channel_in_the_file("routes = ['Blue']");
    let [ana, stranger] =
        [HOME_TEAM, "TOTHER"].map(|team| app.member_of(team, "UANA").in_channel("CTEAM"));

    assert_says(
        &ana.say("list"),
        &["whoever runs linewatch", "• Metro: Blue Line"],
    );
    assert_says(&ana.say("status"), &["Blue Line", "The feed"]);
    assert_no_subscriptions(&stranger);

    assert_says(
        &ana.say("subscribe metro red"),
        &["This channel is subscribed"],
    );
    assert_says(
        &ana.say("list"),
        &["1. Metro: Red Line", "• Metro: Blue Line"],
    );
    assert_says(
        &ana.say("unsubscribe all"),
        &["Unsubscribed from Metro: Red Line"],
    );
    assert_says(
        &ana.say("unsubscribe all"),
        &["only they can change", "Blue Line"],
    );
}
