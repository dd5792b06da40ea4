//! The way to one destination.

use async_trait::async_trait;
use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Content, Pace, SendError};

#[async_trait(?Send)]
pub trait Channel {
    /// The destination's `kind`, for the metrics.
    fn kind(&self) -> &'static str;

    fn pace(&self, placement: &Placement) -> Pace;

    /// Makes one request. Only a channel with threads says where the message ended up.
    async fn send(&self, content: &Content) -> Result<Option<Posted>, SendError>;
}
