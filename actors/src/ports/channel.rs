//! The way to one destination.

use async_trait::async_trait;
use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Content, HoldScope, Pace, SendError};

#[async_trait(?Send)]
pub trait Channel {
    /// The destination's `kind`, for the metrics.
    fn kind(&self) -> &'static str;

    fn pace(&self, placement: &Placement) -> Pace;

    /// `None` if no app of ours sends there.
    fn hold_scope(&self) -> Option<HoldScope> {
        None
    }

    /// Makes one request. Only a channel with threads says where the message ended up.
    async fn send(&self, content: Content) -> Result<Option<Posted>, SendError>;
}
