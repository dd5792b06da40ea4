//! What an earlier release stored opens, whole, in this one. `answers` checks what it said.
//!
//! The tests look at the data only through the API, chat and the messages that are sent, so they
//! hold for any schema.

mod answers;
mod proxy;
mod saving;
mod scene;
mod since_0_2_0;
mod tram;

use std::fs;

use serde_json::Value;

use self::scene::{OAUTH_TEAM, Release, Scene, dumps, events_at, input};
use crate::support::api::values_of;
use crate::support::inbox::{Inbox, Kind};
use crate::support::postgres;
use crate::support::prelude::*;
use crate::support::scratch;
use crate::support::slack::{HOME_TEAM, Person, Transport};

fn kinds(inbox: &Inbox) -> Vec<Kind> {
    inbox
        .messages()
        .iter()
        .map(|message| message.kind)
        .collect()
}

#[test]
fn subscriptions_keep_their_ids_through_the_upgrade_and_a_restart() {
    for release in Release::all() {
        let saved: Value = serde_json::from_str(&release.read("api.json")).unwrap();
        let saved_ids = values_of(&saved["GET /subscriptions"], "id");
        let (scene, _) = Scene::restore(&release);
        let mut service = scene.resume();
        assert_eq!(
            values_of(&service.admin_get("/subscriptions"), "id"),
            saved_ids
        );

        service.stop(SIGTERM);
        service.start_again();
        scene.metro.wait_for_polls(2);
        assert_eq!(
            values_of(&service.admin_get("/subscriptions"), "id"),
            saved_ids
        );
    }
}

#[test]
fn people_find_their_subscriptions_in_chat() {
    for release in Release::all() {
        let (scene, _) = Scene::restore(&release);
        let service = scene.resume();

        let ada = scene
            .person(&service, HOME_TEAM, "UADA")
            .living_in("Europe/Oslo");
        let commutes = [
            "from Park Street to Quay",
            "Blue Line",
            "07:30-09:30",
            "Europe/Oslo",
        ];
        assert_says(&ada.say("list"), &commutes);
        assert_says(&ada.say("why signal fault"), &["Last told"]);
        assert_says(&ada.say("why flooding"), &["muted"]);
        assert_says(&ada.say("subscribe metro blue"), &["already subscribed"]);

        let bo = scene.person(&service, HOME_TEAM, "UBO");
        assert_says(&bo.say("list"), &["Museum", "paused until"]);

        let cy = scene
            .person(&service, OAUTH_TEAM, "UCY")
            .in_channel("C0SHARED");
        assert_says(&cy.say("list"), &["Red Line"]);
    }
}

#[test]
fn only_what_was_in_flight_is_sent_again() {
    for release in Release::all() {
        let (scene, outside) = Scene::restore(&release);
        let channels = &scene.channels;
        let mut service = scene.resume();
        // A clean stop finishes every send that has begun.
        service.stop(SIGTERM);

        let [event] = &channels.signed.requests()[..] else {
            panic!("`signage` got {:?}", events_at(&channels.signed));
        };
        assert_eq!(event.header("webhook-id"), Some(&*outside.unanswered_id));
        assert_eq!(event.body, outside.unanswered_body);

        // A card has no id to show whether it arrived, so the incident is told once more.
        assert_eq!(channels.teams.inbox.story(&scene.alerts.bridge).len(), 1);
        assert_eq!(channels.teams.request_count(), 1);

        for inbox in scene.slack_inboxes() {
            assert_eq!(kinds(&inbox), [], "{}", inbox.name());
        }
        assert_eq!(channels.slack_webhook.request_count(), 0);
        assert_eq!(channels.ntfy.request_count(), 0);
        assert_eq!(channels.mail.request_count(), 0);
        assert_eq!(scene.partner.request_count(), 0);
        assert_eq!(scene.pager.request_count(), 0);
        assert_eq!(service.output(), "");
    }
}

/// The stand-ins refuse a wrong token or signature, so this also shows that the encrypted token of
/// `OAUTH_TEAM`, and the encrypted URL and secret of `partner`, still open.
#[test]
fn all_clears_go_to_the_old_threads_unless_they_are_muted() {
    for release in Release::all() {
        let (scene, outside) = Scene::restore(&release);
        let alerts = &scene.alerts;
        let channels = &scene.channels;
        let service = scene.resume();
        scene.metro.publish(&[]);

        for (inbox, root) in scene.slack_inboxes().iter().zip(&outside.slack_roots) {
            let all_clear = inbox.wait_for(Cleared, &alerts.signal);
            assert_eq!(all_clear.payload["thread_ts"], *root, "{}", inbox.name());
            eventually("the first message is edited", || {
                let edits = channels.slack.edits();
                edits
                    .iter()
                    .any(|edit| edit.id.as_ref() == Some(root) && edit.kind == Cleared)
            });
        }
        for inbox in [&channels.slack_webhook.inbox, &scene.partner.inbox] {
            inbox.wait_for(Cleared, &alerts.signal);
        }
        channels.teams.inbox.wait_for(Cleared, &alerts.bridge);
        for alert in [&alerts.signal, &alerts.flood, &alerts.works, &alerts.bridge] {
            channels.signed.inbox.wait_for(Cleared, alert);
        }
        scene.metro.wait_for_polls(2);

        // Ada was told of the flood too, and muted it.
        for inbox in scene.slack_inboxes() {
            assert_eq!(kinds(&inbox), [Cleared], "{}", inbox.name());
        }
        assert_eq!(kinds(&channels.slack_webhook.inbox), [Cleared]);
        assert_eq!(kinds(&scene.partner.inbox), [Cleared]);
        assert_eq!(channels.signed.inbox.story(&alerts.tree), []);
        assert_eq!(service.output(), "");
    }
}

#[test]
fn those_who_were_told_of_an_outage_hear_of_its_end() {
    for release in Release::all() {
        let (scene, _) = Scene::restore(&release);
        let service = scene.resume();
        let outage = service.public_get("/operators/rail");
        scene.rail.recover();
        service.admin("POST /operators/rail/poll", "", 202);

        scene.pager.wait_for_requests(1);
        let event = &events_at(&scene.pager)[0];
        assert_eq!(event["type"], "feed.recovered");
        assert_eq!(event["data"]["failing_since"], outage["failing_since"]);
        let notice = eventually_some("the riders of `rail` are told", || {
            scene.channels.slack_channel.messages().pop()
        });
        assert_says(&notice.text, &["rail: alerts available again"]);
    }
}

#[test]
fn rides_and_pauses_still_choose_who_hears_of_a_new_alert() {
    let on_the_ride = Alert::new("crowds", "Crowding is delaying boarding")
        .on("Red")
        .at("museum");
    let past_its_end = Alert::new("wires", "Overhead wires are damaged")
        .with_no_service()
        .on("Red")
        .at("hill");
    for release in Release::all() {
        let (scene, _) = Scene::restore(&release);
        let service = scene.resume();
        let [whole_line, ada, _] = scene.slack_inboxes();
        let paused = scene.person(&service, HOME_TEAM, "UBO").inbox();

        scene.publish_as_dumped(&[&past_its_end]);
        whole_line.wait_for(New, &past_its_end);
        scene.publish_as_dumped(&[&past_its_end, &on_the_ride]);

        // They name the same ride in chat, by the API and in the file.
        for rider in [
            &ada,
            &scene.partner.inbox,
            &scene.channels.slack_webhook.inbox,
        ] {
            rider.wait_for(New, &on_the_ride);
            assert_eq!(kinds(rider), [New], "{}", rider.name());
        }
        scene.metro.wait_for_polls(2);
        assert_eq!(kinds(&paused), []);
        assert_eq!(service.output(), "");
    }
}

#[test]
fn a_station_that_is_renamed_during_the_upgrade_is_still_followed() {
    let on_the_ride = Alert::new("crowds", "Crowding is delaying boarding")
        .on("Red")
        .at("museum");
    let timetable = scratch::folder();
    for table in fs::read_dir(input("timetable")).unwrap() {
        let table = table.unwrap();
        let text = fs::read_to_string(table.path()).unwrap();
        let renamed = text.replace("Park Street", "Civic Centre");
        fs::write(timetable.join(table.file_name()), renamed).unwrap();
    }
    for release in Release::all() {
        let (scene, _) = Scene::restore(&release);
        let mut service = scene.resume_with(&scene.config(timetable.to_str().unwrap()));
        service.wait_for_timetable();
        scene.publish_as_dumped(&[&on_the_ride]);

        let [_, ada, _] = scene.slack_inboxes();
        for rider in [&ada, &scene.partner.inbox] {
            rider.wait_for(New, &on_the_ride);
            assert_eq!(kinds(rider), [New], "{}", rider.name());
        }
    }
}

/// A 0.1.0 replica that is still running makes these writes until its next heartbeat, and its
/// operators go on trying after that.
#[test]
fn the_writes_of_0_1_0_are_refused_after_the_upgrade() {
    let release = Release(dumps().join("0.1.0"));
    let (scene, _) = Scene::restore(&release);
    let query = |statement: &str| postgres::execute(&scene.database_url, statement);
    let old_routines = "SELECT proname FROM pg_proc WHERE proname ~ '_[0-9a-f]{16}_[0-9]+$'";
    assert_eq!(query(old_routines).len(), 3);
    let _service = scene.resume();

    assert_eq!(query(old_routines), [""; 0]);
    assert_eq!(
        query("SELECT max(oldest_reader) > 1 FROM migrations"),
        ["t"]
    );
    for write in [
        "UPDATE operators SET health = '{}', failing_since = NULL",
        "UPDATE networks SET source = ''",
        "INSERT INTO subscriptions (id, destination, operator, origin, spec)
         SELECT 1, 2, 3, 4, NULL",
        "UPDATE subscriptions SET spec = spec",
    ] {
        let outcome = query(&format!(
            "DO $$ BEGIN {write}; RAISE 'it was accepted';
             EXCEPTION WHEN undefined_column OR undefined_table THEN NULL; END $$;
             SELECT 'refused'"
        ));
        assert_eq!(outcome, ["refused"]);
    }
}

/// `0.1.0.sql` is a smaller dump with a deployment of its own, none of which may change.
#[test]
fn the_first_dump_opens_and_its_threads_go_on() {
    let open = Alert::new("open", "Trains are late after a signal fault at Quay").on("Red");
    let feed = Feed::start(&[&open]);
    let channels = Channels::start();
    let slack = &channels.slack;

    let url = Postgres::shared().create_database();
    postgres::execute(
        &url,
        &fs::read_to_string(dumps().join("0.1.0.sql")).unwrap(),
    );
    let key = "k".repeat(32);
    let database = format!("url = {url:?}\nretention = \"3650d\"\nencryption_key = {key:?}");
    // The timetable is gone, so names can only come from the dump.
    let timetable = feed.serve("/gtfs.zip", Reply::status(404));
    let config = Config::with_default_lease(&database)
        .slack_app(slack, &Slack::single_workspace_keys())
        .operator_at(
            "metro",
            &feed.alerts_url(),
            &format!("gtfs = {timetable:?}"),
        )
        .webhook("office", &channels.slack_webhook)
        .webhook("signage", &channels.signed)
        .subscribe("office", "metro")
        .subscribe("signage", "metro");
    let root = "1800000000.000010";
    slack.add_to_history(HOME_TEAM, "DRIDER", root);
    let service = Service::start(&config);
    let transport = Transport::Http(service.url("/slack/events"));
    let rider = Person::new(slack, transport, HOME_TEAM, "URIDER");
    service.wait_for_status("/readyz", 200);
    feed.wait_for_polls(3);

    assert_says(&rider.say("list"), &["from Park Street to Quay"]);
    assert_says(&rider.say("why signal fault"), &["Last told"]);
    let ended = values_of(&service.public_get("/incidents?state=ended"), "header");
    assert_eq!(ended, ["Buses replace the ferry while fog lasts"]);

    feed.publish(&[]);
    let reply = rider.inbox().wait_for(Cleared, &open);
    assert_eq!(reply.payload["thread_ts"], root);
    for inbox in [&channels.slack_webhook.inbox, &channels.signed.inbox] {
        inbox.wait_for(Cleared, &open);
        assert_eq!(kinds(inbox), [Cleared], "{}", inbox.name());
    }
}
