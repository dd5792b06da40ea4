//! `linewatch status`: which feed is broken, and whether messages are getting out.

use std::io::{self, Write};

use anyhow::{Context, Result};
use comfy_table::CellAlignment;
use jiff::Timestamp;
use linewatch_core::polling::{Condition, Health};
use linewatch_core::transit::{Lapse, text};

use super::output::{self, one_line};
use super::{database, terminal};
use crate::config::Config;
use crate::store::{
    HoldStatus, KEPT_FOR_DAYS, NameProblem, OperatorStatus, SendReport, Totals, TroubleKind,
    UnreadableRecord,
};

const HEADINGS: [&str; 7] = [
    "OPERATOR",
    "STATE",
    "OPEN",
    "REPLICA",
    "RESTARTS",
    "NEXT POLL",
    "THE FEED",
];

const LISTED_NAME_PROBLEMS: usize = 50;

pub async fn run(config: &Config) -> Result<()> {
    let db = database::attach(config)?;
    let loaded = tokio::try_join!(
        db.operator_statuses(),
        db.totals(),
        db.send_report(),
        db.unreadable_records(),
        db.name_problems()
    );
    let (mut operators, totals, report, unreadable, name_problems) = loaded.context(
        "cannot read the database; has `linewatch run` of this version been started with it?",
    )?;
    let now = Timestamp::now();
    let mut out = output::stdout();
    write_feeds(&mut out, &mut operators, totals.replicas, now)?;
    for advice in operators.iter().filter_map(advice) {
        writeln!(out, "\n{advice}")?;
    }
    for operator in &operators {
        if let Some(lapse) = operator.health.timetable_lapse(now) {
            let state = format!("The timetable of {} {}.", operator.id, lapse.describe());
            writeln!(out, "\n{state}\n  {}", Lapse::OUTCOME)?;
        }
    }
    write_trip_feeds(&mut out, &operators, now)?;
    write_name_problems(&mut out, &name_problems)?;
    write_sending(&mut out, &totals, &report, now)?;
    write_unreadable(&mut out, totals.unreadable_records, &unreadable)?;
    Ok(())
}

/// Those that are not healthy come first.
fn write_feeds(
    out: &mut impl Write,
    operators: &mut [OperatorStatus],
    replicas: i64,
    now: Timestamp,
) -> io::Result<()> {
    let is_healthy = |operator: &OperatorStatus| operator.health.is_well(now);
    operators.sort_by_key(is_healthy);
    if replicas == 0 {
        let warning = "No replica is running, so nothing is polled or sent.";
        writeln!(out, "{warning} This is the last known state.\n")?;
    } else {
        let replicas = text::count(replicas as usize, "replica");
        let (healthy, feeds) = Health::count_feeds(operators.iter().map(|it| &it.health), now);
        let feeds = text::count(feeds, "feed");
        writeln!(out, "{replicas} running; {healthy} of {feeds} healthy.\n")?;
    }
    let rows = operators.iter().flat_map(|operator| rows(operator, now));
    let mut table = terminal::table([HEADINGS.map(String::from)].into_iter().chain(rows));
    for numbers in table.column_iter_mut().skip(2).take(3) {
        numbers.set_cell_alignment(CellAlignment::Right);
    }
    writeln!(out, "{}", table.trim_fmt())
}

/// The operator's, and then one for each feed if it has several.
fn rows(operator: &OperatorStatus, now: Timestamp) -> Vec<[String; 7]> {
    let mut rows = vec![feed_row(operator, &operator.health, now)];
    if operator.health.feeds.is_empty() || operator.health.is_unwatched {
        return rows;
    }
    rows[0][6] = operator.health.summary("", now);
    for (number, feed) in (1..).zip(&operator.health.feeds) {
        let mut row = feed_row(operator, feed, now);
        row[0] = format!("  feed {number}");
        row[2..4].fill(String::new());
        rows.push(row);
    }
    rows
}

fn feed_row(operator: &OperatorStatus, health: &Health, now: Timestamp) -> [String; 7] {
    let condition = health.condition(now);
    let next_poll = health.next_poll.filter(|_| operator.replica.is_some());
    let mut description = health.describe(now);
    if condition == Condition::Failing {
        for error in [&health.last_error, &health.write_error]
            .into_iter()
            .flatten()
        {
            description = format!("{description}: {error}");
        }
    }
    [
        operator.id.clone(),
        condition.name().to_owned(),
        operator.open_incidents.to_string(),
        operator.replica.map_or("-".into(), |id| id.to_string()),
        health.restarts.to_string(),
        next_poll.map_or("-".into(), |at| text::rough(at.duration_since(now))),
        description,
    ]
}

/// What the operator's row has no room for.
fn advice(operator: &OperatorStatus) -> Option<String> {
    let OperatorStatus { id, health, .. } = operator;
    if health.is_unwatched {
        return Some(format!(
            "No file has {id}, so those who follow it from chat or the API get no alerts.\n  \
             Put it back, or give the operator that replaced it `renamed_from = \"{id}\"`, or \
             delete its subscriptions by the API."
        ));
    }
    let cause = one_line(health.timetable_error.as_ref()?);
    let outcome = if health.lacks_timetable {
        "Until it loads, subscriptions to a ride, a stop or a route's name miss alerts."
    } else {
        "The last good one stays in use."
    };
    Some(format!(
        "The timetable of {id} cannot be loaded: {cause}\n  {outcome}"
    ))
}

fn write_trip_feeds(
    out: &mut impl Write,
    operators: &[OperatorStatus],
    now: Timestamp,
) -> io::Result<()> {
    let mut rows = Vec::new();
    for OperatorStatus { id, health, .. } in operators {
        if let Some(condition) = health.trip_condition(now).filter(|_| !health.is_unwatched) {
            let feeds = health.describe_trip_feeds(now).join("\n");
            rows.push([id.clone(), condition.name().to_owned(), feeds]);
        }
    }
    if rows.is_empty() {
        return Ok(());
    }
    let headings = ["OPERATOR", "LIVE TIMES", "TRIP FEEDS"].map(String::from);
    writeln!(
        out,
        "\n{}",
        terminal::table([headings].into_iter().chain(rows)).trim_fmt()
    )
}

fn write_name_problems(out: &mut impl Write, problems: &[NameProblem]) -> io::Result<()> {
    if !problems.is_empty() {
        writeln!(out, "\nThese subscriptions may miss alerts:")?;
    }
    for each in problems.iter().take(LISTED_NAME_PROBLEMS) {
        let subscription = format!("{}, on {}", each.destination, each.operator);
        writeln!(
            out,
            "  {}",
            one_line(format!("{subscription}: {}", each.problem))
        )?;
    }
    if problems.len() > LISTED_NAME_PROBLEMS {
        writeln!(out, "  and {} more", problems.len() - LISTED_NAME_PROBLEMS)?;
    }
    Ok(())
}

fn write_sending(
    out: &mut impl Write,
    totals: &Totals,
    report: &SendReport,
    now: Timestamp,
) -> io::Result<()> {
    let sent = report.sent_last_hour;
    let failed = report.failed_last_hour;
    writeln!(
        out,
        "\nMessages in the last hour: {sent} sent, {failed} failed."
    )?;
    write!(out, "Destinations: {} due", totals.due)?;
    if let Some(since) = totals.due_since {
        let longest = text::rough(now.duration_since(since));
        write!(out, " (the longest for {longest})")?;
    }
    write!(
        out,
        ", {} failing, {} suspended",
        totals.failing, totals.suspended
    )?;
    for (count, state) in [(totals.held, "held"), (totals.retired, "retired")] {
        if count > 0 {
            write!(out, ", {count} {state}")?;
        }
    }
    writeln!(out, ".")?;
    for hold in &report.holds {
        writeln!(out, "  {}", one_line(describe_hold(hold, now)))?;
    }
    for trouble in &report.troubled {
        let id = one_line(&trouble.id);
        let cause = one_line(trouble.cause.as_deref().unwrap_or("no cause was recorded"));
        match trouble.kind {
            TroubleKind::Suspended => {
                let advice = format!("Once that is mended: linewatch resume {id}");
                writeln!(out, "  {id} is suspended: {cause}. {advice}")?;
            }
            TroubleKind::Failed(failures) => {
                let times = text::count(failures as usize, "time");
                writeln!(out, "  {id} has failed {times}: {cause}")?;
            }
            TroubleKind::Retired { since } => {
                let age = text::rough(now.duration_since(since));
                writeln!(out, "  {id} has been retired for {age}: {cause}")?;
            }
        }
    }
    if totals.retired > 0 {
        let outcome = "What is retired goes on by itself if the app or the place comes back.";
        writeln!(
            out,
            "  {outcome} What was set up in chat is kept for {KEPT_FOR_DAYS} days."
        )?;
    }
    Ok(())
}

fn describe_hold(hold: &HoldStatus, now: Timestamp) -> String {
    let account = hold.held.account.describe();
    let age = text::rough(now.duration_since(hold.held.since));
    let next = match hold.next_trial {
        None => "Nothing is tried until then".to_owned(),
        Some(at) if at <= now => "It is tried again with the next message".to_owned(),
        Some(at) => format!(
            "It is tried again in {}",
            text::rough(at.duration_since(now))
        ),
    };
    format!(
        "Sending in {account} has been held for {age}: {}. {next}.",
        hold.held.cause
    )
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
        let name = format!("{} {} of {}", record.kind, record.id, record.owner);
        let line = format!("{name} cannot be read: {}", record.cause);
        writeln!(out, "  {}", one_line(line))?;
    }
    Ok(())
}
