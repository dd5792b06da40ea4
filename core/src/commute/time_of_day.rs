//! Reads a time of day, whose hour may have one digit.

use jiff::civil::Time;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

const NOT_A_TIME: &str = "it must be a time on the 24-hour clock; write \"7:15\" or \"17:30\"";

pub fn parse(typed: &str) -> Option<Time> {
    match typed.as_bytes() {
        [b'0'..=b'9', b':', ..] => format!("0{typed}").parse().ok(),
        _ => typed.parse().ok(),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Time>, D::Error> {
    let read = |typed: String| parse(&typed).ok_or_else(|| D::Error::custom(NOT_A_TIME));
    Option::deserialize(from)?.map(read).transpose()
}
