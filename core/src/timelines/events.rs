//! The keys of the events that are about no incident.

use jiff::civil::date;
use serde_json::{Value, json};

use super::harness::{Timeline, WEBHOOK};
use crate::transit::Lapse;
use crate::{commute, message};

fn first_event(keys: &str) -> Value {
    let mut t = Timeline::of("Mon 2 Mar 07:15", &[("me", WEBHOOK, keys)]);
    t.poll();
    let plan = commute::plan(t.situation("me"));
    serde_json::from_str(&message::event(&plan.messages[0])).unwrap()
}

#[test]
fn a_report_has_the_name_of_its_subscription() {
    let event = first_event("name = 'work'\nwhen = ['weekdays 08:00-09:00']\nreport_at = '07:15'");
    assert_eq!(event["type"], "subscription.report");
    assert_eq!(event["data"]["name"], "work");
}

#[test]
fn a_ride_that_the_timetable_lacks_is_an_object() {
    let rides = |keys| first_event(keys)["data"]["rides"].clone();
    assert_eq!(
        rides("from = 'Ash'\nto = 'Airport'"),
        json!([{"from": "Ash", "to": "Airport", "direction": null}])
    );
    assert_eq!(
        rides("from = 'Ash'\nto = 'Elm'\ndirection = 1"),
        json!([{"from": "Ash", "to": "Elm", "direction": 1}])
    );
}

#[test]
fn a_lapse_gives_its_day_as_the_api_does() {
    let day = date(2027, 1, 4);
    assert_eq!(
        json!([Lapse::NotBegun { first: day }, Lapse::RunOut { last: day }]),
        json!([
            {"cause": "not-begun", "first_day": "2027-01-04"},
            {"cause": "run-out", "last_day": "2027-01-04"},
        ])
    );
}
