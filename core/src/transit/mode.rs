//! The kinds of vehicle that GTFS's route types stand for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Tram,
    Metro,
    Rail,
    Bus,
    Ferry,
    Cableway,
    Funicular,
}

impl Mode {
    /// An extended route type belongs to its basic mode. `None` for one that we cannot place.
    pub fn of(route_type: i32) -> Option<Self> {
        Some(match route_type {
            0 | 5 | 900..=999 => Self::Tram,
            1 | 12 | 400..=699 => Self::Metro,
            2 | 100..=199 | 300..=399 => Self::Rail,
            3 | 11 | 200..=299 | 700..=899 => Self::Bus,
            4 | 1000..=1099 | 1200..=1299 => Self::Ferry,
            6 | 1300..=1399 => Self::Cableway,
            7 | 1400..=1499 => Self::Funicular,
            _ => return None,
        })
    }
}
