//! Values on their way to PostgreSQL and back.

use std::error::Error;

use jiff::Timestamp;
use jiff::civil::Date;
use linewatch_actors::ports::StoreError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSql, FromSqlOwned, Json, ToSql, Type};

use crate::store::records::{self, Record};

pub type Result<T> = std::result::Result<T, StoreError>;

/// The server's own words, if it gave any.
pub fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(answer), _) => answer.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

/// Sorts an error by whether trying again could help.
pub fn store_error(error: &tokio_postgres::Error) -> StoreError {
    let message = describe(error);
    let Some(answer) = error.as_db_error() else {
        return StoreError::Unavailable(message);
    };
    // Bad data, a broken constraint, bad SQL, or a limit of PostgreSQL's own.
    let final_classes = ["22", "23", "42", "54"];
    // During an upgrade, requests arrive before the migration has added these.
    let not_migrated = [
        SqlState::UNDEFINED_TABLE,
        SqlState::UNDEFINED_COLUMN,
        SqlState::UNDEFINED_FUNCTION,
    ];
    if not_migrated.contains(answer.code()) {
        StoreError::NoSchema(message)
    } else if final_classes
        .iter()
        .any(|class| answer.code().code().starts_with(class))
    {
        StoreError::Refused(message)
    } else {
        StoreError::Unavailable(message)
    }
}

/// A value whose SQL type is known without asking the server.
pub trait Param: Sync {
    fn typed(&self) -> (&(dyn ToSql + Sync), Type);
}

macro_rules! params {
    ($($rust:ty => $sql:ident),* $(,)?) => {$(
        impl Param for $rust {
            fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
                (self, Type::$sql)
            }
        }
    )*};
}

params! {
    bool => BOOL, i32 => INT4, i64 => INT8, Option<i64> => INT8, f64 => FLOAT8, Vec<u8> => BYTEA,
    &str => TEXT, String => TEXT, Option<&str> => TEXT,
    Timestamp => TIMESTAMPTZ, Option<Timestamp> => TIMESTAMPTZ, Option<Date> => DATE,
    Vec<&str> => TEXT_ARRAY, Vec<String> => TEXT_ARRAY, &[String] => TEXT_ARRAY,
    Vec<Option<String>> => TEXT_ARRAY, Vec<bool> => BOOL_ARRAY, Vec<i32> => INT4_ARRAY,
    &[Option<String>] => TEXT_ARRAY, Vec<Option<Vec<u8>>> => BYTEA_ARRAY,
    Vec<Option<&str>> => TEXT_ARRAY, Vec<Option<bool>> => BOOL_ARRAY, Vec<Option<i32>> => INT4_ARRAY,
    Vec<Option<i64>> => INT8_ARRAY, Vec<i64> => INT8_ARRAY, Vec<Option<Timestamp>> => TIMESTAMPTZ_ARRAY,
}

macro_rules! json_params {
    ($($rust:ty => $sql:ident),* $(,)?) => {$(
        impl<T: Serialize + std::fmt::Debug + Sync> Param for $rust {
            fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
                (self, Type::$sql)
            }
        }
    )*};
}

json_params! { Json<T> => JSON, Option<Json<T>> => JSON, Vec<Option<Json<T>>> => JSON_ARRAY }

pub trait Columns {
    fn value<T: FromSqlOwned>(&self, column: &str) -> Result<T>;

    /// `None` if the column is null. The error says why the record cannot be read.
    fn record<T: Record>(&self, column: &str) -> std::result::Result<Option<T>, String>;

    /// For JSON that a query has built, and never for a stored body.
    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        self.value::<Json<T>>(column).map(|json| json.0)
    }
}

impl Columns for Row {
    fn value<T: FromSqlOwned>(&self, column: &str) -> Result<T> {
        get(self, column)
    }

    fn record<T: Record>(&self, column: &str) -> std::result::Result<Option<T>, String> {
        let stored: Option<Undecoded> = get(self, column).map_err(|error| error.to_string())?;
        stored.map(|stored| records::decode(stored.0)).transpose()
    }
}

/// A text column, with no copy made.
pub fn text<'a>(row: &'a Row, column: &str) -> Result<&'a str> {
    get(row, column)
}

fn get<'a, T: FromSql<'a>>(row: &'a Row, column: &str) -> Result<T> {
    let refused = |error| StoreError::Refused(format!("{column}: {}", store_error(&error)));
    row.try_get(column).map_err(refused)
}

/// The bytes of a `json` or `text` column.
struct Undecoded<'a>(&'a [u8]);

impl<'a> FromSql<'a> for Undecoded<'a> {
    fn from_sql(
        _: &Type,
        raw: &'a [u8],
    ) -> std::result::Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(raw))
    }

    fn accepts(column: &Type) -> bool {
        [Type::JSON, Type::TEXT].contains(column)
    }
}

/// One column of every row.
pub fn column<T: FromSqlOwned>(rows: &[Row], name: &str) -> Result<Vec<T>> {
    rows.iter().map(|row| row.value(name)).collect()
}
