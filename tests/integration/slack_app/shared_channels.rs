//! Channels that several workspaces share, by Enterprise Grid or Slack Connect.

use serde_json::json;

use super::*;

#[test]
fn an_organisations_channel_is_one_destination_and_outlasts_its_first_workspace() {
    let [red] = samples();
    let app = Deployment::with_oauth();
    let teams = ["TEAST", "TWEST"];
    let channel = app.slack.share_in_organisation(&teams, "CBOTH");
    teams.iter().for_each(|team| app.install(team));
    let [east, west] = teams.map(|team| app.member_of(team, "UANA").in_channel("CBOTH"));

    east.say("subscribe metro red");
    assert_says(&west.say("subscribe metro red"), &["already", "Red Line"]);
    assert_eq!(
        app.query("SELECT id FROM destinations"),
        ["slack:TEAST:CBOTH"]
    );
    app.feed.publish(&[&red]);
    channel.wait_for(New, &red);

    app.slack.revoke("TEAST");
    east.cause_event(json!({"type": "app_uninstalled"}));
    app.feed.publish(&[]);
    channel.wait_for(Cleared, &red);
    assert_eq!(channel.story(&red), [New, Cleared]);
}

#[test]
fn two_destinations_from_before_the_organisation_was_known_make_one_message() {
    let [red] = samples();
    let app = Deployment::with_oauth();
    let teams = ["TEAST", "TWEST"];
    let people = teams.map(|team| {
        app.install(team);
        let person = app.member_of(team, "UANA").in_channel("CBOTH");
        person.say("subscribe metro red");
        person
    });
    let channel = app.slack.share_in_organisation(&teams, "CBOTH");
    people.iter().for_each(|person| drop(person.say("list")));

    app.feed.publish(&[&red]);
    channel.wait_for(New, &red);
    app.feed.publish(&[]);
    channel.wait_for(Cleared, &red);
    assert_eq!(channel.story(&red), [New, Cleared]);
}

#[test]
fn an_invitation_from_the_other_side_of_a_channel_resumes_it() {
    let [red] = samples();
    let app = Deployment::with_oauth();
    app.install(HOME_TEAM);
    let ana = app.person("UANA").in_channel("CBOTH");
    ana.say("subscribe metro red");
    app.slack.set_membership("CBOTH", false);
    app.feed.publish(&[&red]);
    app.wait_for_status("1 suspended");

    app.slack.set_membership("CBOTH", true);
    let joined = json!({"type": "member_joined_channel", "user": "UBOT", "channel": "CBOTH"});
    let mut envelope = ana.envelope(joined);
    envelope["team_id"] = json!("TGUEST");
    Transport::Http(app.events_url()).deliver("events_api", &envelope);
    ana.inbox().wait_for(New, &red);
}

#[test]
fn a_guests_form_is_filed_under_the_workspace_that_installed_the_app() {
    let app = Deployment::with_oauth();
    app.install(HOME_TEAM);
    let guest = app
        .person("UGUEST")
        .in_channel("CBOTH")
        .visiting_from("TGUEST");
    guest.submit("subscribe");
    let mut form = guest.form();
    form.choose("Routes", "Red");
    form.submit().unwrap();
    assert_eq!(
        app.query("SELECT id FROM destinations"),
        [format!("slack:{HOME_TEAM}:CBOTH")]
    );
}

#[test]
fn a_channel_with_a_new_id_keeps_its_subscriptions_and_its_threads() {
    let [red] = samples();
    let tables = Config::default()
        .slack_channel("office", "GFILE")
        .subscribe("office", "metro");
    let keys = format!("{}\n{}", Slack::single_workspace_keys(), tables.text);
    let app = Deployment::with(Slack::start(), Postgres::shared(), &keys);
    let ana = app.person("UANA").in_channel("GCHAT");
    ana.say("subscribe metro red");
    let moves = [("GCHAT", "CCHAT"), ("GFILE", "CFILE")];
    let inboxes = moves.map(|(old, _)| app.slack.channel(old));
    app.feed.publish(&[&red]);
    let firsts = inboxes.each_ref().map(|inbox| inbox.wait_for(New, &red));

    app.query("UPDATE destinations SET suspended = 'channel_not_found'");
    for (old, new) in moves {
        app.slack.change_channel_id(old, new);
        ana.cause_event(json!({
            "type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new,
        }));
    }
    app.feed.publish(&[]);
    for (inbox, first) in inboxes.iter().zip(firsts) {
        let cleared = inbox.wait_for(Cleared, &red);
        assert_eq!(cleared.payload["thread_ts"].as_str(), first.id.as_deref());
        assert_eq!(inbox.story(&red), [New, Cleared]);
    }
    assert_says(&ana.in_channel("CCHAT").say("list"), &["Red Line"]);
    assert_says(&app.service.log(), &["set its `channel` to \"CFILE\""]);
}

#[test]
fn a_moved_channel_of_the_file_is_told_once_whatever_the_file_then_calls_it() {
    let [red, blue] = samples();
    let tables = Config::default()
        .slack_channel("office", "GOLD")
        .subscribe("office", "metro");
    let keys = format!("{}\n{}", Slack::single_workspace_keys(), tables.text);
    let mut app = Deployment::with(Slack::start(), Postgres::shared(), &keys);
    let inbox = app.slack.channel("GOLD");
    let ana = app.person("UANA").in_channel("GOLD");
    ana.say("subscribe metro red");
    app.slack.change_channel_id("GOLD", "CNEW");
    ana.cause_event(json!({
        "type": "channel_id_changed", "old_channel_id": "GOLD", "new_channel_id": "CNEW",
    }));
    app.feed.publish(&[&red]);
    inbox.wait_for(New, &red);
    assert_says(
        &app.service.command(&["send-test", "office"]).success(),
        &["delivered"],
    );

    let restart_naming = |app: &mut Deployment, channel| {
        let config = Config::from_text(&app.config.text.replace("GOLD", channel));
        app.service.stop(SIGTERM);
        app.service = Service::start(&config);
        app.service.wait_for_status("/readyz", 200);
    };
    restart_naming(&mut app, "GOLD");
    restart_naming(&mut app, "CNEW");
    app.feed.publish(&[&red, &blue]);
    inbox.wait_for(New, &blue);
    assert_eq!(inbox.story(&red), [New]);

    let elsewhere = app.slack.channel("COTHER");
    restart_naming(&mut app, "COTHER");
    elsewhere.wait_for(New, &blue);
}
