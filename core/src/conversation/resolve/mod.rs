//! From names and days as they were typed to stops, routes, dates and windows. Where there are two
//! readings, it asks.

pub mod commutes;
pub mod dates;
pub mod legs;
pub mod rides;
mod routes;
pub mod stops;
pub mod windows;
