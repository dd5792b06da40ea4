//! What the answers of several resources share: times, and lists that come a page at a time.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::store::admin::{Position, Slice};

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 500;

/// An RFC 3339 time in UTC.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub Timestamp);

#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` to get the next page. Null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// From the rows that a `page_slice` gave, which may be one more than the page holds.
    pub fn of(mut rows: Vec<(Position, T)>, slice: &Slice) -> Self {
        let has_more = rows.len() >= slice.rows;
        rows.truncate(slice.rows - 1);
        let next_cursor = rows
            .last()
            .filter(|_| has_more)
            .map(|(position, _)| cursor_at(position));
        Self {
            items: rows.into_iter().map(|(_, item)| item).collect(),
            next_cursor,
        }
    }
}

/// The parameters that every paged list takes.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The most items on a page.
    #[param(value_type = Option<u16>, minimum = 1, maximum = 500, default = 100)]
    pub limit: Option<Limit>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    pub cursor: Option<Cursor>,
}

/// Asks for one row more than the page holds, to learn whether another page follows.
pub fn page_slice(limit: Option<Limit>, cursor: Option<Cursor>) -> Slice {
    Slice {
        after: cursor.map(|cursor| cursor.0),
        rows: limit.map_or(DEFAULT_LIMIT, |limit| limit.0) + 1,
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Limit(usize);

impl TryFrom<String> for Limit {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match written.parse() {
            Ok(limit @ 1..=MAX_LIMIT) => Ok(Self(limit)),
            _ => Err(format!("it must be a whole number from 1 to {MAX_LIMIT}")),
        }
    }
}

/// A place in a list's order, so entries that come or go do not shift it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Cursor(Position);

impl TryFrom<String> for Cursor {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        position_of(&written)
            .map(Self)
            .ok_or("it must be the `next_cursor` of an earlier page")
    }
}

pub fn cursor_at(position: &Position) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(format!("{} {}", position.at, position.key))
}

fn position_of(cursor: &str) -> Option<Position> {
    let text = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
    let (at, key) = text.split_once(' ')?;
    let at: Timestamp = at.parse().ok()?;
    // We never give out such a cursor, and PostgreSQL might refuse it.
    if key.contains('\0') || at < Timestamp::UNIX_EPOCH {
        return None;
    }
    let key = key.to_owned();
    Some(Position { at, key })
}
