//! `linewatch status`: which feed is broken, and whether messages are getting out.

use std::io::{self, Write};

use anyhow::{Context, Result};
use jiff::Timestamp;
use linewatch_core::transit::text;

use super::database;
use crate::config::Config;
use crate::store::{Condition, OperatorStatus, Outbox, SendReport, UnreadableRecord};

pub async fn run(config: &Config) -> Result<()> {
    let db = database::attach(config)?;
    let loaded = tokio::try_join!(
        db.operator_statuses(),
        db.outbox(),
        db.send_report(),
        db.unreadable_records()
    );
    let (mut operators, outbox, report, unreadable) =
        loaded.context("cannot read the database; has `linewatch run` been started with it?")?;
    let (mut out, now) = (io::stdout().lock(), Timestamp::now());
    operators.sort_by_key(|operator| operator.health.condition(now) == Condition::Healthy);
    let healthy = operators
        .iter()
        .filter(|operator| operator.health.condition(now) == Condition::Healthy)
        .count();
    match outbox.replicas as usize {
        0 => writeln!(
            out,
            "No replica is running, so nothing is polled or sent. This is the last known state.\n"
        )?,
        replicas => {
            let (replicas, feeds) = (
                text::count(replicas, "replica"),
                text::count(operators.len(), "feed"),
            );
            writeln!(out, "{replicas} running; {healthy} of {feeds} healthy.\n")?;
        }
    }
    write_feeds(&mut out, &operators, now)?;
    write_outbox(&mut out, &outbox, &report, now)?;
    Ok(write_unreadable(
        &mut out,
        outbox.unreadable_records,
        &unreadable,
    )?)
}

fn write_unreadable(
    out: &mut impl Write,
    count: i64,
    first: &[UnreadableRecord],
) -> io::Result<()> {
    if count > 0 {
        let records = text::count(count as usize, "stored record");
        writeln!(out, "\nLeft out as unreadable: {records}.")?;
    }
    for record in first {
        let UnreadableRecord {
            kind,
            owner,
            id,
            cause,
        } = record;
        writeln!(out, "  {kind} {id} of {owner} cannot be read: {cause}")?;
    }
    Ok(())
}

fn write_feeds(
    out: &mut impl Write,
    operators: &[OperatorStatus],
    now: Timestamp,
) -> io::Result<()> {
    let width = operators
        .iter()
        .map(|operator| operator.id.len())
        .max()
        .unwrap_or_default()
        .max(8);
    writeln!(
        out,
        "{:width$}  STATE    OPEN  REPLICA  RESTARTS  NEXT POLL   THE FEED",
        "OPERATOR"
    )?;
    for OperatorStatus {
        id,
        health,
        open_incidents,
        replica,
        ..
    } in operators
    {
        let condition = health.condition(now);
        let state = format!("{condition:?}").to_lowercase();
        let next = health
            .next_poll
            .filter(|_| replica.is_some())
            .map_or("-".into(), |at| text::rough(at.duration_since(now)));
        let replica = replica.map_or("-".into(), |id| id.to_string());
        let error = health
            .last_error
            .as_ref()
            .filter(|_| condition == Condition::Failing);
        let story = format!(
            "{}{}",
            health.describe(now),
            error.map(|error| format!(": {error}")).unwrap_or_default()
        );
        writeln!(
            out,
            "{id:width$}  {state:7}  {open_incidents:4}  {replica:>7}  {:8}  {next:11} {story}",
            health.restarts
        )?;
    }
    Ok(())
}

fn write_outbox(
    out: &mut impl Write,
    outbox: &Outbox,
    report: &SendReport,
    now: Timestamp,
) -> io::Result<()> {
    let Outbox {
        due,
        failing,
        suspended,
        ..
    } = outbox;
    let SendReport {
        sent_last_hour,
        failed_last_hour,
        troubled,
    } = report;
    let longest = outbox.due_since.map(|since| {
        format!(
            " (the longest for {})",
            text::rough(now.duration_since(since))
        )
    });
    writeln!(
        out,
        "\nMessages in the last hour: {sent_last_hour} sent, {failed_last_hour} failed."
    )?;
    writeln!(
        out,
        "Destinations: {due} due{}, {failing} failing, {suspended} suspended.",
        longest.unwrap_or_default()
    )?;
    for trouble in troubled {
        let (id, cause) = (
            &trouble.id,
            trouble.cause.as_deref().unwrap_or("no cause was recorded"),
        );
        if trouble.is_suspended {
            writeln!(
                out,
                "  {id} is suspended: {cause}. Once that is mended: linewatch resume {id}"
            )?;
        } else {
            writeln!(
                out,
                "  {id} has failed {}: {cause}",
                text::count(trouble.failures as usize, "time")
            )?;
        }
    }
    Ok(())
}
