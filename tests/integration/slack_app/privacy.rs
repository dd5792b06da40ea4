//! What people must not see of each other, and how a person is forgotten.

use serde_json::json;

use super::*;
use crate::support::inbox::Message;

#[test]
fn stops_and_times_are_announced_without_a_name() {
    let app = Deployment::in_lisbon();
    let ana = app.person("UANA").living_in("Europe/Oslo");
    let ana = ana.in_channel("CTEAM");
    for (typed, shown) in [
        ("subscribe metro from Park Street to Quay", "Park Street"),
        ("subscribe metro at Market Hall", "Market Hall"),
        ("subscribe metro red weekdays 7:30-9:30", "07:30"),
        ("unsubscribe #1", "Park Street"),
        ("unsubscribe all", "07:30"),
    ] {
        let before = ana.inbox().messages().len();
        assert_says(&ana.say(typed), &[shown]);

        let announcement = eventually_some("the channel is told", || {
            ana.inbox().messages().get(before).cloned()
        });
        assert_says(&announcement.text, &["Someone", shown]);
        assert_lacks(&announcement.payload.to_string(), &["UANA"]);
    }
}

#[test]
fn forget_me_leaves_no_row_that_names_the_person_wherever_it_is_said() {
    let app = Deployment::start();
    let [red] = samples();
    app.feed.publish(&[&red]);
    app.person("UBEN").say("subscribe metro blue");
    for (id, says_it_in_the_channel) in [("UANA", false), ("UCAI", true)] {
        let person = app.person(id);
        let in_channel = person.in_channel("CTEAM");
        person.say("subscribe metro red");
        person.click(&person.inbox().wait_for(New, &red), "Mute this");
        person.say("hi");
        in_channel.say("subscribe metro blue");
        in_channel.say("hi");
        assert_ne!(app.rows_with(id), [""; 0]);

        let speaker = if says_it_in_the_channel {
            &in_channel
        } else {
            &person
        };
        speaker.say("forget me");
        // Their direct messages have the same id but for its first letter.
        for id in [id, &id.replacen('U', "D", 1)] {
            assert_eq!(app.rows_with(id), [""; 0]);
        }
        person.say("undo");
        assert_no_subscriptions(&person);
        assert_says(&in_channel.say("list"), &["Blue Line"]);
    }
    assert_says(&app.person("UBEN").say("list"), &["Blue Line"]);
}

/// A message with one button, "Forged".
fn with_button(action: &str, value: &str) -> Message {
    let label = json!({"type": "plain_text", "text": "Forged"});
    let button = json!({"type": "button", "text": label, "action_id": action, "value": value});
    let payload = json!({"blocks": [{"type": "actions", "elements": [button]}]});
    Message::for_people(String::new(), false, payload)
}

#[test]
fn a_button_or_a_form_with_anothers_id_shows_and_changes_nothing_of_theirs() {
    let app = Deployment::start();
    let [ana, ben] = ["UANA", "UBEN"].map(|id| app.person(id));
    let subscribed = ana.send(&ana.command("subscribe metro at Market Hall"));
    let id = app.query("SELECT id::text FROM subscriptions").remove(0);
    ben.say("subscribe metro red");
    let stored = || app.query("SELECT id || body::text FROM subscriptions ORDER BY id");
    let before = stored();

    for (message, label) in [
        (subscribed, "Undo"),
        (with_button("edit", &id), "Forged"),
        (with_button("remove", &id), "Forged"),
    ] {
        assert_lacks(&ben.click(&message, label), &["Market Hall"]);
    }
    let form = json!({"replaces": id, "operator": "metro", "routes": ["Blue"]});
    ben.press(&with_button("add", &form.to_string()), "Forged");
    let (_, refusal) = ben.form().submit().unwrap_err();
    assert_lacks(&refusal, &["Market Hall"]);
    assert_eq!(stored(), before);
}
