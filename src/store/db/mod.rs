//! Talking to PostgreSQL: connecting, the pool, sessions, and values on their way there and back.

mod connection_string;
mod dial;
mod hosts;
mod old_certificate;
mod options;
mod pool;
mod session;
mod settings;
mod tls;
mod values;
mod verifier;
mod write_errors;

pub use pool::{Db, call_sql};
pub use session::Session;
pub use values::{Columns, Param, Result, column, text};
