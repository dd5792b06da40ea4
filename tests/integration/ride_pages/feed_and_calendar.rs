//! A ride as an Atom feed and as a calendar.

use jiff::{SignedDuration, Timestamp};

use super::{RIDE, between, body_with, headers, ride_when, start, suspension};
use crate::support::prelude::*;

#[test]
fn an_entry_of_the_feed_and_of_the_calendar_is_updated_and_never_repeated() {
    let works = Alert::new("1", "Track work, at night; <b>&amp; more")
        .on("red")
        .starting_in_days(3);
    let delay = Alert::new("2", "Delays of 15 minutes after a signal fault").on("red");
    let feed = Feed::start(&[&works, &delay]);
    let service = start(Config::fresh(), &feed, "");
    let (atom, ics) = (format!("/ride.atom?{RIDE}"), format!("/ride.ics?{RIDE}"));
    let ids = |feed: &str| {
        roxmltree::Document::parse(feed).unwrap();
        let mut ids = Vec::from_iter(
            between(feed, "<entry><id>", "<")
                .into_iter()
                .map(String::from),
        );
        ids.sort();
        ids
    };
    let field =
        |calendar: &str, name: &str| between(calendar, &format!("\r\n{name}:"), "\r\n").concat();

    ride_when(&service, RIDE, "minor");
    let first_feed = body_with(&service, &atom, "signal fault");
    let first_calendar = body_with(&service, &ics, "Track work");
    assert_eq!(ids(&first_feed).len(), 2);
    assert_eq!(first_calendar.matches("BEGIN:VEVENT").count(), 1);
    assert_says(&first_calendar, &["SUMMARY:Track work\\, at night\\;"]);
    feed.wait_for_polls(3);
    assert_eq!(
        [service.get(&atom).body, service.get(&ics).body],
        [&*first_feed, &*first_calendar]
    );

    let moved = Alert::new("1", &works.adding("Buses replace trains.").header);
    feed.publish(&[&moved.on("red").starting_in_days(4)]);
    let second_feed = body_with(&service, &atom, "Ended: Delays");
    let second_calendar = body_with(&service, &ics, "Buses");
    assert_eq!(ids(&second_feed), ids(&first_feed));
    assert_eq!(
        field(&second_calendar, "UID"),
        field(&first_calendar, "UID")
    );
    assert!(field(&second_calendar, "SEQUENCE") > field(&first_calendar, "SEQUENCE"));
    assert!(field(&second_calendar, "DTSTART") > field(&first_calendar, "DTSTART"));

    feed.publish(&[]);
    let last_calendar = body_with(&service, &ics, "STATUS:CANCELLED");
    assert_eq!(field(&last_calendar, "UID"), field(&first_calendar, "UID"));
    assert!(field(&last_calendar, "SEQUENCE") > field(&second_calendar, "SEQUENCE"));
    // Work that was called off did not happen.
    let past = &ride_when(&service, RIDE, "clear")["past_incidents"];
    assert_eq!(headers(past), [delay.header.as_str()]);
}

#[test]
fn nightly_work_is_past_present_and_planned_and_each_night_keeps_its_event() {
    let now = Timestamp::now();
    let at = |hours| (now + SignedDuration::from_hours(hours)).to_string();
    let on_days = |days: &[i64]| {
        let add = |alert: Alert, day: &i64| alert.during(&at(24 * day - 2), &at(24 * day + 2));
        days.iter()
            .fold(suspension("No trains during track work"), add)
    };
    let feed = Feed::start(&[&on_days(&[-30, -5, -3, 0, 7])]);
    let service = start(Config::fresh(), &feed, "");
    let ride = ride_when(&service, RIDE, "disrupted");
    assert_eq!(ride["incidents"].as_array().unwrap().len(), 1);
    let page = service.get(&format!("/ride?{RIDE}")).body;
    let part = |id: &str| between(&page, &format!(r#"id="{id}">"#), "</section>").concat();
    assert_eq!(
        ["now", "planned", "past"].map(|id| part(id).matches("<li").count()),
        [1, 1, 2]
    );
    assert_eq!(part("past").matches("4 hours").count(), 2, "{page}");

    let events = || {
        let calendar = service.get(&format!("/ride.ics?{RIDE}")).body;
        let [ids, starts] = ["UID:", "DTSTART:"].map(|name| between(&calendar, name, "\r\n"));
        Vec::from_iter(
            ids.iter()
                .zip(starts)
                .map(|(id, start)| format!("{id} {start}")),
        )
    };
    let before = events();
    assert_eq!(before.len(), 4);
    feed.publish(&[&on_days(&[0, 7, 9])]);
    eventually("the nights that are over have gone", || events().len() == 3);
    assert_eq!(events()[..2], before[2..]);

    let (incident, _) = before[3].split_once('-').unwrap();
    let (_, start) = before[3].split_once(' ').unwrap();
    feed.publish(&[&on_days(&[7])]);
    eventually("the only night goes by its incident", || {
        events() == [format!("{incident}@linewatch {start}")]
    });
}

#[test]
fn a_calendar_and_a_feed_are_refused_and_not_empty_until_something_is_known() {
    let feed = Feed::start(&[]);
    feed.fail(Reply::status(500));
    let service = start(Config::fresh(), &feed, "");
    let files = ["atom", "ics"].map(|it| format!("/ride.{it}?{RIDE}"));
    assert_lacks(
        &body_with(&service, &format!("/ride?{RIDE}"), "Unknown"),
        &["Nothing is announced"],
    );
    assert_eq!(files.each_ref().map(|it| service.get(it).status), [503; 2]);
    feed.recover();
    files.iter().for_each(|it| service.wait_for_status(it, 200));
}
