//! The Teams bot: what it receives, and how it answers.

mod activity;
mod form;
mod http;
mod keys;
mod presence;
mod respond;
mod verify;

pub use http::routes;
