//! Turning the dial in chat.

use super::*;

#[test]
fn quieter_holds_back_a_delay_which_status_and_why_explain_and_louder_tells() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    assert_says(&ana.say("level"), &["The level is normal"]);
    assert_says(&ana.say("level loud"), &["major, normal and everything"]);
    assert_says(&ana.say("quieter on fridays"), &["Say just \"quieter\""]);
    assert_says(&ana.say("quieter"), &["The level is now major"]);
    assert_says(&ana.say("level major"), &["already major"]);
    assert_says(&ana.say("list"), &["Red Line", "level major"]);

    let delay = Alert::new("delay", "Delays of 10 minutes near Quay").on("Red");
    let cut = Alert::new("cut", "No trains north of Park Street").on("Red");
    app.feed.publish(&[&delay, &cut]);
    ana.inbox().wait_for(New, &cut);
    assert_eq!(ana.inbox().story(&delay), []);
    assert_says(&ana.say("status"), &[&delay.header]);
    assert_says(
        &ana.say("why 10 minutes"),
        &["Not told", "your level, major"],
    );

    assert_says(&ana.say("louder"), &["The level is now normal"]);
    ana.inbox().wait_for(New, &delay);
}

#[test]
fn a_later_subscription_takes_the_level_that_was_set() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    ana.say("subscribe metro red weekdays 7:00-9:00 in Europe/Paris");
    ana.say("quieter");
    let reply = ana.say("subscribe metro red weekdays 17:00-19:00 in Europe/Paris");
    assert_says(&reply, &["level major"]);
}
