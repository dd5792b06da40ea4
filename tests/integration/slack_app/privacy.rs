//! A channel never sees a person's name beside their stops or times.

use super::Deployment;
use crate::support::prelude::*;

#[test]
fn stops_and_times_are_announced_without_a_name() {
    let app = Deployment::start();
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
