//! Tests that drive the real binary from outside, against real PostgreSQL and stand-ins on loopback.
//!
//! They make one test binary, since each more would be linked on its own. `support` has the tools; every other file
//! is one topic.

mod slack_app;
mod support;
mod teams_app;

mod captured_feeds;
mod check;
mod commutes;
mod crashes;
mod database;
mod delivery;
mod demo;
mod failing_destinations;
mod feed_text;
mod fetching;
mod api;
mod board;
mod budgets;
mod operating;
mod replicas;
mod catalog;
mod formats;
mod layering;
mod mapping;
mod names;
mod logs;
mod reload;
mod validate;
