//! The part of an entry that a search reads. It is much quicker to parse than the whole.

use linewatch_core::transit::{Listing, MissingKey};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::keys::{Key, Keys};

#[derive(Clone, Debug, Deserialize)]
pub struct Summary {
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub other_names: Vec<String>,
    pub city: Option<String>,
    #[serde(default)]
    pub other_cities: Vec<String>,
    pub region: Option<String>,
    pub country: Option<String>,
    pub url: Option<IgnoredAny>,
    pub key: Option<Key>,
    pub trip_key: Option<Key>,
    pub gtfs_key: Option<Key>,
    pub key_url: Option<String>,
}

impl Summary {
    pub fn into_listing(self, keys: &Keys) -> Listing {
        let has_alerts = self.url.is_some();
        // Alerts are of use alone. Trip updates are read against the timetable.
        let needed = if has_alerts {
            [self.key, None]
        } else {
            [self.trip_key, self.gtfs_key]
        };
        let lacking = needed.into_iter().flatten().find(|key| !keys.has(key));
        Listing {
            id: self.id,
            name: self.name,
            other_names: self.other_names,
            cities: self.city.into_iter().chain(self.other_cities).collect(),
            region: self.region,
            country: self.country,
            has_alerts,
            missing_key: lacking.map(|key| MissingKey {
                variable: key.variable,
                url: self.key_url,
            }),
        }
    }
}
