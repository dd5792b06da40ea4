//! What every outgoing connection shares: TLS, the HTTP client, and plain words for failures.

mod client;
mod failure;
mod guard;

pub use client::{client, tls_config};
pub use failure::{describe, retry_after};
pub use guard::{PrivateAddress, looks_private, public_client};
