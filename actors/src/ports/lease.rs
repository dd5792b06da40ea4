//! What every write about an operator must name.

/// The right to write one operator's incidents. It is void once the epoch has moved on.
#[derive(Clone, Debug, PartialEq)]
pub struct Lease {
    pub operator: String,
    pub epoch: i64,
}
