//! `linewatch record`: captures an operator's feeds into a folder that `replay` can play.

use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use linewatch_core::polling::FetchError;
use linewatch_core::transit::{Length, Network, text};
use tokio::sync::Notify;
use tokio::time::{Interval, MissedTickBehavior, interval};

use super::config_file::ConfigFile;
use super::output;
use super::recording::{self, Content};
use super::source::{self, Body};
use super::{alert_feeds, trip_feeds};
use crate::config::OperatorConfig;
use crate::feeds::{self, Interpreter};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, or to add to
    dir: PathBuf,
    /// The operator to poll. Its alerts and its trip feeds each keep their own interval
    #[arg(long, value_name = "ID")]
    operator: String,
    /// Stop after this many polls of the alerts, or of the trips if it has no alerts [default: at Ctrl-C]
    #[arg(long, value_name = "N")]
    polls: Option<u64>,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    let operator = source::operator(&config, &args.operator)?;
    let alerts_ended = Notify::new();
    let alerts = async {
        let feeds = (0..operator.urls.len()).map(|index| record_alerts(&args, operator, index));
        if !try_join_all(feeds).await?.is_empty() {
            alerts_ended.notify_one();
        }
        Ok(())
    };
    let both = async { tokio::try_join!(alerts, record_trips(&args, operator, &alerts_ended)) };
    tokio::select! {
        outcome = both => outcome.map(drop),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

async fn record_alerts(args: &Args, operator: &OperatorConfig, index: usize) -> Result<()> {
    let number = (operator.urls.len() > 1).then_some(index + 1);
    let mut reader = Interpreter::new(&operator.reading, &Network::default());
    let mut ticks = ticks(operator.interval);
    for _ in 0..args.polls.unwrap_or(u64::MAX) {
        ticks.tick().await;
        let body = source::download(operator, index).await;
        wait_as_asked(&mut ticks, [&body]);
        let content = (Content::Alerts, number);
        save(args, content, body, Timestamp::now(), |body| {
            let feed = body.read_with(&mut reader, &Network::default())?;
            Ok(alert_feeds::count(&feed.snapshot))
        })?;
    }
    Ok(())
}

/// A poll that is under way at the `end` is finished.
async fn record_trips(args: &Args, operator: &OperatorConfig, end: &Notify) -> Result<()> {
    if operator.trip_updates.is_empty() || args.polls == Some(0) {
        return Ok(());
    }
    let mut ended = pin!(end.notified());
    let mut ticks = ticks(operator.trip_interval);
    let last = args.polls.filter(|_| operator.urls.is_empty());
    ticks.tick().await;
    for poll in 1.. {
        let bodies = trip_feeds::download_all(operator).await;
        wait_as_asked(&mut ticks, &bodies);
        let now = Timestamp::now();
        for body in bodies {
            save(args, (Content::Trips, None), body, now, |body| {
                let (_, count) = feeds::glance_at_trips(&body.bytes, &operator.reading)?;
                Ok(text::count(count, "trip"))
            })?;
        }
        if Some(poll) == last {
            break;
        }
        tokio::select! {
            biased;
            () = &mut ended => break,
            _ = ticks.tick() => {}
        }
    }
    Ok(())
}

fn ticks(period: Length) -> Interval {
    let mut ticks = interval(period.get());
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    ticks
}

/// Obeys the longest `Retry-After`.
fn wait_as_asked<'a>(ticks: &mut Interval, bodies: impl IntoIterator<Item = &'a Result<Body>>) {
    let waits = bodies.into_iter().filter_map(|body| match body {
        Ok(body) => body.paging_problem.as_ref()?.retry_after,
        Err(error) => error.downcast_ref::<FetchError>()?.retry_after,
    });
    if let Some(wait) = waits.max() {
        ticks.reset_after(wait.max(ticks.period()));
    }
}

/// A failed poll is kept as an empty body, which replays as a failed poll.
fn save(
    args: &Args,
    (content, number): (Content, Option<usize>),
    body: Result<Body>,
    now: Timestamp,
    describe: impl FnOnce(&Body) -> Result<String>,
) -> Result<()> {
    let empty = Body::default();
    let name = recording::append(
        &args.dir,
        (content, number),
        body.as_ref().unwrap_or(&empty),
        now,
    )?;
    let note = match body.and_then(|body| describe(&body)) {
        Ok(note) => note,
        Err(error) if content == Content::Trips => format!("trips failed: {error}"),
        Err(error) => format!("failed: {error}"),
    };
    let feed = number.map_or(String::new(), |it| format!("feed {it}: "));
    Ok(writeln!(
        output::stdout(),
        "{now:.0}  {name}  {feed}{note}"
    )?)
}
