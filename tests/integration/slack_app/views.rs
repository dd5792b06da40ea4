//! The subscribe form and the Home tab.

use super::*;

#[track_caller]
fn wait_for_subscription(person: &Person) -> String {
    eventually_some("there is a subscription", || {
        Some(person.say("list")).filter(|list| list.starts_with("1. "))
    })
}

#[test]
fn the_form_suggests_names_marks_the_wrong_field_and_subscribes() {
    let app = Deployment::start();
    let ana = app.person("UANA").living_in("Asia/Tokyo");
    ana.submit("subscribe");
    let mut form = ana.form();
    form.choose("Operator", "Metro");
    assert_eq!(form.suggestions("Routes", "bl"), ["Blue Line"]);
    assert_eq!(form.suggestions("From", "prak street"), ["Park Street"]);

    form.choose("Routes", "Red");
    form.choose("From", "Park");
    assert_says(&form.submit().unwrap_err().0, &["To"]);
    form.choose("To", "Quay");
    form.fill("When", "wekdays 7:30-9:30");
    let (field, error) = form.submit().unwrap_err();
    assert!(
        field.contains("When") && error.contains("weekdays"),
        "{field}: {error}"
    );
    assert_no_subscriptions(&ana);

    form.fill("When", "weekdays 7:30-9:30");
    assert_eq!(form.submit(), Ok(()));
    assert_says(
        &wait_for_subscription(&ana),
        &[
            "Red Line from Park Street to Quay",
            "07:30-09:30",
            "Asia/Tokyo",
        ],
    );
}

#[test]
fn a_form_opened_from_a_reply_in_a_channel_subscribes_the_channel() {
    let app = Deployment::start();
    let ana = app.person("UANA").in_channel("CTEAM");
    ana.press(&ana.send(&ana.command("help")), "Add a commute");
    let mut form = ana.form();
    form.choose("Operator", "Metro");
    form.choose("Routes", "Blue");
    assert_eq!(form.submit(), Ok(()));

    assert_says(&wait_for_subscription(&ana), &["Blue Line"]);
    assert_no_subscriptions(&app.person("UANA"));
}

#[test]
fn the_home_tab_shows_my_commutes_with_their_status_and_removes_one() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA");
    ana.open_home();
    ana.press_at_home("Add a commute");
    let mut form = ana.form();
    form.choose("Operator", "Metro");
    form.choose("Routes", "Red");
    assert_eq!(form.submit(), Ok(()));
    assert_says(
        &ana.wait_for_home("Red Line"),
        &["No disruption is reported"],
    );

    app.feed.publish(&[&red]);
    ana.inbox().wait_for(New, &red);
    assert_says(&ana.open_home(), &["Red Line", &red.header]);

    ana.press_at_home("Remove");
    assert_lacks(&ana.wait_for_home("You have none yet"), &[&red.header]);
    assert_no_subscriptions(&ana);

    ana.press_at_home("Undo");
    ana.wait_for_home(&red.header);
}

#[test]
fn a_commute_is_edited_from_the_home_tab_and_keeps_its_id_and_what_was_not_touched() {
    let app = Deployment::in_lisbon();
    let ana = app.person("UANA");
    ana.say("subscribe metro from Park Street to Quay weekdays 7:30-9:30");
    ana.say("language fr");
    ana.say("tell me if I'll be 5 minutes late");
    let ids = || app.query("SELECT id::text FROM subscriptions");
    let before = (ids(), ana.say("list"));

    ana.open_home();
    ana.press_at_home("Edit");
    let mut form = ana.form();
    assert_says(&form.value("From"), &["Park Street"]);
    assert_says(&form.value("When"), &["7:30"]);
    assert_says(&form.value("Late train"), &["5m"]);
    form.fill("Late train", "soon");
    assert_says(&form.submit().unwrap_err().0, &["Late train"]);
    form.fill("Late train", "5m");
    form.fill("When", "weekdays 8:00-9:00");
    form.fill("Name", "office");
    form.choose("How much", "Major");
    assert_eq!(form.submit(), Ok(()));

    assert_says(
        &ana.wait_for_home("08:00-09:00"),
        &[
            "office",
            "Park Street",
            "level major",
            "5m late",
            "language fr",
        ],
    );
    assert_eq!(ids(), before.0);

    ana.press_in_modal("Undo");
    assert_eq!((ids(), ana.say("list")), before);
}
