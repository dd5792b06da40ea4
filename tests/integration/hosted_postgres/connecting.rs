//! Connection strings and `PG*` variables mean what they do to libpq.

use std::fs;
use std::net::TcpListener;

use super::server::Server;
use super::{config_for, migrate};
use crate::support::prelude::*;
use crate::support::process::Outcome;
use crate::support::scratch;

const APP: &str = "port=$PORT user=app password=$PASSWORD";
const URL: &str = "postgres://app:$PASSWORD@127.0.0.1:$PORT/app";

/// `variables` is a list such as `A=1 B=2`.
fn status(server: &Server, url: &str, variables: &str) -> Outcome {
    let mut config = config_for(&server.fill(url));
    for variable in server.fill(variables).split_whitespace() {
        let (name, value) = variable.split_once('=').unwrap();
        config = config.env(name, value);
    }
    config.command(&["status"])
}

fn migrated(server: Server) -> Server {
    migrate(&config_for(&server.fill(URL)));
    server
}

#[test]
fn what_providers_hand_out_works_as_it_is() {
    let server = migrated(Server::with_tls());
    server.sign("client", "certified", "");
    server.sign_plainly("plain", "certified", "authority");
    let root = "sslrootcert=$DIR/authority.pem";
    let works = |url: &str, variables| status(&server, url, variables).success();

    works(
        &format!("{URL}?sslmode=require&channel_binding=require"),
        "",
    );
    works(
        &format!("{URL}?ssl=true&gssencmode=disable&keepalives_count=3"),
        "",
    );
    works(&format!("{APP} hostaddr=127.0.0.1 sslmode=require"), "");
    works(
        &format!("{APP} host=db.test hostaddr=127.0.0.1 sslmode=verify-full {root}"),
        "",
    );
    works(
        &format!("{URL}?sslmode=verify-ca"),
        "PGSSLROOTCERT=$DIR/authority.pem",
    );
    works(
        "postgres://127.0.0.1?password=$PASSWORD",
        "PGUSER=app PGPORT=$PORT",
    );
    works(
        "postgres://",
        "PGHOST=127.0.0.1 PGPORT=$PORT PGUSER=app PGPASSWORD=$PASSWORD",
    );
    let certified = "hostaddr=127.0.0.1 port=$PORT user=certified dbname=app";
    for client in ["client", "plain"] {
        let files = format!("sslcert=$DIR/{client}.pem sslkey=$DIR/{client}.key");
        works(&format!("sslmode=verify-ca {root} {files} {certified}"), "");
    }
    works(
        certified,
        "PGSSLCERT=$DIR/client.pem PGSSLKEY=$DIR/client.key",
    );

    status(&server, certified, "").assert_failure(1, &["client certificate"]);
    let mixed = "PGSSLCERT=$DIR/client.pem PGSSLKEY=$DIR/stranger.key";
    status(&server, certified, mixed).assert_failure(2, &["sslkey", "sslcert"]);
}

#[test]
fn a_certificate_is_checked_as_far_as_the_mode_says() {
    let mut server = migrated(Server::with_tls());
    let root = "PGSSLROOTCERT=$DIR/authority.pem";
    let stranger = "PGSSLROOTCERT=$DIR/stranger.pem";
    let to = |host, mode| format!("{APP} hostaddr=127.0.0.1 host={host} sslmode={mode}");

    status(&server, &to("other", "verify-ca"), root).success();
    for (host, mode, variables) in [
        ("other", "verify-full", root),
        ("db.test", "verify-full", ""),
        ("db.test", "verify-ca", stranger),
        ("db.test", "require", stranger),
        ("db.test", "prefer", stranger),
    ] {
        status(&server, &to(host, mode), variables).assert_failure(1, &["certificate"]);
    }
    let no_name = format!("{APP} hostaddr=127.0.0.1 sslmode=verify-full");
    status(&server, &no_name, root).assert_failure(2, &["verify-full", "`host`"]);

    let home = scratch::folder();
    fs::create_dir(home.join(".postgresql")).unwrap();
    let default_root = home.join(".postgresql/root.crt");
    fs::copy(server.folder.join("stranger.pem"), default_root).unwrap();
    let in_home = format!("HOME={}", home.display());
    status(&server, &to("db.test", "require"), &in_home).assert_failure(1, &["certificate"]);

    server.sign("named", "db.test", "");
    server.sign_plainly("plain", "db.test", "authority");
    for certificate in ["named", "plain"] {
        server.serve_with(certificate);
        status(&server, &to("db.test", "require"), "").success();
        status(&server, &to("db.test", "verify-full"), root).success();
        status(&server, &to("other", "verify-full"), root).assert_failure(1, &["certificate"]);
        status(&server, &to("db.test", "verify-ca"), stranger).assert_failure(1, &["certificate"]);
    }

    // Anyone can make an authority with the name of ours.
    server.sign_plainly("impostor", "authority", "stranger");
    server.sign_plainly("forged", "db.test", "impostor");
    server.serve_with("forged");
    status(&server, &to("db.test", "verify-ca"), root).assert_failure(1, &["certificate"]);
}

#[test]
fn tls_is_given_up_only_where_the_mode_allows_and_never_asked_of_a_socket() {
    let server = migrated(Server::start());
    for mode in ["disable", "allow", "prefer"] {
        status(
            &server,
            &format!("{URL}?sslmode={mode}"),
            "PGSSLMODE=require",
        )
        .success();
    }
    for mode in ["require", "verify-ca", "verify-full"] {
        let variable = format!("PGSSLMODE={mode}");
        status(&server, URL, &variable).assert_failure(1, &["TLS"]);
        status(
            &server,
            &format!("{URL}?sslmode={mode}"),
            "PGSSLMODE=disable",
        )
        .assert_failure(1, &["TLS"]);
        status(&server, "host=$DIR port=$PORT user=app", &variable).success();
    }

    let server = migrated(Server::with_tls());
    let clear = "postgres://clear:$PASSWORD@127.0.0.1:$PORT/app";
    let outcome = status(&server, clear, "");
    assert_says(&outcome.stderr, &["WARN", "refuses a login over TLS"]);
    outcome.success();
    status(&server, clear, "PGSSLMODE=require").assert_failure(1, &["pg_hba.conf"]);
}

#[test]
fn a_host_that_says_nothing_is_passed_over() {
    let server = migrated(Server::start());
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = silent.local_addr().unwrap();
    let url = format!("postgres://app:$PASSWORD@{silent},{silent},127.0.0.1:$PORT/app");
    status(&server, &format!("{url}?connect_timeout=2"), "").success();
    migrate(&config_for(&server.fill(&url)));
}

#[test]
fn every_command_refuses_by_name_what_it_cannot_honour() {
    let feed = Feed::start(&[]);
    let config = |query: &str| {
        config_for(&format!("postgres://app:{SECRET}@127.0.0.1:1/app?{query}"))
            .operator("metro", &feed)
            .destination("you", "console", "")
    };
    let commands = "run,status,validate,why x,resume you,send-test you,discard-secrets";
    for command in commands.split(',') {
        let args = Vec::from_iter(command.split(' '));
        let outcome = config("gssencmode=require").command(&args);
        outcome.assert_failure(2, &["gssencmode"]);
        let outcome = config("").env("PGSSLCRL", "list.pem").command(&args);
        outcome.assert_failure(2, &["sslcrl", "PGSSLCRL"]);
    }
    for option in [
        "service=a",
        "sslmod=require",
        "target_session_attrs=standby",
    ] {
        let (name, _) = option.split_once('=').unwrap();
        config(option)
            .command(&["status"])
            .assert_failure(2, &[name]);
    }
}

#[test]
fn the_variables_leave_the_private_database_alone() {
    let feed = Feed::start(&[]);
    let config = Config::with_data_dir(&scratch::folder().join("data"))
        .operator("metro", &feed)
        .env("PGHOSTADDR", "127.0.0.1")
        .env("PGPORT", "1")
        .env("PGSERVICE", "production");
    let mut service = Service::start(&config);
    service.wait_for_status("/readyz", 200);
    service.command(&["status"]).success();
    service.stop(SIGTERM);
}
