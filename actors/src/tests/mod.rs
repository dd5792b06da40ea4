//! The real supervisor and its children, against in-memory ports on a paused clock.

mod backpressure;
mod bodies;
mod cadence;
mod clocks;
mod delivery;
mod feeds;
mod large_bodies;
mod lifecycle;
mod pages;
mod probe;
mod remembering;
mod restarts;
mod rig;
mod sharing;
mod simulation;
mod store;
mod timetable;
mod timetable_store;
mod trips;
mod trips_store;
