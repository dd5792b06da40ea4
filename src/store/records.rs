//! The format of stored bodies. Each has a version, and a file in `golden/` that pins it.
//!
//! Two releases read the same rows in a rolling update and after a rollback, so:
//!
//! - A field that has a default may be added within a version. The earlier release ignores it, and
//!   drops it when it writes the record again.
//! - A new key of a subscription or of its legs, and a new variant of any enum, make the record
//!   unreadable to the earlier release. They need a migration that raises `oldest_reader`.
//! - Any other change also raises the version, and its migration rewrites the rows.
//! - `Schedule` and `Predictions` are bytes that name no fields, so any change raises their version.

use linewatch_core::commute::{Resolved, RideNews, Spec, Thread};
use linewatch_core::conversation::Session;
use linewatch_core::delivery::Attempt;
use linewatch_core::incident::{FeedClock, Incident, Vocabulary};
use linewatch_core::live::Predictions;
use linewatch_core::polling::Health;
use linewatch_core::transit::{Network, Schedule};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

pub trait Record: Serialize + DeserializeOwned {
    /// What it is called in the log and in `read_failures`.
    const KIND: &'static str;
    const VERSION: i32;
}

macro_rules! records {
    ($($type:ty: $kind:literal, version $version:literal;)*) => {$(
        impl Record for $type {
            const KIND: &'static str = $kind;
            const VERSION: i32 = $version;
        }
    )*};
}

records! {
    Attempt: "attempt", version 1;
    FeedClock: "clock", version 1;
    Health: "health", version 1;
    Incident: "incident", version 1;
    Network: "timetable", version 1;
    Predictions: "predictions", version 1;
    RideNews: "ride", version 1;
    Schedule: "schedule", version 1;
    Session: "conversation", version 1;
    Spec: "subscription", version 1;
    Thread: "thread", version 1;
    Vec<Resolved>: "resolved", version 1;
    Vocabulary: "vocabulary", version 1;
}

#[derive(Debug, Serialize)]
pub struct Envelope<'a, T> {
    v: i32,
    data: &'a T,
}

pub fn wrap<T: Record>(data: &T) -> Envelope<'_, T> {
    Envelope {
        v: T::VERSION,
        data,
    }
}

pub fn decode<T: Record>(stored: &[u8]) -> Result<T, String> {
    #[derive(Deserialize)]
    #[serde(bound = "T: Record")]
    struct Stored<T> {
        // It comes first, so another version is reported as that, and not as some odd field.
        #[serde(rename = "v", deserialize_with = "version_of::<T, _>")]
        _version: (),
        data: T,
    }
    let stored: Stored<T> = serde_json::from_slice(stored).map_err(|error| error.to_string())?;
    Ok(stored.data)
}

fn version_of<'de, T: Record, D: Deserializer<'de>>(stored: D) -> Result<(), D::Error> {
    check_version::<T>(i32::deserialize(stored)?).map_err(D::Error::custom)
}

pub fn check_version<T: Record>(stored: i32) -> Result<(), String> {
    if stored == T::VERSION {
        return Ok(());
    }
    Err(format!(
        "it has version {stored}, and this linewatch reads version {}",
        T::VERSION
    ))
}
