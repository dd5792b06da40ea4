//! Feeds that serve the scenario's alerts, under its faults.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linewatch_core::fixtures::{alert, snapshot};
use linewatch_core::live::TripPoll;
use linewatch_core::polling::{Cadence, FetchError, Validators};
use linewatch_core::transit::{Effect, FeedId, Length, Network, Schedule, Snapshot, Timetable};
use tokio::time::sleep;
use xxhash_rust::xxh3::xxh3_64;

use super::scenario::{ALERTS, FaultKind, FeedFault, INTERVAL, LISTED, State};
use super::scene::{Sabotage, Scene, panic_on_purpose};
use super::trace::Event;
use crate::ports::*;

/// One more could end an alert that is still listed, as it is meant to.
const MOST_BLINKS: usize = 2;
const MORE: &str = "more";

#[derive(Clone)]
pub struct Feed {
    scene: Arc<Scene>,
    number: usize,
    blinks: Arc<AtomicUsize>,
}

pub fn operator_id(feed: usize) -> String {
    format!("operator {feed}")
}

impl Feed {
    pub fn new(scene: &Arc<Scene>, number: usize) -> Self {
        Self {
            scene: scene.clone(),
            number,
            blinks: Arc::default(),
        }
    }

    pub fn settings(&self) -> OperatorSettings {
        OperatorSettings {
            interval: Length::seconds(INTERVAL.as_secs() as _),
            timeout: Length::seconds(4),
            cadence: Cadence::Steady,
            budget: None,
            timetable: None,
            alert_feeds: vec![AlertFeed {
                id: FeedId::MAIN,
                key: operator_id(self.number),
            }],
            trip_feeds: Vec::new(),
            expects_others: false,
            source: Box::new(self.clone()),
        }
    }

    /// The answer as it was at `date`.
    fn answer(&self, date: Duration, is_blink: bool) -> Opened {
        let truth = self.scene.scenario.truth_at(date).into_iter();
        let listed = truth.filter(|(feed, _, state)| *feed == self.number && *state != State::Over);
        let listed = listed.filter(|_| !is_blink);
        let alerts = Vec::from_iter(listed.map(|(_, name, state)| (name, state)));
        let line =
            |(name, state): &(&str, State)| format!("{name} {}\n", LISTED[*state as usize].1);
        let lines: String = alerts.iter().map(line).collect();
        let feed = self.number;
        self.scene.note(Event::Served { feed, date, alerts });
        self.body(date, &lines)
    }

    /// Its date in milliseconds, and then an alert to a line.
    fn body(&self, date: Duration, lines: &str) -> Opened {
        let date = self.scene.now() - (self.scene.elapsed() - date);
        let body = format!("{}\n{lines}", date.as_millisecond());
        Opened::Body {
            validators: Validators::default(),
            content_type: None,
            chunks: stream::iter([Ok(body.into())]).boxed_local(),
        }
    }
}

#[async_trait(?Send)]
impl Source for Feed {
    async fn open(&self, _: usize, _: &Validators) -> Result<Opened, FetchError> {
        sleep(Duration::from_millis(fastrand::u64(1..300))).await;
        let now = self.scene.elapsed();
        let fault = self.scene.fault(|kind| match kind {
            FaultKind::Feed(feed, fault) if feed == self.number => Some(fault),
            _ => None,
        });
        let Some((kind, fault)) = fault else {
            return Ok(self.answer(now, false));
        };
        let before = |time: Duration, seconds| time.saturating_sub(Duration::from_secs(seconds));
        Ok(match kind {
            FeedFault::Fails if self.scene.sabotage == Some(Sabotage::FailureIsEmpty) => {
                self.body(now, "")
            }
            FeedFault::Fails => return Err(FetchError::new("HTTP 503")),
            FeedFault::Throttles => {
                let mut error = FetchError::new("HTTP 429");
                error.retry_after = Some(INTERVAL * 2);
                return Err(error);
            }
            FeedFault::Hangs => std::future::pending().await,
            FeedFault::Drips => Opened::Body {
                validators: Validators::default(),
                content_type: None,
                chunks: (stream::iter([Ok("1".into())]).chain(stream::pending())).boxed_local(),
            },
            FeedFault::Panics => panic_on_purpose(),
            FeedFault::LosesPages => self.body(now, MORE),
            FeedFault::StaleCache if fastrand::bool() => self.answer(before(fault.at, 10), false),
            FeedFault::LaggingMirror if fastrand::u8(..5) > 0 => {
                self.answer(before(now, 20), false)
            }
            FeedFault::StaleCache | FeedFault::LaggingMirror => self.answer(now, false),
            FeedFault::Blinks => {
                let blinks = self.blinks.fetch_add(1, Ordering::Relaxed);
                self.answer(now, blinks < MOST_BLINKS)
            }
        })
    }

    async fn open_page(&self, _: usize, _: u128) -> Result<Opened, FetchError> {
        Err(FetchError::new("HTTP 503"))
    }

    fn max_size(&self) -> usize {
        1 << 20
    }

    fn is_packed(&self, _: &[u8]) -> bool {
        false
    }

    fn digest(&self, body: &[u8]) -> BodyDigest {
        let (date, lines) = split(body);
        BodyDigest {
            digest: xxh3_64(lines.as_bytes()),
            stamp: Some(date),
        }
    }

    fn reader(&self, _: &Network) -> Box<dyn Reader> {
        Box::new(Lines)
    }

    async fn fetch_timetable_file(
        &self,
        _: usize,
        _: &Validators,
    ) -> Result<FetchedFile, FetchError> {
        unreachable!("no operator has a timetable")
    }

    async fn read_timetable(&self, _: Vec<Option<ArchiveBytes>>) -> Result<Timetable, NotRead> {
        unreachable!("no operator has a timetable")
    }

    fn trip_interval(&self) -> Option<Duration> {
        None
    }

    async fn open_trips(&self, _: usize, _: &Validators) -> Result<Opened, FetchError> {
        unreachable!("no operator has a trip feed")
    }

    fn predict(
        &self,
        _: &[u8],
        _: &Network,
        _: &Schedule,
        _: Timestamp,
    ) -> Result<TripPoll, FetchError> {
        unreachable!("no operator has a trip feed")
    }

    fn check_configured_names(&self, _: &Network) {}
}

fn split(body: &[u8]) -> (Timestamp, &str) {
    let (date, lines) = str::from_utf8(body).unwrap().split_once('\n').unwrap();
    let date = Timestamp::from_millisecond(date.parse().unwrap());
    (date.unwrap(), lines)
}

struct Lines;

impl Reader for Lines {
    fn read(&mut self, body: &[u8], _: Option<&str>, _: &Network) -> Result<Parsed, FetchError> {
        let (date, lines) = split(body);
        let read = |line: &str| {
            let (name, words) = ALERTS.iter().find(|(name, _)| line.starts_with(name))?;
            let alert = alert(name, &format!("{line}: {words}"));
            Some(alert.on_route(&name[..1]).with_effect(Effect::Detour))
        };
        Ok(Parsed {
            snapshot: Snapshot {
                generated_at: Some(date),
                is_partial: lines == MORE,
                ..snapshot(&Vec::from_iter(lines.lines().filter_map(read)))
            },
            digest: xxh3_64(lines.as_bytes()),
        })
    }
}
