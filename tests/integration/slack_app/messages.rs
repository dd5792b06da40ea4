//! Talking to the bot in direct messages and by mentions.

use serde_json::json;

use super::*;

#[test]
fn a_direct_message_with_no_command_sets_up_a_commute_which_undo_removes() {
    let app = Deployment::in_lisbon();
    let ana = app.person("UANA").living_in("Europe/Lisbon");

    let reply = ana.write("Park Street to Quay weekdays 8-9am");
    assert_says(&reply.text, &["Park Street", "Quay", "08:00-09:00"]);
    assert_says(&ana.say("list"), &["1. ", "Park Street"]);

    ana.answer(&reply, "Undo");
    assert_no_subscriptions(&ana);
}

#[test]
fn undo_puts_a_removed_commute_back_in_its_place_with_its_id() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    for commute in ["red", "blue", "at Quay"] {
        ana.say(&format!("subscribe metro {commute}"));
    }
    let ids = || app.query("SELECT id::text FROM subscriptions ORDER BY created_at");
    let before = (ids(), ana.say("list"));

    for removal in ["unsubscribe #2", "unsubscribe all"] {
        assert_says(&ana.say(removal), &["Unsubscribed"]);
        ana.say("undo");
        assert_eq!((ids(), ana.say("list")), before, "{removal}");
    }
}

#[test]
fn bots_edits_and_retries_are_not_answered() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    for (key, value) in [
        ("bot_id", json!("B0001")),
        ("user", json!("UBOT")),
        ("subtype", json!("message_changed")),
        ("edited", json!({"user": "UANA", "ts": "1800000000.000002"})),
        ("channel_type", json!("mpim")),
    ] {
        let mut event = ana.message("subscribe metro blue");
        event[key] = value;
        ana.cause_event(event);
    }
    let envelope = ana.envelope(ana.message("subscribe metro red"));
    for _ in 0..2 {
        Transport::Http(app.events_url()).deliver("events_api", &envelope);
    }

    eventually("it is answered", || ana.inbox().has(&["Red Line"]));
    app.feed.wait_for_polls(2);
    assert_eq!(ana.inbox().messages().len(), 1);
    assert_lacks(&ana.say("list"), &["Blue Line"]);
}

#[test]
fn a_mention_acts_for_the_channel_in_the_operators_zone_and_only_its_writer_sees_the_reply() {
    let app = Deployment::in_lisbon();
    let at_home = app.person("UANA").living_in("Asia/Tokyo");
    at_home.say("subscribe metro blue");
    let ana = at_home.in_channel("CTEAM");

    let reply = ana.write("subscribe metro red weekdays 8-9am");
    assert_says(&reply.text, &["This channel", "08:00-09:00", "Lisbon"]);
    assert_lacks(&reply.text, &["Tokyo"]);
    let list = ana.write("list").text;
    assert_says(&list, &["Red Line"]);
    assert_lacks(&list, &["Blue Line"]);

    let seen_by_all = ana.inbox().messages();
    assert_eq!(seen_by_all.len(), 1);
    assert_says(&seen_by_all[0].text, &["Someone subscribed"]);
}

#[test]
fn a_question_asked_by_one_replica_is_answered_at_another_until_it_expires() {
    let app = Deployment::start();
    let other = Service::start(&app.config);
    other.wait_for_status("/readyz", 200);
    let transport = Transport::Http(other.url("/slack/events"));
    let ana = app.person("UANA");
    let ana_at_other = Person::new(&app.slack, transport, HOME_TEAM, "UANA");
    ana.say("subscribe metro red");
    ana.say("subscribe metro blue");

    let question = ana.write("unsubscribe");
    assert_says(&ana_at_other.answer(&question, "Blue").text, &["Blue Line"]);
    let list = ana.say("list");
    assert_says(&list, &["Red Line"]);
    assert_lacks(&list, &["Blue Line"]);

    ana.say("subscribe metro blue");
    let question = ana.send(&ana.command("unsubscribe"));
    app.query(
        r#"UPDATE conversations SET body =
           regexp_replace(body::text, '"at": ?"[0-9]{4}', '"at":"2001', 'g')::json"#,
    );
    ana_at_other.click(&question, "Blue");
    assert_says(&ana.say("list"), &["Red Line", "Blue Line"]);
}

#[test]
fn test_sends_a_real_message_or_says_why_it_cannot() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("test");
    assert!(ana.inbox().has(&["This is a test"]));

    let ana = ana.in_channel("CPRIVATE");
    app.slack.set_membership("CPRIVATE", false);
    assert_says(&ana.say("test"), &["could not be sent", "/invite"]);
}

#[test]
fn a_message_of_any_length_or_script_is_answered_and_becomes_no_markup() {
    let app = Deployment::start();
    let ana = app.person("UANA").in_channel("CTEAM");
    for text in [
        "from Park Street to ".repeat(2_000),
        "🚇".repeat(20_000),
        "從公園街到碼頭 من المحطة إلى الميناء \u{202e}\u{0}".to_owned(),
        "from &lt;!channel&gt; to <!here> *now*".to_owned(),
        String::new(),
    ] {
        let reply = ana.write(&text);
        assert!(!reply.pings && !reply.text.is_empty());
        assert_lacks(&reply.text, &["database"]);
    }
    assert_no_subscriptions(&ana);
}
