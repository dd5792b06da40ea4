//! Talking to PostgreSQL: the pool, sessions, TLS, and values on their way there and back.

mod pool;
mod session;
mod tls;
mod values;

pub use pool::{Db, call_sql};
pub use session::Session;
pub use values::{Columns, Param, Result, column, text};
