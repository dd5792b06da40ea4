//! linewatch tells commuters in Slack and Microsoft Teams about the transit disruptions that touch their ride.
//!
//! Imports run one way, down this list: cli, web, chat, actors, then feeds, store and channels, then net, config, message,
//! commute, incident and transit. The last four are pure.

#[path = "../actors/mod.rs"]
mod actors;
mod channels;
mod chat;
mod cli;
mod commute;
mod config;
mod feeds;
#[cfg(test)]
mod fixtures;
mod incident;
mod message;
mod metrics;
mod net;
mod store;
mod transit;
mod web;

/// Delivery makes many small allocations, on which glibc's allocator spends a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
