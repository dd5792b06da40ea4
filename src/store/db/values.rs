//! Values on their way to PostgreSQL and back.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSqlOwned, Json, ToSql, Type};

use super::{Result, StoreError};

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
    bool => BOOL, i32 => INT4, i64 => INT8, f64 => FLOAT8, &str => TEXT, String => TEXT, Option<&str> => TEXT,
    Timestamp => TIMESTAMPTZ, Option<Timestamp> => TIMESTAMPTZ, Vec<&str> => TEXT_ARRAY, Vec<String> => TEXT_ARRAY,
    Vec<Option<String>> => TEXT_ARRAY, Vec<bool> => BOOL_ARRAY, Vec<i32> => INT4_ARRAY, Vec<i64> => INT8_ARRAY,
    Vec<Option<Timestamp>> => TIMESTAMPTZ_ARRAY, Vec<u8> => BYTEA,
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

    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        self.value::<Json<T>>(column).map(|json| json.0)
    }
}

impl Columns for Row {
    fn value<T: FromSqlOwned>(&self, column: &str) -> Result<T> {
        self.try_get(column)
            .map_err(|error| StoreError::Refused(format!("{column}: {}", StoreError::from(error))))
    }
}

/// One column of every row.
pub fn column<T: FromSqlOwned>(rows: &[Row], name: &str) -> Result<Vec<T>> {
    rows.iter().map(|row| row.value(name)).collect()
}
