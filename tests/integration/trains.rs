//! The rider's own train, through the real service.

use std::process::Stdio;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::feed::{gtfs_zip, gzip};
use crate::support::inbox::Inbox;
use crate::support::prelude::*;
use crate::support::process::Process;
use crate::support::slack::{HOME_TEAM, Person, Transport};
use crate::support::trips::{cancelled, late, trip_feed};
use crate::support::{json_lines, scratch};

const TRIPS: &str = "/trips";

/// A metro on which t0 to t3 leave Mill every 15 minutes, t1 in 25 minutes, and take 20 to Quay.
struct Metro {
    feed: Feed,
    /// When t1 leaves.
    leaves: Timestamp,
    gtfs: String,
}

/// The calls of a trip. Their times may pass 24:00.
fn calls(trip: &str, stops: [(&str, Timestamp); 2], midnight: Timestamp) -> [String; 2] {
    let mut sequence = 0;
    stops.map(|(stop, at)| {
        sequence += 1;
        let minutes = at.duration_since(midnight).as_mins();
        let time = format!("{:02}:{:02}:00", minutes / 60, minutes % 60);
        format!("{trip},{stop},{sequence},{time},{time}")
    })
}

fn timetable(prefix: &str, [from, to]: [(&str, &str); 2], first: Timestamp) -> String {
    let midnight = Timestamp::from_second(first.as_second() / 86_400 * 86_400).unwrap();
    let mut trips = vec!["route_id,trip_id".to_owned()];
    let mut times = vec!["trip_id,stop_id,stop_sequence,arrival_time,departure_time".to_owned()];
    for number in 0..4 {
        let id = format!("{prefix}{number}");
        let leaves = first + minutes(number * 15);
        trips.push(format!("r7,{id}"));
        times.extend(calls(
            &id,
            [(from.0, leaves), (to.0, leaves + minutes(20))],
            midnight,
        ));
    }
    let stops = [from, to].map(|(id, name)| format!("{id},{name}"));
    let zip = gtfs_zip(&[
        ("agency.txt", &["agency_name,agency_timezone", "Metro,UTC"]),
        (
            "routes.txt",
            &["route_id,route_long_name,route_type", "r7,Red Line,1"],
        ),
        ("stops.txt", &["stop_id,stop_name", &stops[0], &stops[1]]),
        (
            "trips.txt",
            &Vec::from_iter(trips.iter().map(String::as_str)),
        ),
        (
            "stop_times.txt",
            &Vec::from_iter(times.iter().map(String::as_str)),
        ),
    ]);
    scratch::file("gtfs.zip", zip)
}

fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

impl Metro {
    fn start() -> Self {
        let leaves =
            Timestamp::from_second(Timestamp::now().as_second() / 60 * 60).unwrap() + minutes(25);
        let metro = Self {
            feed: Feed::start(&[]),
            gtfs: timetable("t", [("ml", "Mill"), ("qy", "Quay")], leaves - minutes(15)),
            leaves,
        };
        metro.says(&[]);
        metro
    }

    /// The other trips are on time.
    fn says(&self, updates: &[Value]) {
        let is_listed = |id: &&str| updates.iter().any(|it| it["trip"]["trip_id"] == *id);
        let others = ["t0", "t1", "t2", "t3"]
            .into_iter()
            .filter(|id| !is_listed(id));
        let all = Vec::from_iter(others.map(|id| late(id, 0)).chain(updates.iter().cloned()));
        self.serves(Reply::status(200).text(&trip_feed(&Timestamp::now().to_string(), &all)));
    }

    fn serves(&self, reply: Reply) {
        self.feed.serve(TRIPS, reply);
    }

    fn add_to(&self, config: Config) -> Config {
        let (gtfs, url) = (&self.gtfs, self.feed.url(TRIPS));
        let keys = format!(
            "gtfs = {gtfs:?}\ntrip_updates = {url:?}\ntrip_interval = '1s'\ninterval = '1s'"
        );
        config.operator_at("metro", &self.feed.alerts_url(), &keys)
    }

    /// So many minutes after t1 leaves, as messages write it.
    fn clock(&self, after: i64) -> String {
        (self.leaves + minutes(after))
            .strftime("%-H:%M")
            .to_string()
    }

    fn ride(&self) -> String {
        format!(
            "from = 'Mill'\nto = 'Quay'\nwhen = ['daily {}']",
            self.clock(0)
        )
    }

    fn trip_polls(&self) -> usize {
        let requests = self.feed.requests();
        requests.iter().filter(|it| it.path == TRIPS).count()
    }

    #[track_caller]
    fn wait_for_trip_polls(&self, count: usize) {
        let total = self.trip_polls() + count;
        eventually("the trip feed is polled", || self.trip_polls() >= total);
    }
}

#[track_caller]
fn wait_for(inbox: &Inbox, parts: &[&str]) {
    eventually(&format!("{} has {parts:?}", inbox.name()), || {
        inbox.has(parts)
    });
}

fn one_rider(metro: &Metro, inbox: &Webhook) -> Config {
    let config = metro.add_to(Config::fresh()).webhook("me", inbox);
    config.subscribe_with("me", "metro", &metro.ride())
}

#[test]
fn a_cancellation_and_its_end_reach_every_channel_and_why_explains_them() {
    let metro = Metro::start();
    let channels = Channels::start();
    let [slack, ..] = Channels::IDS;
    let mut config = channels.add_to(metro.add_to(Config::fresh().with_admin_token()));
    for id in Channels::IDS {
        config = config.subscribe_with(id, "metro", &format!("{}\nlate = '10m'", metro.ride()));
    }
    let service = Service::start(&config);
    metro.wait_for_trip_polls(3);
    assert_eq!(sql(&config, "SELECT count(*) FROM rides"), ["0"]);

    metro.says(&[cancelled("t1")]);
    let [earlier, own, next, arrival] = [-15, 0, 15, 35].map(|after| metro.clock(after));
    let advice = format!(
        "Your {own} from Mill is cancelled. The {earlier} is on time, and the {next} gets you to \
         Quay at {arrival}."
    );
    for inbox in channels.inboxes() {
        wait_for(inbox, &[&advice]);
    }
    let why = service.command(&["why", "--trains", slack]).success();
    assert_says(&why, &["its train", &advice]);
    let written = sql(&config, "SELECT xmin FROM rides ORDER BY subscription");
    metro.wait_for_trip_polls(3);
    assert_eq!(
        sql(&config, "SELECT xmin FROM rides ORDER BY subscription"),
        written
    );

    metro.says(&[]);
    for inbox in channels.inboxes() {
        wait_for(inbox, &[&format!("Your {own} from Mill is on time")]);
        assert_eq!(inbox.messages().len(), 2, "{}", inbox.name());
    }
    let events = channels.signed.inbox.messages();
    let types = Vec::from_iter(events.iter().map(|it| it.payload["type"].clone()));
    assert_eq!(types, ["trip.disrupted", "trip.recovered"]);
    assert_eq!(events[0].payload["data"]["seconds_lost"], 900);
    let posts = channels.slack_channel.messages();
    assert_eq!(posts[1].payload["thread_ts"], json!(posts[0].id));
    eventually("the first message is edited", || {
        channels
            .slack
            .edits()
            .iter()
            .any(|it| it.text.contains("on time after all"))
    });
    let log = service.admin_get("/deliveries");
    assert_says(&log.to_string(), &[r#""kind":"trip""#]);
    for delivery in log["items"].as_array().unwrap() {
        assert_eq!(delivery["operator"], json!(null), "{delivery}");
    }
}

#[test]
fn a_takeover_and_the_loss_of_the_live_times_repeat_nothing() {
    let metro = Metro::start();
    metro.says(&[late("t1", 12)]);
    let me = Webhook::slack();
    let config = one_rider(&metro, &me);
    let mut first = Service::start(&config);
    wait_for(&me.inbox, &["running 12 minutes late"]);
    eventually("the message is settled", || {
        sql(&config, "SELECT count(*) FROM threads") == ["1"]
    });

    let _second = Service::start(&config);
    first.kill();
    // As PostgreSQL does after a crash.
    sql(&config, "TRUNCATE predictions, trip_demand");
    metro.wait_for_trip_polls(4);
    assert_eq!(me.inbox.messages().len(), 1);

    metro.says(&[cancelled("t1")]);
    wait_for(&me.inbox, &["Update", "is cancelled"]);
    assert_eq!(me.inbox.messages().len(), 2);
}

#[test]
fn a_broken_huge_or_stale_trip_feed_costs_only_the_live_times() {
    let metro = Metro::start();
    metro.says(&[late("t1", 12)]);
    let me = Webhook::slack();
    let config = one_rider(&metro, &me);
    let service = Service::start(&config);
    wait_for(&me.inbox, &["running 12 minutes late"]);

    let shown = || service.public_get("/operators/metro")["trip_feeds"][0].clone();
    let live = shown();
    assert_eq!(live["state"], "live");
    assert_eq!(live["matched"], live["trips"]);
    assert!(live["trips"].as_u64() >= Some(1), "{live}");
    assert!(live["polled_at"].is_string() && live["feed_updated_at"].is_string());

    let old = trip_feed(
        &(Timestamp::now() - minutes(6)).to_string(),
        &[late("t1", 0)],
    );
    let huge = gzip(&vec![b' '; 40 << 20]);
    for (reply, state, words) in [
        (
            Reply::status(200).text("<html>Down for repairs</html>"),
            "failing",
            "HTML",
        ),
        (Reply::status(200).text(&old), "stale", "old when polled"),
        (
            Reply::status(200).body("application/octet-stream", huge),
            "failing",
            "max_size",
        ),
    ] {
        metro.serves(reply);
        eventually(&format!("status says {words}"), || {
            let status = service.command(&["status"]).success();
            status.contains(state)
                && status.contains(words)
                && status.contains("1 of 1 feed healthy")
        });
        assert_eq!(service.public_get("/operators/metro")["live_times"], state);
        let feed = shown();
        assert_eq!(feed["state"], state);
        assert_eq!(feed["last_error"].is_string(), state == "failing");
    }
    assert_says(
        &service.get("/metrics").body,
        &["trip_feed_faulty{operator=\"metro\"} 1"],
    );
    let alert = Alert::new("a", "Red Line trains are held by a signal fault").on("r7");
    metro.feed.publish(&[&alert]);
    me.inbox.wait_for(New, &alert);
    assert_eq!(me.inbox.messages().len(), 2);
}

#[test]
fn a_trip_feed_is_fetched_only_once_somebody_asks_and_any_replica_answers() {
    let metro = Metro::start();
    metro.says(&[cancelled("t0"), late("t1", 12)]);
    let slack = Slack::start();
    let config = metro
        .add_to(Config::fresh())
        .slack_app(&slack, &Slack::single_workspace_keys())
        .destination("line", "console", "")
        .subscribe_with("line", "metro", "routes = ['Red Line']")
        .destination("off", "console", "")
        .subscribe_with("off", "metro", &format!("{}\nlate = 'off'", metro.ride()));
    let mut owner = Service::start(&config);
    owner.wait_for_timetable();
    let other = Service::start(&config);
    other.wait_for_status("/readyz", 200);
    metro.feed.wait_for_polls(3);
    assert_eq!(metro.trip_polls(), 0);
    assert_eq!(other.public_get("/operators/metro")["live_times"], "idle");

    for service in [&other, &owner] {
        let person = Person::new(
            &slack,
            Transport::Http(service.url("/slack/events")),
            HOME_TEAM,
            "U0RIDER",
        );
        let moved = format!("now {}", (metro.leaves + minutes(12)).strftime("%H:%M"));
        let next = person.say("next train from Mill to Quay");
        assert_says(&next, &["Red Line, cancelled", &moved, "leaves on time"]);
        let asked = format!(
            "is the {} from Mill to Quay late?",
            metro.leaves.strftime("%-I:%M%P")
        );
        assert_says(
            &person.say(&asked),
            &["some disruption", "running 12 minutes late"],
        );
    }
}

#[test]
fn a_ride_that_starts_where_there_is_no_trip_feed_hears_of_its_connection() {
    let metro = Metro::start();
    metro.says(&[cancelled("t2")]);
    let buses = Feed::start(&[]);
    let bus_leaves = metro.leaves - minutes(10);
    let gtfs = timetable("b", [("hm", "Home"), ("ml", "Mill")], bus_leaves);
    let me = Webhook::teams();
    let commute = format!(
        "destination = 'me'\nwhen = ['daily {}']\nlegs = [
            {{ operator = 'buses', from = 'Home', to = 'Mill' }},
            {{ operator = 'metro', from = 'Mill', to = 'Quay' }}]",
        metro.clock(-10)
    );
    let config = (metro.add_to(Config::fresh()).webhook("me", &me))
        .operator_at("buses", &buses.alerts_url(), &format!("gtfs = {gtfs:?}"))
        .table("[[subscriptions]]", &commute);
    let _services = [Service::start(&config), Service::start(&config)];
    let connection = format!("The {} from Mill is cancelled", metro.clock(15));
    wait_for(
        &me.inbox,
        &[&connection, &format!("Quay at {}", metro.clock(50))],
    );
}

#[test]
fn a_deleted_incident_message_does_not_hold_up_the_reply_about_the_train() {
    let metro = Metro::start();
    let alert = Alert::new("a", "Red Line trains are held by a signal fault").on("r7");
    metro.feed.publish(&[&alert]);
    let slack = Slack::start();
    let channel = slack.channel("C0COMMUTE");
    let config = (metro.add_to(Config::fresh()).slack(&slack))
        .slack_channel("me", "C0COMMUTE")
        .subscribe_with("me", "metro", &metro.ride());
    let _service = Service::start(&config);
    let root = channel.wait_for(New, &alert);
    eventually("the message is settled", || {
        sql(&config, "SELECT count(*) FROM threads") == ["1"]
    });

    slack.fail_next(Slack::error("thread_not_found"));
    metro.says(&[cancelled("t1")]);
    wait_for(&channel, &["is cancelled"]);
    let requests = Vec::from_iter(slack.requests().iter().map(|it| it.json().unwrap()));
    let is_of_train = |it: &&Value| it.to_string().contains("is cancelled");
    let threads = Vec::from_iter(
        requests
            .iter()
            .filter(is_of_train)
            .map(|it| &it["thread_ts"]),
    );
    assert_eq!(threads, [&json!(root.id), &Value::Null]);
}

fn with_no_alerts(metro: &Metro, config: Config) -> Config {
    let (gtfs, url) = (&metro.gtfs, metro.feed.url(TRIPS));
    let keys = format!(
        "id = 'metro'\nurl = ''\ngtfs = {gtfs:?}\ntrip_updates = {url:?}\ntrip_interval = '1s'"
    );
    config.table("[[operators]]", &keys)
}

#[test]
fn with_no_feed_of_alerts_a_rider_hears_of_their_train_and_nothing_is_failing() {
    let metro = Metro::start();
    metro.says(&[cancelled("t1")]);
    let hook = Webhook::slack();
    let config = with_no_alerts(&metro, Config::fresh()).webhook("me", &hook);
    let mut service = Service::start(&config.subscribe_with("me", "metro", &metro.ride()));
    service.wait_for_log(&["metro publishes no alerts"]);
    wait_for(&hook.inbox, &["cancelled"]);
    let operator = service.public_get("/operators/metro");
    assert_eq!(operator["state"], "no-alerts");
    assert_eq!(operator["feeds"], json!([]));
    assert_says(&service.command(&["status"]).success(), &["no-alerts"]);
    let board = service.get("/").body;
    assert_says(&board, &["Silence does not mean good service"]);
    assert_lacks(&board, &["No incidents reported"]);
}

#[test]
fn with_no_feed_of_alerts_only_live_times_make_a_ride_clear() {
    let metro = Metro::start();
    let config = with_no_alerts(&metro, Config::default());
    let file = scratch::file("linewatch.toml", &config.text);
    let commute = format!("Mill to Quay daily {}", metro.leaves.strftime("%-I:%M%P"));
    let chat = || {
        let args = ["chat", "--config", &file, "--json"];
        let mut chat = Process::spawn_reading(&args, &[], Stdio::piped());
        chat.write(format!("{commute}\nstatus\nis the Red Line running?\n").as_bytes());
        chat.end_input();
        json_lines(&chat.finish().success())
    };
    let answers = chat();
    let reply = answers[0]["reply"].as_str().unwrap();
    assert_says(reply, &["publishes no alerts", "late or cancelled"]);
    assert_eq!(answers[1]["verdict"], "clear", "{}", answers[1]);
    assert_eq!(answers[2]["verdict"], "unknown");

    let no_trips = trip_feed(&Timestamp::now().to_string(), &[]);
    for reply in [Reply::status(200).text(&no_trips), Reply::status(503)] {
        metro.serves(reply);
        assert_eq!(chat()[1]["verdict"], "unknown");
    }
}
