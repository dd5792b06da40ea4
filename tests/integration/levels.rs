//! `level` in the file and the API.

use serde_json::json;

use crate::support::prelude::*;

#[test]
fn the_file_gives_each_subscription_its_level() {
    let survey = Alert::new("survey", "Take our survey").on("Red");
    let lift = Alert::new("lift", "Quay: ascensor fuera de servicio").on("Red");
    let cut = Alert::new("cut", "Bicycle on the tracks, no trains").on("Red");
    let feed = Feed::start(&[&survey, &lift, &cut]);
    let previewed = |keys: &str| {
        let config = Config::fresh()
            .operator("metro", &feed)
            .destination("me", "console", "")
            .subscribe_with("me", "metro", &format!("routes = [\"Red\"]\n{keys}"));
        let output = config.command(&["preview"]).success();
        [&survey, &lift, &cut].map(|alert| output.contains(&alert.header))
    };
    assert_eq!(previewed("level = \"everything\""), [true, true, true]);
    assert_eq!(previewed("level = \"major\""), [false, false, true]);
    assert_eq!(
        previewed("level = \"major\"\naccessibility = true"),
        [false, true, true]
    );
}

#[test]
fn the_api_keeps_a_level_and_refuses_an_unknown_one() {
    let feed = Feed::start(&[]);
    let config = Config::fresh()
        .with_admin_token()
        .operator("metro", &feed)
        .destination("desk", "console", "");
    let service = Service::start(&config);
    service.wait_for_status("/api/v1/operators/metro", 200);
    let keys = |level| json!({"destination": "desk", "operator": "metro", "level": level});
    let created = service.admin("POST /subscriptions", keys("major"), 201);
    assert_eq!(created["level"], "major");
    let problem = service.admin("POST /subscriptions", keys("loud"), 422);
    assert_eq!(problem["field"], "level");
}
