//! How a request to the store fails.

pub type StoreResult<T> = Result<T, StoreError>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    /// It may succeed later.
    #[error("{0}")]
    Unavailable(String),
    /// The same request would fail again.
    #[error("the database refused: {0}")]
    Refused(String),
    /// The server listens before the first migration has made the tables.
    #[error("the database is not set up: {0}")]
    NoSchema(String),
    /// This configuration may not be used with this database, so the process must not run.
    #[error("{0}")]
    Misconfigured(String),
    /// The write named an epoch or a version that has moved on.
    #[error("another replica has taken over")]
    Fenced,
}
