//! `language` chooses which of the operator's translations a person sees.

use super::*;

#[test]
fn a_language_holds_for_alerts_status_and_later_subscriptions_and_tells_nothing_anew() {
    let app = Deployment::start();
    let [red, blue] = samples();
    let red = red.in_french("Panne de signalisation");
    let blue = blue.in_french("Inondation au port");
    let ana = app.person("UANA");
    ana.say("subscribe metro red");
    app.feed.publish(&[&red]);
    ana.inbox().wait_for(New, &red);

    assert_says(&ana.say("language Klingon"), &["language French"]);
    assert_says(&ana.say("language Français"), &["Language set to fr"]);
    assert_says(
        &ana.say("status"),
        &["language fr", "Panne de signalisation"],
    );
    assert_says(&ana.say("subscribe metro red"), &["already subscribed"]);
    assert_says(&ana.say("subscribe metro blue"), &["language fr"]);

    app.feed.publish(&[&red, &blue]);
    eventually("the second alert comes in French", || {
        ana.inbox().has(&["Inondation au port"])
    });
    assert!(!ana.inbox().has(&["Panne"]) && !ana.inbox().has(&[&blue.header]));
    assert_says(&ana.say("mute inondation"), &["Muted: Inondation au port"]);

    ana.say("language default");
    assert_says(&ana.say("status"), &[&red.header]);
}
