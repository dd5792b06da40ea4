//! linewatch tells commuters about the transit disruptions that touch their ride: in Slack or
//! Microsoft Teams, or by mail, ntfy or webhook.
//!
//! This crate joins the decisions of `linewatch-core` and the actors of `linewatch-actors` to the
//! outside world.

mod app;
mod channels;
mod chat;
pub mod cli;
pub mod config;
pub mod feeds;
pub mod net;
pub mod private_postgres;
mod slack;
mod store;
mod teams;
mod web;
