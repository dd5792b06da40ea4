//! What people do next, from the buttons under an alert.

use super::*;

#[test]
fn not_today_holds_back_the_days_other_alerts_until_it_is_undone() {
    let app = Deployment::in_lisbon();
    let [red] = samples();
    let later = Alert::new("later", "Swing bridge stuck open by Canal Wharf").on("Red");
    let [ana, ben] = ["UANA", "UBEN"].map(|id| app.person(id));
    ana.say("subscribe metro red");
    ben.say("subscribe metro red");
    app.feed.publish(&[&red]);

    ana.click(&ana.inbox().wait_for(New, &red), "Not today");
    app.feed.publish(&[&red, &later]);
    ben.inbox().wait_for(New, &later);
    app.feed.wait_for_polls(2);
    assert_eq!(ana.inbox().story(&later), []);

    ana.say("undo");
    ana.inbox().wait_for(New, &later);
}

#[test]
fn fewer_like_this_lowers_the_level_of_the_commute_that_was_told() {
    let app = Deployment::start();
    let delay = Alert::new("delay", "Delays of 10 minutes near Quay").on("Red");
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    app.feed.publish(&[&delay]);

    let alert = ana.inbox().wait_for(New, &delay);
    assert_says(&ana.click(&alert, "Fewer like this"), &["major"]);
    assert_says(&ana.say("list"), &["level major"]);
}

#[test]
fn a_mute_is_undone() {
    let app = Deployment::start();
    let [red] = samples();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    app.feed.publish(&[&red]);
    let mutes = || app.query("SELECT incident::text FROM mutes").len();

    ana.click(&ana.inbox().wait_for(New, &red), "Mute this");
    assert_eq!(mutes(), 1);
    ana.say("undo");
    assert_eq!(mutes(), 0);
}
