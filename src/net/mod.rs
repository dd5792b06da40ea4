//! What every outgoing connection shares: TLS, the HTTP client, and plain words for failures.

mod client;
mod failure;
mod guard;

pub use client::{client, system_roots, tls_config};
pub use failure::{describe, failed_fetch, known_cause_of, retry_after};
pub use guard::{
    PRIVATE_REDIRECT, PrivateAddress, client_after_redirect, looks_private, public_client,
};
