//! Each file has a private database of its own.

use std::fs;
use std::path::{Path, PathBuf};

use super::{add_by_api, with_api_and_database};
use crate::support::prelude::*;
use crate::support::process::linewatch_with_env;
use crate::support::scratch;

/// One user's account, in which no file sets `data_dir`.
struct Account {
    state_home: PathBuf,
    files: PathBuf,
}

impl Account {
    fn new() -> Self {
        Self {
            state_home: scratch::folder(),
            files: scratch::folder(),
        }
    }

    fn config(&self, feed: &Feed, destination: &str, hook: &Webhook) -> Config {
        with_api_and_database("")
            .env("XDG_STATE_HOME", self.state_home.to_str().unwrap())
            .operator("metro", feed)
            .subscribed_webhook(destination, hook)
    }

    #[track_caller]
    fn run(&self, name: &str, config: &Config) -> Service {
        let path = self.files.join(name);
        fs::write(&path, &config.text).unwrap();
        let service = Service::start_from(&path, config);
        service.wait_for_status("/readyz", 200);
        service
    }
}

#[test]
fn a_trial_file_neither_sees_nor_touches_the_first_files_data() {
    let [real, invented] = samples();
    let [real_feed, trial_feed] = [Feed::start(&[&real]), Feed::start(&[&invented])];
    let [me, tester, subscriber] = [Webhook::slack(), Webhook::slack(), Webhook::signed()];
    let account = Account::new();
    let config = account.config(&real_feed, "me", &me);
    let trial_config = account.config(&trial_feed, "me", &tester);
    let mut service = account.run("real.toml", &config);
    add_by_api(&service, "partner", &subscriber);
    subscriber.inbox.wait_for(New, &real);
    me.inbox.wait_for(New, &real);

    for command in [&["status"][..], &["why", &real.header], &["resume", "me"]] {
        let outcome = trial_config.command(command);
        outcome.assert_failure(1, &["is not running"]);
        service.command(command).success();
    }
    service.stop(SIGTERM);
    let mut trial = account.run("trial.toml", &trial_config);
    tester.inbox.wait_for(New, &invented);

    // It is edited and then moved, and runs beside the trial.
    let edited = config.operator("ferry", &trial_feed);
    account.run("real.toml", &edited).stop(SIGTERM);
    fs::remove_file(account.files.join("real.toml")).unwrap();
    let mut service = account.run("moved.toml", &edited);
    real_feed.publish(&[]);
    for hook in [&me, &subscriber] {
        hook.inbox.wait_for(Cleared, &real);
        assert_eq!(hook.request_count(), 2);
    }
    assert_eq!(tester.request_count(), 1);
    service.stop(SIGTERM);
    trial.stop(SIGTERM);
}

#[test]
fn a_default_folder_with_no_note_of_its_owner_opens_only_for_the_file_that_filled_it() {
    let [real, invented] = samples();
    let [real_feed, trial_feed] = [Feed::start(&[&real]), Feed::start(&[&invented])];
    let [me, tester] = [Webhook::slack(), Webhook::slack()];
    let account = Account::new();
    let config = account.config(&real_feed, "me", &me);
    let mut service = account.run("real.toml", &config);
    me.inbox.wait_for(New, &real);
    service.stop(SIGTERM);
    // That is how 0.1.0 leaves it.
    fs::remove_file(account.state_home.join("linewatch/owner.json")).unwrap();

    let look_alike = account.config(&trial_feed, "me", &tester);
    let refusal = look_alike.command(&["run"]);
    refusal.assert_failure(2, &["not the same", "set data_dir"]);
    let mut trial = account.run("trial.toml", &account.config(&trial_feed, "test", &tester));
    tester.inbox.wait_for(New, &invented);
    trial.stop(SIGTERM);

    service.start_again();
    real_feed.publish(&[]);
    me.inbox.wait_for(Cleared, &real);
    assert_eq!(me.request_count(), 2);
    service.stop(SIGTERM);
}

#[test]
fn a_data_dir_in_the_file_and_a_database_url_in_the_shell_are_refused() {
    let config = Config::with_data_dir(Path::new("data")).operator("metro", &Feed::start(&[]));
    let file = scratch::file("linewatch.toml", &config.text);
    let url = Postgres::shared().create_database();
    let url_file = scratch::file("url", &url);
    for variable in [("DATABASE_URL", &*url), ("DATABASE_URL_FILE", &url_file)] {
        for command in ["run", "validate", "status"] {
            let outcome = linewatch_with_env(&[command, "--config", &file], &[variable]);
            outcome.assert_failure(2, &["data_dir", "DATABASE_URL"]);
        }
    }
}
