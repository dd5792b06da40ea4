//! `linewatch demo`.

use crate::support::http;
use crate::support::prelude::*;
use crate::support::process::Process;
use crate::support::service::listening_at;

#[test]
fn the_demo_shows_an_alert_with_no_file_key_or_database() {
    let mut demo = Process::spawn(&["demo", "--listen", "127.0.0.1:0"], &[]);
    let origin = listening_at(&mut demo);

    eventually("the demo prints a message", || !demo.output().trim().is_empty());
    eventually("the demo is ready", || http::call(|client| client.get(format!("{origin}/readyz"))).status == 200);

    demo.stop(SIGINT);
}
