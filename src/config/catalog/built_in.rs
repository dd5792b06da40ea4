//! `config/catalog.toml`, as `build.rs` has prepared it.

include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

/// Each entry's id, and the entry as JSON.
pub fn entries() -> &'static [(&'static str, &'static str)] {
    ENTRIES
}

/// The environment variables that the entries read keys from.
pub fn variables() -> &'static [&'static str] {
    VARIABLES
}
