//! SIRI's modes of transport, as GTFS's route types.

use super::values::word;

/// `None` for `all`, `unknown` and any word that may stand for several of our modes.
pub fn route_type(mode: &str) -> Option<i32> {
    let mode = word(mode);
    let service = ["services", "service"]
        .iter()
        .find_map(|end| mode.strip_suffix(end));
    Some(match service.unwrap_or(&mode) {
        "tram" => 0,
        "metro" | "underground" => 1,
        "rail" | "railway" | "suburbanrail" | "suburbanrailway" | "intercityrail" => 2,
        "bus" => 3,
        "water" | "watertransport" | "ferry" => 4,
        "telecabin" | "cableway" => 6,
        "funicular" => 7,
        "trolleybus" => 11,
        "coach" => 200,
        _ => return None,
    })
}
