//! `linewatch init`, with its answers piped in. All operators here are on loopback.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Stdio;

use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::process::{Outcome, Process, linewatch_with_env};
use crate::support::scratch;

const RIDE: [&str; 3] = ["Zq Trams", "Mill to Quay", "weekdays 8-9am"];

/// Zqville has trams, and buses with no timetable. Zqkeyton needs a key, and the timetable of
/// Zqdownton is on a server of its own.
struct Town {
    feed: Feed,
    other_server: Feed,
    /// A request for a built-in operator would end here.
    proxy: Feed,
    catalog: String,
    file: PathBuf,
}

fn timetable() -> Vec<u8> {
    let routes = [
        "route_id,route_long_name,route_type",
        "Red,Red Line,1",
        "Blue,Blue Line,1",
    ];
    let stops = ["stop_id,stop_name", "ml,Mill", "hub,Hub", "qy,Quay"];
    let trips = [
        "route_id,trip_id,direction_id",
        "Red,a,0",
        "Red,b,1",
        "Blue,c,0",
        "Blue,d,1",
    ];
    let calls = [
        "trip_id,stop_id,stop_sequence",
        "a,ml,1\na,hub,2\nb,hub,1\nb,ml,2",
        "c,hub,1\nc,qy,2\nd,qy,1\nd,hub,2",
    ];
    gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &calls),
    ])
}

impl Town {
    fn start() -> Self {
        let [feed, other_server, proxy] = [(); 3].map(|()| Feed::start(&[]));
        let [gtfs, other_gtfs] = [&feed, &other_server].map(|server| {
            let zip = Reply::status(200).body("application/zip", timetable());
            format!("gtfs = '{}'", server.serve("/gtfs.zip", zip))
        });
        let entry = |id: &str, name: &str, city: &str, more: &str| {
            format!(
                "[[operators]]\nid = '{id}'\nname = '{name}'\ncity = '{city}'\n\
                 timezone = 'Europe/Paris'\nurl = '{}'\n{more}\n",
                feed.alerts_url()
            )
        };
        let key = "key = { variable = 'ZQ_KEY', query = 'k' }\nkey_url = 'https://example.org/k'";
        let entries = [
            entry("zqtram", "Zq Trams", "Zqville", &gtfs),
            entry("zqbus", "Zq Buses", "Zqville", ""),
            entry("zqdown", "Down Lines", "Zqdownton", &other_gtfs),
            entry("zqkey", "Key Lines", "Zqkeyton", &format!("{gtfs}\n{key}")),
        ];
        Self {
            catalog: scratch::file("catalog.toml", entries.concat()),
            file: scratch::folder().join("mine.toml"),
            feed,
            other_server,
            proxy,
        }
    }

    fn path(&self) -> &str {
        self.file.to_str().unwrap()
    }

    fn begin(&self, answers: &[&str], variables: &[(&str, &str)]) -> Process {
        let proxy = self.proxy.url("");
        let guard = [("ALL_PROXY", proxy.as_str()), ("NO_PROXY", "127.0.0.1")];
        let variables = guard.iter().chain(variables);
        let variables = Vec::from_iter(variables.map(|&(name, it)| (name.into(), it.into())));
        let args = ["init", "--config", self.path(), "--catalog", &self.catalog];
        let mut process = Process::spawn_reading(&args, &variables, Stdio::piped());
        for answer in answers {
            process.write(format!("{answer}\n").as_bytes());
        }
        process
    }

    fn init(&self, answers: &[&str]) -> Outcome {
        let mut process = self.begin(answers, &[]);
        process.end_input();
        let outcome = process.finish();
        assert_eq!(self.proxy.request_count(), 0);
        outcome
    }

    /// Returns the text of a file that `validate` accepts, and removes it.
    #[track_caller]
    fn take_valid_file(&self) -> String {
        linewatch_with_env(&["validate", "--config", self.path()], &[]).success();
        let text = fs::read_to_string(&self.file).unwrap();
        fs::remove_file(&self.file).unwrap();
        text
    }
}

#[test]
fn a_city_a_ride_with_a_change_and_times_make_a_private_file() {
    let town = Town::start();
    let answers = [
        "Zqvile",
        "",
        "zqville",
        "2",
        "Xyzzy",
        "Mill",
        "Quay",
        "25:00",
        "weekdays 8-9am and back 5-6pm",
        "pigeon",
        "6",
        "I wfh Fridays",
        "1",
    ];
    let said = town.init(&answers).success();
    assert_says(
        &said,
        &[
            "no city or operator \"Zqvile\"; did you mean \"Zqville\"",
            "2. Zq Trams",
            "\"Xyzzy\"",
            "\"25:00\" is not a time of day",
            "from Mill to Hub, then from Hub to Quay, mon-fri 08:00-09:00",
            "none of the choices",
            &format!("linewatch run --config {}", town.path()),
            "/ride?operator=zqtram&from=Mill&to=Hub",
        ],
    );
    let mode = fs::metadata(&town.file).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    let file = town.take_valid_file();
    let times = [
        "when = [\"mon,tue,wed,thu 08:00-09:00\"]",
        "back = [\"mon,tue,wed,thu 17:00-18:00\"]",
    ];
    assert_says(&file, &times);
    assert_says(
        &file,
        &["from = \"Hub\", to = \"Quay\"", "kind = \"console\""],
    );
    assert_lacks(&file, &["on_demand", "zqbus"]);
}

#[test]
fn run_tells_a_webhook_of_the_ride_from_the_file_that_was_written() {
    let town = Town::start();
    let slack = Webhook::slack();
    let closure = Alert::new("shut", "No trains are running").on("Blue");
    let closure = closure.with_no_service();
    town.feed.publish(&[&closure]);
    let ride = "Mill to Quay in Zqdownton";
    let said = town.init(&[ride, "any time", "slack", "hooks.example", &slack.url]);
    assert_says(
        &said.success(),
        &["must start with https://", "send-test me"],
    );

    let config = Config::fresh();
    fs::write(&town.file, town.take_valid_file() + &config.text).unwrap();
    let _service = Service::start_from(&town.file, &config);
    slack.inbox.wait_for(New, &closure);
}

#[test]
fn each_destination_is_written_and_a_secret_is_never_a_variable() {
    let town = Town::start();
    let write = |answers: &[&str]| {
        let said = town.init(&[&RIDE, answers].concat()).success();
        (said, town.take_valid_file())
    };
    let url = format!("http://127.0.0.1:9/hook?sig={SECRET}${{UNSET}}\"$${{");
    let (_, file) = write(&["teams", &url]);
    assert_says(&file, &["teams-webhook", "$${UNSET}"]);

    let token = format!("tk_{SECRET}${{UNSET}}");
    let (_, file) = write(&["ntfy", "http://127.0.0.1:9/mine", &token]);
    assert_says(&file, &["kind = \"ntfy\"", "9/mine\"", "$${UNSET}"]);

    let (_, file) = write(&["2", "", ""]);
    assert_says(&file, &["https://ntfy.sh/linewatch-"]);
    assert_lacks(&file, &["token"]);
    assert_ne!(file, write(&["2", "", ""]).1);

    let server = format!("smtp://me:{SECRET}@mail.example.org");
    let (said, file) = write(&["e-mail", "nobody", "me@example.net", "mail", &server, ""]);
    assert_eq!(said.matches("That will not do").count(), 2, "{said}");
    assert_says(&said, &["warning:"]);
    assert_says(
        &file,
        &[
            &server,
            "to = \"me@example.net\"",
            "from = \"me@example.net\"",
        ],
    );
}

#[test]
fn a_file_is_never_overwritten_even_if_it_appears_meanwhile() {
    let town = Town::start();
    let mut process = town.begin(&RIDE, &[]);
    process.wait_for_output("Where shall I tell you?");
    fs::write(&town.file, "mine").unwrap();
    let other = town.file.with_file_name("other.toml");
    process.write(format!("1\n{}\n", other.display()).as_bytes());
    assert_says(
        &process.finish().success(),
        &["cannot create", "other.toml"],
    );
    assert_says(&fs::read_to_string(&other).unwrap(), &["zqtram"]);

    let refused = town.init(&[]);
    refused.assert_failure(2, &["already exists"]);
    assert_eq!(refused.stdout, "");
    assert_eq!(fs::read_to_string(&town.file).unwrap(), "mine");

    fs::remove_file(&town.file).unwrap();
    symlink("nowhere", &town.file).unwrap();
    town.init(&[]).assert_failure(2, &["already exists"]);
    linewatch_with_env(&["init", "--config", "no/such.toml"], &[])
        .assert_failure(2, &["folder no", "not found"]);
}

#[test]
fn nothing_is_written_if_the_answers_end_or_it_is_interrupted() {
    let town = Town::start();
    let answers = [&RIDE[..], &["slack"]].concat();
    for count in 0..=answers.len() {
        let outcome = town.init(&answers[..count]);
        outcome.assert_failure(1, &["nothing was written"]);
    }
    let process = town.begin(&answers, &[]);
    process.wait_for_output("webhook's URL");
    // A test run in the background of a shell passes on that SIGINT is ignored.
    process.signal(SIGTERM);
    assert_ne!(process.finish().code, Some(0));
    assert_eq!(
        fs::read_dir(town.file.parent().unwrap()).unwrap().count(),
        0
    );
}

#[test]
fn a_key_is_named_and_stays_out_of_the_file() {
    let town = Town::start();
    let said = town.init(&["Zqkeyton"]).stdout;
    assert_says(&said, &["ZQ_KEY", "https://example.org/k"]);
    assert_eq!(said.matches("In which city").count(), 2);

    let answers = ["Zqkeyton", "Mill to Hub at 7:42", "terminal"];
    let said = town.begin(&answers, &[("ZQ_KEY", SECRET)]).finish();
    assert_says(&said.success(), &["needs its key in ZQ_KEY"]);
    assert_lacks(&fs::read_to_string(&town.file).unwrap(), &[SECRET]);
}

#[test]
fn routes_are_followed_where_there_is_no_timetable() {
    let town = Town::start();
    let answers = [
        "Zqville",
        "buses",
        "Mill to Quay",
        "7 and 12",
        "weekdays 8-9am",
        "1",
    ];
    assert_says(&town.init(&answers).success(), &["not a ride"]);
    let file = town.take_valid_file();
    assert_says(&file, &["routes = [\"12\", \"7\"]", "mon-fri 08:00-09:00"]);

    let said = town.init(&["Zqville", "buses", "7", "2", "1"]).success();
    assert_says(&said, &["&route=7"]);
    assert_says(&town.take_valid_file(), &["mon-fri"]);
}

#[test]
fn a_timetable_that_fails_is_tried_again_replaced_or_done_without() {
    let town = Town::start();
    let ride = ["Mill to Quay", "weekdays", "1"];
    town.other_server.fail(Reply::status(404));
    let outcome = town.init(&["Zqdownton", "missing.zip", "2", "Red", "any time", "1"]);
    assert_says(&outcome.stderr, &["404", "missing.zip"]);
    let file = town.take_valid_file();
    assert_says(&file, &["routes = [\"Red\"]"]);
    assert_lacks(&file, &["gtfs"]);

    let copy = scratch::file("copy.zip", timetable());
    town.init(&[&["Zqdownton", &copy], &ride[..]].concat())
        .success();
    assert_says(&town.take_valid_file(), &[&copy, "Hub"]);

    let mut process = town.begin(&["Zqdownton"], &[]);
    process.wait_for_output("1. Try again");
    town.other_server.recover();
    process.write(format!("1\n{}\n", ride.join("\n")).as_bytes());
    process.finish().success();
    assert_says(&town.take_valid_file(), &["Hub"]);
}

#[test]
fn an_operator_that_the_catalog_lacks_is_given_by_its_feed() {
    let town = Town::start();
    let url = town.feed.alerts_url();
    let wrong = town.feed.serve("/wrong", Reply::status(404));
    let gtfs = scratch::file("gtfs.zip", timetable());
    let answers = [
        "ftp://127.0.0.1/alerts",
        &wrong,
        &url,
        "Élan Métro",
        &gtfs,
        "Europe/Pariss",
        "Europe/Paris",
        "Mill",
        "Hub",
        "7:42",
        "1",
    ];
    let said = town.init(&answers).success();
    assert_says(
        &said,
        &[
            "must start with https://",
            "404",
            "did you mean \"Europe/Paris\"",
        ],
    );
    let keys = [
        "id = \"elan-metro\"",
        &url,
        &gtfs,
        "timezone = \"Europe/Paris\"",
        "07:42",
    ];
    assert_says(&town.take_valid_file(), &keys);

    town.init(&[&wrong, "keep", "", "", "UTC", "all", "3", "1"])
        .success();
    assert_says(&town.take_valid_file(), &["Local transit", &wrong]);
}

#[test]
fn a_slip_is_corrected_in_words_that_the_person_knows() {
    let town = Town::start();
    let rest = ["Qay", "1", "help", "Hub", "weekdays", "1"];
    for start in [&["Zqville", "tram"][..], &["zqtram"]] {
        let said = town.init(&[start, &rest].concat()).success();
        assert_says(&said, &["Did you mean \"from Quay\"?", "does not answer"]);
        assert_lacks(&said, &["undo", "forget me"]);
        assert_says(
            &town.take_valid_file(),
            &["from = \"Quay\"", "to = \"Hub\""],
        );
    }
}
