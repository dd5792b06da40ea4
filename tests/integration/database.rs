//! A database that comes and goes, and the private server.

use linewatch::private_postgres::{default_data_dir, running_url};

use crate::support::prelude::*;
use crate::support::scratch;

#[test]
fn the_service_waits_for_a_database_that_is_down_at_start_or_later_and_loses_nothing() {
    let [first, second] = samples();
    let revised = first.revised();
    let mut postgres = Postgres::start();
    let feed = Feed::start(&[&first]);
    let channels = Channels::start();
    let config = channels.following(&feed, Config::on(&postgres));

    postgres.stop();
    let mut service = Service::start(&config);
    service.wait_for_log(&["waiting for the database"]);
    let readiness = service.get("/readyz");
    assert_eq!(service.get("/healthz").status, 200);
    assert_eq!(readiness.status, 503);
    assert_lacks(&readiness.body, &[SECRET]);

    postgres.start_again();
    service.wait_for_status("/readyz", 200);
    channels.wait_for(New, &first);
    // Lets those sends be settled: one that is still in flight at an outage may be repeated.
    feed.wait_for_polls(2);

    postgres.stop();
    feed.publish(&[&revised, &second]);
    service.wait_for_status("/readyz", 503);
    assert_eq!(service.get("/healthz").status, 200);

    postgres.start_again();
    service.wait_for_status("/readyz", 200);
    channels.wait_for(Update, &revised);
    channels.wait_for(New, &second);
    channels.assert_story(&first, &[New, Update]);
    channels.assert_story(&second, &[New]);

    postgres.stop();
    service.stop(SIGTERM);
}

#[test]
fn a_private_cluster_stops_with_the_service_and_keeps_its_data_between_runs() {
    let [alert] = samples();
    let data_dir = scratch::folder().join("data");
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let mut service = Service::start(&channels.following(&feed, Config::with_data_dir(&data_dir)));
    channels.wait_for(New, &alert);
    assert!(running_url(&data_dir).is_some());

    service.stop(SIGTERM);
    assert_eq!(running_url(&data_dir), None);

    feed.publish(&[&alert.revised()]);
    service.start_again();
    channels.wait_for(Update, &alert.revised());
    channels.assert_story(&alert, &[New, Update]);
    service.stop(SIGINT);
}

#[test]
fn a_running_cluster_is_found_by_its_folder() {
    let postgres = Postgres::shared();
    assert_eq!(
        running_url(&postgres.data_dir).as_ref(),
        Some(&postgres.url)
    );
    assert_eq!(running_url(&scratch::folder()), None);
}

#[test]
fn the_default_data_folder_does_not_depend_on_where_the_program_is_run() {
    let data_dir = default_data_dir().unwrap();
    assert!(data_dir.is_absolute(), "{}", data_dir.display());
    assert_says(&data_dir.to_string_lossy(), &["linewatch"]);
}
