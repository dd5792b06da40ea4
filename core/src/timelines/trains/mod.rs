//! What people receive about their own train.

mod alerts;
mod days;
mod delays;
mod harness;
mod legs;
mod lost_data;
mod properties;
mod ranges;
