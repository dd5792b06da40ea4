//! `linewatch departures`: a ride's next trains, from the timetable and one poll of the trip feeds.

mod listing;

use std::io::Write;
use std::ops::Range;

use anyhow::{Result, bail};
use jiff::{Timestamp, civil};
use linewatch_core::commute::{Filter, Leg, Remedy, Spec};
use linewatch_core::live::{Board, LiveTimes};
use linewatch_core::message;
use linewatch_core::transit::{Network, Ride, Zone};

use self::listing::Listing;
use super::config_file::OptionalConfigFile;
use super::{source, timetable, trip_feeds};
use crate::cli::output;
use crate::config::{ConfigError, OperatorConfig};

const YEARS: Range<i16> = 1980..2080;

#[derive(clap::Args)]
pub struct Args {
    /// An id in the configuration or the catalog
    operator: String,
    /// The name or id of the stop to leave from
    #[arg(long, value_name = "STOP", allow_hyphen_values = true)]
    from: String,
    /// The name or id of the stop to go to
    #[arg(long, value_name = "STOP", allow_hyphen_values = true)]
    to: String,
    /// Only this route. Repeat it for several
    #[arg(long)]
    route: Vec<String>,
    /// The time to take for now, also for the age of the trip feed: 7:30, 2027-01-04T07:30, or that
    /// with an offset
    #[arg(long, value_name = "TIME", value_parser = parse_at)]
    at: Option<At>,
    /// How many trains to list, beside those that are cancelled or skip a stop
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    file: OptionalConfigFile,
}

/// A time with no offset is in the operator's zone.
#[derive(Clone, Copy)]
enum At {
    Instant(Timestamp),
    Local(civil::DateTime),
    Today(civil::Time),
}

pub async fn run(args: Args) -> Result<()> {
    let operator = source::find_operator(&args.file, &args.operator, "operator")?;
    let id = &operator.id;
    if operator.gtfs.is_empty() {
        bail!(ConfigError(format!(
            "departures come from a timetable, and the operator \"{id}\" has no `gtfs`"
        )));
    }
    let timetable = timetable::load_own(&operator).await?;
    let network = &*timetable.network;
    let Some(zone) = operator.reading.zone(network) else {
        timetable::log_warnings(network);
        bail!(ConfigError(format!(
            "the timetable names no time zone; give the operator \"{id}\" a `timezone`"
        )));
    };
    let ride = args.ride(network);
    let ride = ride.inspect_err(|_| timetable::log_warnings(network))?;

    let bodies = trip_feeds::download_all(&operator).await;
    let now = args
        .at
        .and_then(|at| at.instant(&zone))
        .unwrap_or_else(Timestamp::now);
    let mut warnings = Vec::from_iter(no_live_times(&operator));
    let mut live = LiveTimes {
        schedule: timetable.schedule.clone().unwrap_or_default(),
        feeds: Vec::new(),
    };
    for (index, body) in bodies.into_iter().enumerate() {
        match trip_feeds::fresh_predictions(body, &operator, &timetable, now) {
            Ok(published) => live.feeds.push(published),
            Err(error) => {
                let name = trip_feeds::name(&operator, index);
                warnings.push(format!("{name} gives no live times: {error:#}"));
            }
        }
    }
    warnings.extend(message::timetable_warnings(network, now));

    let board = Board::new(network, &live, &zone, now);
    let departures = board.first_trains(&ride, now, args.count.into());
    let listing = Listing {
        trains: departures.iter().map(|it| board.train(it)).collect(),
        ride: &ride,
        network,
        zone: &zone,
        now,
        warnings,
    };
    let mut out = output::stdout();
    if args.json {
        writeln!(out, "{:#}", listing.json())?;
    } else {
        listing.write_table(&mut out)?;
    }
    Ok(())
}

fn no_live_times(operator: &OperatorConfig) -> Option<String> {
    let remedy = match &operator.missing_trip_key {
        Some(key) => format!("they need a key in {key}"),
        None if operator.trip_updates.is_empty() => "the operator has no `trip_updates`".to_owned(),
        None => return None,
    };
    Some(format!("there are no live times: {remedy}"))
}

impl Args {
    /// Reads the names as a subscription's are read.
    fn ride(&self, network: &Network) -> Result<Ride, ConfigError> {
        let leg = Leg {
            routes: self.route.clone(),
            from: Some(self.from.clone()),
            to: Some(self.to.clone()),
            ..Leg::on(&self.operator)
        };
        let filter = Filter::new(&leg, network);
        let spec = Spec {
            legs: vec![leg],
            ..Spec::default()
        };
        if let Some((_, problem)) = spec.name_problems(&self.operator, network).first() {
            return Err(ConfigError(problem.with_advice(advice)));
        }
        let mut ride = Ride {
            origins: filter.origins,
            destinations: filter.destinations,
            routes: filter.routes,
        };
        // An added trip may be on a route that does not usually make the ride.
        if self.route.is_empty() {
            ride.routes.clear();
        }
        Ok(ride)
    }
}

fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::TellStopsApart => "give its id, or `--route`",
        Remedy::SplitRide => "for a ride with a change, ask for each part",
    }
}

fn parse_at(written: &str) -> Result<At, String> {
    let instant = || Some(At::Instant(written.parse().ok()?));
    let local = || Some(At::Local(written.parse().ok()?));
    let today = || Some(At::Today(civil::Time::strptime("%H:%M", written).ok()?));
    let at = instant().or_else(local).or_else(today);
    let at = at.ok_or("write it as 7:30, 2027-01-04T07:30 or 2027-01-04T07:30:00-05:00")?;
    let year = at.instant(&Zone::UTC).map(|it| Zone::UTC.local(it).year());
    match year {
        Some(year) if YEARS.contains(&year) => Ok(at),
        _ => Err(format!(
            "its year must be from {} to {}",
            YEARS.start,
            YEARS.end - 1
        )),
    }
}

impl At {
    fn instant(self, zone: &Zone) -> Option<Timestamp> {
        match self {
            Self::Instant(at) => Some(at),
            Self::Local(local) => zone.first_instant(local),
            Self::Today(time) => {
                zone.first_instant(zone.local(Timestamp::now()).date().to_datetime(time))
            }
        }
    }
}
