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
    eventually("the Home tab drops it", || {
        !ana.wait_for_home("").contains("Red Line")
    });
    assert_no_subscriptions(&ana);
}
