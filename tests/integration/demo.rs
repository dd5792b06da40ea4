//! `linewatch demo`.

use crate::support::http;
use crate::support::prelude::*;
use crate::support::process::Process;

struct Demo {
    process: Process,
    url: String,
}

impl Demo {
    fn start() -> Self {
        let process = Process::spawn(&["demo", "--listen", "127.0.0.1:0"], &[]);
        let url = eventually_some("the demo gives its address", || {
            process
                .output()
                .split_whitespace()
                .find(|word| word.ends_with("/demo"))
                .map(str::to_owned)
        });
        Self { process, url }
    }

    /// Waits until one conversation on the page holds all of `parts`, and returns it.
    #[track_caller]
    fn wait_for(&self, conversation: &str, parts: &[&str]) -> String {
        eventually_some(&format!("{conversation} shows {parts:?}"), || {
            let page = http::call(|client| client.get(&self.url)).body;
            let (_, from_its_start) = page.split_once(&format!("id=\"{conversation}\""))?;
            let (shown, _) = from_its_start.split_once("</section>")?;
            parts
                .iter()
                .all(|part| shown.contains(part))
                .then(|| shown.to_owned())
        })
    }

    fn say(&self, text: &str) {
        let response = http::call(|client| client.post(&self.url).form(&[("text", text)]));
        assert_eq!(response.status, 303);
    }
}

#[test]
fn the_demo_tells_the_console_slack_and_teams_with_no_file_key_or_database() {
    let mut demo = Demo::start();

    demo.process
        .wait_for_output("because of a signal fault at Mill Street");
    let slack = demo.wait_for(
        "slack",
        &["Harbour Line", "25 minutes", "class=\"reply\"", "(edited)"],
    );
    let teams = demo.wait_for("teams", &["Harbour Line", "10 minutes", "25 minutes"]);

    for conversation in ["slack", "teams"] {
        let missed = [
            "from Northgate is running",
            "You would miss the",
            "Puffin Island",
        ];
        demo.wait_for(conversation, &missed);
    }

    for told in [slack, teams, demo.process.output()] {
        assert_lacks(&told, &["Orchard", "elevator"]);
    }
    let log = demo.process.log();
    assert_lacks(&log, &["ERROR", "INFO"]);
    demo.process.stop(SIGINT);
}

#[test]
fn a_command_typed_into_the_demo_subscribes_the_visitor_for_real() {
    let mut demo = Demo::start();
    demo.wait_for("slack", &["Harbour Line", "Coast Line"]);

    demo.say("/commute subscribe metro Orchard Line");
    demo.wait_for(
        "direct",
        &["You are subscribed to", "a door jammed near Pippin Lane"],
    );
    demo.say("subscribe rail from Ellery Central to Land's Edge");
    demo.wait_for("direct", &["No trains between Saltmarsh and Gull Point"]);
    assert_lacks(&demo.wait_for("slack", &[]), &["Orchard"]);

    demo.say("<b>bold</b>");
    assert_lacks(
        &demo.wait_for("direct", &["&lt;b&gt;bold", "did not understand"]),
        &["<b>bold"],
    );
    demo.process.stop(SIGINT);
}

#[test]
fn each_example_is_understood_and_a_button_under_an_answer_works() {
    let mut demo = Demo::start();
    demo.wait_for("slack", &["Harbour Line", "Coast Line"]);
    let page = http::call(|client| client.get(&demo.url)).body;
    let examples = values_of(&page, "text");
    assert!(examples.len() >= 5);

    demo.say(&examples[0]);
    let answer = demo.wait_for("direct", &["You are subscribed", "Undo"]);
    let undo = &values_of(&answer, "pressed")[0];
    let press = [("text", "Undo"), ("pressed", undo)];
    http::call(|client| client.post(&demo.url).form(&press));
    demo.wait_for("direct", &["Undone"]);

    for example in &examples {
        demo.say(example);
        let answers = demo.wait_for("direct", &[example]);
        assert_lacks(&answers, &["not understand", "no route", "nothing to undo"]);
    }
    demo.process.stop(SIGINT);
}

/// The values of the page's buttons and fields with that name.
fn values_of(page: &str, name: &str) -> Vec<String> {
    let start = format!("name=\"{name}\" value=\"");
    let rests = page.split(&start).skip(1);
    Vec::from_iter(rests.map(|rest| rest.split('"').next().unwrap().to_owned()))
}

#[test]
fn every_page_of_the_demo_links_back_to_it() {
    let mut demo = Demo::start();
    demo.wait_for("slack", &["Harbour Line"]);
    let root = demo.url.trim_end_matches("/demo");
    for path in ["/", "/ride", "/ride?operator=metro&route=Harbour+Line"] {
        let page = http::call(|client| client.get(format!("{root}{path}")));
        assert_eq!(page.status, 200, "{path}");
        assert_says(&page.body, &[r#"<a href="/demo">Demo</a>"#]);
    }
    demo.process.stop(SIGINT);
}

#[test]
fn the_real_service_has_no_demo_page() {
    let feed = Feed::start(&[]);
    let service = Service::start(&Config::fresh().operator("metro", &feed));

    assert_eq!(service.get("/demo").status, 404);
    assert_eq!(service.get("/demo/script.js").status, 404);
    let form = [("text", "help")];
    let response = http::call(|client| client.post(service.url("/demo")).form(&form));
    assert_eq!(response.status, 404);
}
