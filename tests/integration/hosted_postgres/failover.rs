//! The service follows a standby that is promoted.

use super::server::Server;
use super::{config_for, migrate};
use crate::support::prelude::*;

fn url(hosts: &[&Server], query: &str) -> String {
    let hosts = Vec::from_iter(hosts.iter().map(|host| host.address())).join(",");
    format!("postgres://app:{SECRET}@{hosts}/app?{query}")
}

/// Its connections stay open.
fn turn_read_only(server: &mut Server) {
    server.sql("ALTER SYSTEM SET default_transaction_read_only = on");
    server.sql("SELECT pg_reload_conf()");
}

fn goes_on_after(fail: fn(&mut Server), query: &str) {
    let [first, second] = samples();
    let mut primary = Server::start();
    let standby = primary.standby();
    let feed = Feed::start(&[&first]);
    let channels = Channels::start();
    let config = config_for(&url(&[&primary, &standby], query));
    let mut service = Service::start(&channels.following(&feed, config));
    channels.wait_for(New, &first);
    // Lets those sends be settled: one that is still in flight may be repeated.
    feed.wait_for_polls(2);

    standby.take_over(&mut primary, fail);
    service.wait_for_log(&["the database is now at", &standby.port.to_string()]);
    feed.publish(&[&first.revised(), &second]);
    channels.wait_for(Update, &first.revised());
    channels.wait_for(New, &second);
    channels.assert_story(&first, &[New, Update]);
    channels.assert_story(&second, &[New]);
    service.wait_for_status("/readyz", 200);
    service.command(&["status"]).success();
}

#[test]
fn a_primary_that_crashes_is_replaced() {
    goes_on_after(Server::crash, "target_session_attrs=primary");
}

#[test]
fn a_primary_that_hangs_is_replaced() {
    goes_on_after(Server::freeze, "target_session_attrs=primary");
}

#[test]
fn a_primary_that_turns_read_only_is_left() {
    goes_on_after(turn_read_only, "target_session_attrs=read-write");
}

#[test]
fn with_no_target_the_host_that_takes_writes_is_still_found() {
    goes_on_after(turn_read_only, "");
}

#[test]
fn a_standby_is_passed_over_and_is_not_enough() {
    let primary = Server::start();
    let standby = primary.standby();
    for query in [
        "target_session_attrs=primary",
        "target_session_attrs=read-write",
    ] {
        migrate(&config_for(&url(&[&standby, &primary], query)));
        let alone = config_for(&url(&[&standby], query)).command(&["status"]);
        alone.assert_failure(1, &["standby", "target_session_attrs"]);
    }
}

#[test]
fn a_replica_is_not_ready_while_its_only_server_is_read_only() {
    let [alert] = samples();
    let mut server = Server::start();
    let feed = Feed::start(&[]);
    let channels = Channels::start();
    let service = Service::start(&channels.following(&feed, config_for(&url(&[&server], ""))));
    service.wait_for_status("/readyz", 200);

    turn_read_only(&mut server);
    service.wait_for_status("/readyz", 503);
    feed.publish(&[&alert]);
    server.sql("ALTER SYSTEM RESET default_transaction_read_only");
    server.sql("SELECT pg_reload_conf()");
    service.wait_for_status("/readyz", 200);
    channels.wait_for(New, &alert);
}
