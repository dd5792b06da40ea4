//! A replica that gets no answer to its report of a late request makes the report again.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use linewatch_core::commute::Kind;
use linewatch_core::delivery::{Among, LogEntry, Outcome, Progress, Stop, Work};
use tokio::sync::watch;

use super::wiring::{self, Outside};
use crate::channels::Channels;
use crate::config;
use crate::private_postgres::PrivateServer;
use crate::store::{Db, Vault};

const FILE: &str = "[[operators]]\nid = 'metro'\nurl = 'https://example.org/'\n\
                    [[destinations]]\nid = 'screen'\nkind = 'console'";

#[tokio::test]
async fn a_late_request_that_is_reported_twice_is_doubted_once() {
    let folder = tempfile::tempdir().unwrap();
    let server = PrivateServer::start(&folder.path().join("data")).unwrap();
    let lease = Duration::from_secs(600);
    let db = Db::new(&server.url().into(), lease, Vault::default()).unwrap();
    let config = config::parse(FILE, Path::new("linewatch.toml"), &|_| None).unwrap();
    let (_set_config, configs) = watch::channel(Arc::new(config));
    // Nothing is fetched or sent through it.
    let client = crate::net::client().unwrap();
    let outside = Outside {
        channels: Channels::new(client.clone()),
        send_thread: super::send_thread::SendThread::start().unwrap(),
        client,
        configs,
    };
    let ports = wiring::ports(db, outside, true).unwrap();
    ports.leases.renew().await.unwrap();

    // Later than the database's own clock, by which a report makes the destination due.
    let now = "2100-01-04T11:30:00Z".parse().unwrap();
    let incidents = vec!["incident".to_owned()];
    let doubts_after_a_report = async |step, kind| {
        let late = Progress {
            destination: "screen".into(),
            step,
            log_entry: Some(LogEntry {
                at: now,
                kind,
                incidents: incidents.clone(),
                outcome: Outcome::Sent,
                detail: None,
            }),
            ..Progress::default()
        };
        let outbox = &ports.outbox;
        outbox.report_late_send(&late, &incidents).await.unwrap();
        let (claim, _) = outbox
            .claim(1, Among::All, now)
            .await
            .unwrap()
            .claims
            .pop()?;
        let doubted = (claim.doubted.clone(), claim.only_edits_doubted);
        let (mut work, _) = Work::new(claim);
        work.release(Stop::Done { look_again: None }, now);
        assert_eq!(outbox.record(&[work.take_write()]).await.unwrap(), [true]);
        Some(doubted)
    };
    let [of_a_post, of_an_edit] = [false, true].map(|it| Some((incidents.clone(), it)));
    assert_eq!(doubts_after_a_report(2, Kind::New).await, of_a_post);
    assert_eq!(doubts_after_a_report(2, Kind::New).await, None);
    assert_eq!(doubts_after_a_report(3, Kind::Edit).await, of_an_edit);
    assert_eq!(doubts_after_a_report(4, Kind::New).await, of_a_post);
}
