//! `linewatch replay`: plays recorded polls through the real decisions, and prints what would be
//! sent.

mod report;

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use linewatch_core::incident::Sighting;
use linewatch_core::live::FeedAge;
use linewatch_core::simulation::Simulation;
use linewatch_core::transit::{FeedId, Timetable};
use xxhash_rust::xxh3::xxh3_64;

use self::report::Report;
use super::config_file::ConfigFile;
use super::recording::{self, Content, Poll};
use super::source::{self, Body};
use super::{terminal, trip_feeds};
use crate::cli::output;
use crate::config::{ConfigError, OperatorConfig};
use crate::feeds::Interpreter;

/// A recording with longer gaps than this is taken to have left polls out.
const SLOWEST_PACE: SignedDuration = SignedDuration::from_mins(2);

#[derive(clap::Args)]
pub struct Args {
    /// A folder with index.tsv, as `linewatch record` writes it
    dir: PathBuf,
    /// The operator whose feed it is
    #[arg(long, value_name = "ID")]
    operator: String,
    /// Print one JSON object a line, and the summary on standard error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    let mut operator = OperatorConfig::clone(source::operator(&config, &args.operator)?);
    let polls = recording::read(&args.dir)?;
    if polls.iter().any(|poll| poll.content == Content::Trips) {
        let problem = format!(
            "the recording has trips, which need a `gtfs` for \"{}\"",
            operator.id
        );
        ensure!(!operator.gtfs.is_empty(), ConfigError(problem));
    } else {
        // Its trip feeds were not recorded, which must not pass for their being down.
        operator.trip_updates.clear();
    }
    let timetable = source::timetable(&operator, &config).await?;
    let zone = operator.reading.zone(&timetable.network);
    let mut report = Report::new(args.json, zone.unwrap_or_default());
    let mut simulation = Simulation::new(super::simulation::destinations(&config));
    let start = polls.first().map(|poll| poll.at).unwrap_or_default();
    super::simulation::add_operator(&mut simulation, &operator, timetable.clone(), start);
    let mut player = Player {
        readers: HashMap::new(),
        operator,
        timetable,
        simulation,
        pace: pace_of_alerts(&polls),
        ages: Vec::new(),
        failed: 0,
    };

    let progress = terminal::step_progress("replaying poll".into(), polls.len());
    let is_same_moment =
        |a: &Poll, b: &Poll| a.at == b.at && (b.content == Content::Trips || a.feed != b.feed);
    for moment in polls.chunk_by(is_same_moment) {
        progress.inc(moment.len() as u64);
        let at = moment[0].at;
        report.messages(
            player
                .simulation
                .advance(at - SignedDuration::from_nanos(1)),
        )?;
        let (alerts, trips) =
            moment.split_at(moment.partition_point(|it| it.content == Content::Alerts));
        for poll in alerts {
            report.sightings(&player.play_alerts(poll), at)?;
        }
        if !trips.is_empty() {
            player.play_trips(trips, at);
        }
        report.messages(player.simulation.advance(at))?;
    }
    drop(progress);

    let summary = report.summary(polls.len(), player.failed);
    if args.json {
        write!(output::stderr(), "{summary}")?;
    } else {
        write!(output::stdout(), "{summary}")?;
    }
    Ok(())
}

fn pace_of_alerts(polls: &[Poll]) -> SignedDuration {
    let mut latest = HashMap::new();
    let alerts = polls.iter().filter(|it| it.content == Content::Alerts);
    let gaps = alerts.filter_map(|it| Some(it.at.duration_since(latest.insert(it.feed, it.at)?)));
    gaps.min().unwrap_or_default().min(SLOWEST_PACE)
}

/// Reads recorded bodies, and gives them to the simulation.
struct Player {
    operator: OperatorConfig,
    timetable: Timetable,
    simulation: Simulation,
    /// By `Poll::feed`.
    readers: HashMap<usize, Interpreter>,
    pace: SignedDuration,
    /// Of each trip feed.
    ages: Vec<FeedAge>,
    failed: usize,
}

impl Player {
    fn play_alerts(&mut self, poll: &Poll) -> Vec<Sighting> {
        let body = self.body(poll);
        let new_reader = || Interpreter::new(&self.operator.reading, &self.timetable.network);
        let reader = self.readers.entry(poll.feed).or_insert_with(new_reader);
        let feed = body.and_then(|body| body.read_with(reader, &self.timetable.network));
        let snapshot = self.unless_failed(poll, feed).map(|feed| feed.snapshot);
        let mut played = self.operator.poll_at(poll.at);
        // A wait of some polls must span as many in a recording that was made at a slower pace.
        played.interval = played.interval.max(self.pace);
        // The file may have fewer URLs than it had for the recording.
        let id = self.operator.feed_ids().get(poll.feed).copied();
        let id = id.unwrap_or(FeedId(poll.feed as i32));
        (self.simulation).poll_feed(&self.operator.id, id, snapshot.as_ref(), played)
    }

    /// `polls` has one for each of the operator's trip feeds.
    fn play_trips(&mut self, polls: &[Poll], at: Timestamp) {
        self.ages.resize_with(polls.len(), FeedAge::default);
        let mut feeds = Vec::new();
        for (index, poll) in polls.iter().enumerate() {
            let published = self.body(poll).and_then(|body| {
                let read = trip_feeds::predict(&body, &self.operator.reading, &self.timetable, at)?;
                let as_of = self.ages[index].as_of(xxh3_64(&body.bytes), read.made_at, at);
                Ok(read.published(as_of))
            });
            feeds.extend(self.unless_failed(poll, published));
        }
        self.simulation.poll_trips(&self.operator.id, feeds, at);
    }

    fn body(&self, poll: &Poll) -> Result<Body> {
        let mut body = source::read_file(&poll.file, &self.operator.reading)?;
        body.content_type.clone_from(&poll.content_type);
        for page in &poll.pages {
            body.pages
                .push(source::read_file(page, &self.operator.reading)?.bytes);
        }
        Ok(body)
    }

    fn unless_failed<T>(&mut self, poll: &Poll, outcome: Result<T>) -> Option<T> {
        if let Err(error) = &outcome {
            self.failed += 1;
            let file = poll.file.display();
            terminal::without_progress(|| {
                tracing::warn!("{file} counts as a failed poll: {error}")
            });
        }
        outcome.ok()
    }
}
