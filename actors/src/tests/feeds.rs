//! Operators and their feeds in memory. Each lists one alert until a test says otherwise.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Cursor;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linewatch_core::delivery::Bucket;
use linewatch_core::fixtures::{TimetableBuilder, alert, snapshot};
use linewatch_core::live::{Predictor, Relationship, TripPoll, TripUpdate};
use linewatch_core::polling::{Cadence, FetchError, KnownFile, Origin, OriginFile, Validators};
use linewatch_core::transit::{
    Alert, FeedId, Length, Network, Schedule, Snapshot, Timetable, Zone,
};
use tokio::time::sleep;
use xxhash_rust::xxh3::xxh3_64;

use super::large_bodies::{InFlight, padding};
use super::probe::Probe;
use crate::ports::{
    AlertFeed, ArchiveBytes, BodyDigest, FetchedFile, NotRead, Opened, OperatorSettings, Parsed,
    Reader, Source, TimetableSettings,
};

/// What a file would say of one operator.
#[derive(Clone, PartialEq)]
pub struct Configured {
    pub id: String,
    pub interval: Length,
    pub timeout: Length,
    pub cadence: Cadence,
    pub has_timetable: bool,
    /// The origin of its timetable, unless that is its own.
    pub shares_timetable: Option<&'static str>,
    /// Its timetable is on the server of its feeds.
    pub is_timetable_budgeted: bool,
    /// Its timetable then has trips too.
    pub has_trip_feed: bool,
    pub budget: Option<Bucket>,
    /// The names by which its feeds of alerts are set and probed.
    pub urls: Vec<String>,
    pub trips_url: String,
    pub expects_others: bool,
}

/// With the default interval of 60 s and timeout of 20 s.
pub fn operator(id: impl Display) -> Configured {
    Configured {
        id: id.to_string(),
        interval: Length::seconds(60),
        timeout: Length::seconds(20),
        cadence: Cadence::Steady,
        has_timetable: false,
        shares_timetable: None,
        is_timetable_budgeted: false,
        has_trip_feed: false,
        budget: None,
        urls: vec![id.to_string()],
        trips_url: format!("trips of {id}"),
        expects_others: false,
    }
}

#[derive(Clone, Copy)]
pub enum Feed {
    Lists(&'static [&'static str]),
    NotModified,
    /// Its body never ends.
    Drips,
    /// It sends so many bytes at once, and then drips.
    StallsAfter(usize),
    /// It lists one alert, after so many bytes that take so many seconds.
    Large(usize, f64),
    /// It is dated so many seconds ago.
    Dated(u64, &'static [&'static str]),
    Fails {
        retry_after: Option<Duration>,
    },
}

/// As the last header, it says that there is more.
pub const MORE: &str = "...";
pub const ONE_ALERT: Feed = Feed::Lists(&["Trains are late"]);
pub const TWO_ALERTS: Feed =
    Feed::Lists(&["Trains are late", "Ferries are cancelled in high winds"]);

pub struct Feeds {
    probe: Arc<Probe>,
    pub in_flight: Arc<InFlight>,
    feeds: Mutex<HashMap<String, Feed>>,
    pages_served: Mutex<HashMap<u128, usize>>,
    timetable: Mutex<Result<Network, String>>,
}

impl Feeds {
    pub fn new(probe: Arc<Probe>) -> Self {
        Self {
            probe,
            in_flight: Arc::default(),
            feeds: Mutex::default(),
            pages_served: Mutex::default(),
            timetable: Mutex::new(Ok(Network::default())),
        }
    }

    pub fn set(&self, operator: &str, feed: Feed) {
        self.feeds.lock().unwrap().insert(operator.into(), feed);
    }

    pub fn set_timetable(&self, timetable: Result<Network, String>) {
        *self.timetable.lock().unwrap() = timetable;
    }

    pub fn settings(self: &Arc<Self>, operator: &Configured) -> OperatorSettings {
        let file = OriginFile {
            is_local: false,
            is_budgeted: operator.is_timetable_budgeted,
        };
        let timetable = TimetableSettings {
            origin: Origin {
                id: operator
                    .shares_timetable
                    .map_or(operator.id.clone(), Into::into),
                files: vec![file],
                is_split: false,
            },
            agencies: Vec::new(),
        };
        let alert_feed = |url: &String| AlertFeed {
            id: match operator.urls.len() {
                1 => FeedId::MAIN,
                _ => FeedId(xxh3_64(url.as_bytes()) as u16 as i32),
            },
            key: url.clone(),
        };
        OperatorSettings {
            interval: operator.interval,
            timeout: operator.timeout,
            cadence: operator.cadence,
            budget: operator.budget.clone(),
            alert_feeds: operator.urls.iter().map(alert_feed).collect(),
            trip_feeds: vec![Some(operator.trips_url.clone()); operator.has_trip_feed.into()],
            expects_others: operator.expects_others,
            timetable: operator.has_timetable.then_some(timetable),
            source: Box::new(OneOperator {
                id: operator.id.clone(),
                urls: operator.urls.clone(),
                trips_url: operator.trips_url.clone(),
                has_trip_feed: operator.has_trip_feed,
                all: self.clone(),
            }),
        }
    }
}

struct OneOperator {
    id: String,
    urls: Vec<String>,
    trips_url: String,
    has_trip_feed: bool,
    all: Arc<Feeds>,
}

impl OneOperator {
    async fn open_feed(&self, name: &str, usual: Feed) -> Result<Opened, FetchError> {
        let probe = self.all.probe.clone();
        probe.enter(&format!("fetch {name}")).await;
        let feed = self.all.feeds.lock().unwrap().get(name).copied();
        let drips = stream::repeat(()).then(|()| drip());
        let chunks = match feed.unwrap_or(usual) {
            Feed::NotModified => return Ok(Opened::NotModified),
            Feed::Fails { retry_after } => {
                return Err(FetchError {
                    detail: None,
                    cause: "HTTP 503".into(),
                    retry_after,
                });
            }
            Feed::Drips => drips.boxed_local(),
            Feed::StallsAfter(bytes) => padding(bytes, 0.0).chain(drips).boxed_local(),
            Feed::Large(bytes, seconds) => {
                let end = stream::once(body(probe, name.to_owned(), &["Trains are late"]));
                padding(bytes, seconds).chain(end).boxed_local()
            }
            Feed::Dated(seconds, headers) => {
                let date = probe.now() - Duration::from_secs(seconds);
                let body = format!("dated {date}\n{}", headers.join("\n"));
                stream::iter([Ok(body.into())]).boxed_local()
            }
            Feed::Lists(headers) => {
                stream::once(body(probe, name.to_owned(), headers)).boxed_local()
            }
        };
        Ok(Opened::Body {
            validators: Validators::default(),
            content_type: None,
            chunks: self.all.in_flight.count(chunks),
        })
    }
}

#[async_trait(?Send)]
impl Source for OneOperator {
    async fn open(&self, index: usize, _: &Validators) -> Result<Opened, FetchError> {
        self.open_feed(&self.urls[index], ONE_ALERT).await
    }

    /// They are set and probed as "page 1 of a", and so on.
    async fn open_page(&self, index: usize, requestor: u128) -> Result<Opened, FetchError> {
        let number = {
            let mut served = self.all.pages_served.lock().unwrap();
            *served
                .entry(requestor)
                .and_modify(|count| *count += 1)
                .or_insert(1)
        };
        let name = format!("page {number} of {}", self.urls[index]);
        self.open_feed(&name, Feed::Lists(&[])).await
    }

    fn max_size(&self) -> usize {
        32 << 20
    }

    fn is_packed(&self, body: &[u8]) -> bool {
        body.starts_with(b"packed")
    }

    fn trip_interval(&self) -> Option<Duration> {
        self.has_trip_feed.then_some(Duration::from_secs(30))
    }

    async fn open_trips(&self, _: usize, _: &Validators) -> Result<Opened, FetchError> {
        self.open_feed(&self.trips_url, Feed::Lists(&[])).await
    }

    /// Each line after the time is the id of a cancelled trip.
    fn predict(
        &self,
        body: &[u8],
        network: &Network,
        schedule: &Schedule,
        now: Timestamp,
    ) -> Result<TripPoll, FetchError> {
        let mut predictor = Predictor::new(network, schedule, &Zone::UTC, now);
        for trip_id in str::from_utf8(body).unwrap().lines().skip(1) {
            predictor.add(&TripUpdate {
                trip_id,
                relationship: Relationship::Cancelled,
                ..TripUpdate::default()
            });
        }
        let (predictions, tally) = predictor.finish();
        Ok(TripPoll {
            made_at: None,
            predictions,
            tally,
        })
    }

    fn digest(&self, body: &[u8]) -> BodyDigest {
        BodyDigest {
            digest: xxh3_64(body),
            stamp: None,
        }
    }

    fn reader(&self, network: &Network) -> Box<dyn Reader> {
        Box::new(Lines(network.clone()))
    }

    async fn fetch_timetable_file(
        &self,
        _: usize,
        _: &Validators,
    ) -> Result<FetchedFile, FetchError> {
        self.all.probe.enter("timetable").await;
        let own = format!("timetable of {}", self.id);
        self.all.probe.enter(&own).await;
        let network = self.all.timetable.lock().unwrap().clone();
        let timetable = Timetable::new(network.map_err(FetchError::new)?, None);
        let file = KnownFile {
            digest: Some(timetable.digest.to_string()),
            ..KnownFile::default()
        };
        Ok(FetchedFile::New(file, Some(Box::new(Cursor::new([])))))
    }

    async fn read_timetable(&self, _: Vec<Option<ArchiveBytes>>) -> Result<Timetable, NotRead> {
        self.all.probe.enter("reading").await;
        if self.has_trip_feed {
            let builder = TimetableBuilder::default().trip("nine", "r", 0, "elm 9:00, oak 9:20");
            let (network, schedule) = builder.trip("ten", "r", 0, "elm 10:00, oak 10:20").build();
            return Ok(Timetable::new(network, Some(schedule.into())));
        }
        let network = self.all.timetable.lock().unwrap().clone().unwrap();
        Ok(Timetable::new(network, None))
    }

    fn check_configured_names(&self, _: &Network) {}
}

async fn drip() -> Result<Bytes, FetchError> {
    sleep(Duration::from_millis(400)).await;
    Ok(" ".into())
}

/// The time, so that no two bodies are the same, and then a header to a line.
async fn body(probe: Arc<Probe>, operator: String, headers: &[&str]) -> Result<Bytes, FetchError> {
    probe.enter(&format!("read {operator}")).await;
    Ok(format!("{}\n{}", probe.now(), headers.join("\n")).into())
}

/// Reads such a body. An alert gets the routes of the timetable that its header names.
struct Lines(Network);

impl Reader for Lines {
    fn read(&mut self, body: &[u8], _: Option<&str>, _: &Network) -> Result<Parsed, FetchError> {
        let (time, headers) = str::from_utf8(body).unwrap().split_once('\n').unwrap();
        let read = |header: &str| {
            let named = self
                .0
                .routes
                .iter()
                .filter(|(_, route)| header.contains(route.name()));
            named.fold(alert(header, header), |alert, (id, _)| alert.on_route(id))
        };
        let alerts: Vec<Alert> = headers.lines().filter(|it| *it != MORE).map(read).collect();
        Ok(Parsed {
            snapshot: Snapshot {
                generated_at: time.strip_prefix("dated ").map(|it| it.parse().unwrap()),
                is_partial: headers.ends_with(MORE),
                ..snapshot(&alerts)
            },
            digest: xxh3_64(headers.as_bytes()),
        })
    }
}
