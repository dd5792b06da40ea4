//! What only the dumps of 0.2.0 and later have.

use super::kinds;
use super::scene::{HELD_TEAM, Release, Scene};
use crate::support::postgres;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Install};

fn scenes() -> impl Iterator<Item = Scene> {
    let mut releases = Release::all();
    releases.retain(Release::has_tram);
    assert!(!releases.is_empty());
    releases.into_iter().map(|it| Scene::restore(&it).0)
}

#[test]
fn an_open_question_can_be_answered_and_the_change_before_it_undone() {
    for scene in scenes() {
        let service = scene.resume();
        let di = scene.person(&service, HOME_TEAM, "UDI");
        di.say("stadium");
        assert_says(&di.say("list"), &["from Canal Wharf to Stadium"]);
        di.say("undo");
        assert_says(&di.say("list"), &["Shore Line"]);
        di.say("undo");
        assert_lacks(&di.say("list"), &["Shore Line", "Canal Wharf"]);
    }
}

#[test]
fn the_schedule_answers_without_a_download() {
    for scene in scenes() {
        let service = scene.resume();
        let rider = scene.person(&service, HOME_TEAM, "UNEW");
        let answer = rider.say("when is the next tram from Harbour to Mill tomorrow at 5am?");
        assert_says(&answer, &["5:10"]);
    }
}

#[test]
fn each_feeds_alert_ends_by_itself_and_only_for_the_riders_that_it_reached() {
    for scene in scenes() {
        let tram = scene.tram.as_ref().unwrap();
        let mail = &scene.channels.mail.inbox;
        let _service = scene.resume();
        tram.south.publish(&[]);
        mail.wait_for(Cleared, &tram.power);
        tram.north.wait_for_polls(3);
        assert_eq!(kinds(mail), [Cleared]);

        tram.north.publish(&[]);
        mail.wait_for(Cleared, &tram.closure);
        tram.north.wait_for_polls(2);
        assert_eq!(kinds(mail), [Cleared, Cleared]);
        let from_ash_to_birch = &scene.channels.ntfy.inbox;
        from_ash_to_birch.wait_for(Cleared, &tram.power);
        assert_eq!(kinds(from_ash_to_birch), [Cleared]);
    }
}

#[test]
fn a_held_destination_is_told_what_it_missed_once_the_app_is_added_again() {
    for scene in scenes() {
        let service = scene.resume();
        let inbox = scene.person(&service, HELD_TEAM, "UED").inbox();
        Install::complete(&service, &scene.channels.slack, HELD_TEAM);
        inbox.wait_for(New, &scene.tram.as_ref().unwrap().closure);
    }
}

/// No message can show this, since the tram has long gone.
#[test]
fn a_rides_news_can_still_be_read() {
    for scene in scenes() {
        let count = postgres::execute(&scene.database_url, "SELECT count(*) FROM rides");
        assert_eq!(count, ["1"]);
        let service = scene.resume();
        let why = service.command(&["why", "--trains", "phone"]).success();
        assert_says(&why, &["Mill"]);
        assert_lacks(&service.log(), &["cannot be read"]);
    }
}
