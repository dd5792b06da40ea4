//! Tests that drive the real binary from outside, against real PostgreSQL and stand-ins on
//! loopback.
//!
//! They make one test binary, since each more would be linked on its own. `support` has the tools;
//! every other file is one topic.

mod hosted_postgres;
mod slack_app;
mod stored_rows;
mod support;
mod teams_app;

mod api;
mod board;
mod budgets;
mod captured_feeds;
mod catalog;
mod chat;
mod check;
mod churn;
mod commutes;
mod crashes;
mod database;
mod delivery;
mod demo;
mod departures;
mod editing;
mod encryption;
mod failing_destinations;
mod feed_text;
mod fetching;
mod frozen_feeds;
mod late;
mod layering;
mod legs;
mod levels;
mod logs;
mod malformed_entries;
mod mapping;
mod names;
mod on_demand;
mod operating;
mod ownership;
mod pages;
mod pruning;
mod reach;
mod recorded_trips;
mod redirects;
mod refusing_destinations;
mod reload;
mod renames;
mod replacing_destinations;
mod replicas;
mod several_feeds;
mod silence;
mod staff_notices;
mod stalled_clients;
mod time_zones;
mod timetable_downloads;
mod trains;
mod under_a_path;
mod unreadable_records;
mod upgrades;
mod validate;
mod way_round;
mod whole_text;
