//! How much of a route an alert's words say is affected.

use serde::{Deserialize, Serialize};

/// It keeps a headline from claiming more than the operator did, and never decides who is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// The words name nothing narrower than the selectors.
    #[default]
    Unsaid,
    /// The alert came with no words, and we made its header.
    NoText,
    /// A stretch, a branch or one direction.
    Part,
    Stops,
    /// Something is closed, which may be a station or a road.
    Place,
    Trips,
    /// A lift or an escalator.
    Lift,
    /// A car park, an entrance, a ticket office or the like.
    Amenity,
    /// Service is running again, perhaps only in part.
    Resumed,
}
