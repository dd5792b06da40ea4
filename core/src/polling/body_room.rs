//! How much memory a body may take while it arrives, and when it must give that up.
//!
//! A body that outgrows its share asks for one in a later pool, and never in an earlier one. A
//! share of the last pool fits any body. So bodies cannot wait for each other in a circle.

use std::time::Duration;

/// A body needs no share for its first bytes, so a small one never waits for another.
pub const SMALL_BODY: usize = 128 << 10;
const MEDIUM_BODY: usize = 2 << 20;
/// How often a body that has a share must show that it is still arriving.
pub const PROGRESS_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodyPool {
    /// For a body that is about as large as the feed's last one. Feeds that never finish a body
    /// have no part in it.
    Usual,
    Medium,
    Large,
}

/// What became of a feed's last body, and how many bytes of it came.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LastBody {
    #[default]
    Unknown,
    Whole(usize),
    BrokenOff(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyShare {
    pub pool: BodyPool,
    pub bytes: usize,
    /// The feed's last body was broken off. Such feeds must leave a part of each pool to others.
    pub is_suspect: bool,
}

impl LastBody {
    /// For a body of which `size` bytes have come.
    pub fn share_for(self, size: usize, max_size: usize) -> BodyShare {
        let (pool, bytes) = match self {
            Self::Whole(last) if size <= last + last / 4 => (BodyPool::Usual, last + last / 4),
            Self::BrokenOff(last) if last > MEDIUM_BODY => (BodyPool::Large, max_size),
            _ if size <= MEDIUM_BODY => (BodyPool::Medium, MEDIUM_BODY),
            _ => (BodyPool::Large, max_size),
        };
        BodyShare {
            pool,
            bytes: bytes.min(max_size),
            is_suspect: matches!(self, Self::BrokenOff(_)),
        }
    }
}

/// A body that makes none in `PROGRESS_EVERY` must give way to one that waits. At a steady rate,
/// however low, none has to in its first minute.
pub fn is_progress(size_before: usize, size: usize) -> bool {
    size - size_before >= size / 64
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn a_growing_body_always_fits_its_share_and_never_goes_back_to_a_pool() {
        let sizes = [1, MIB, 2 * MIB, 3 * MIB, 30 * MIB];
        let mut pasts = vec![LastBody::Unknown];
        pasts.extend(sizes.map(LastBody::Whole));
        pasts.extend(sizes.map(LastBody::BrokenOff));
        for (last, max_size) in pasts.iter().flat_map(|it| [(it, MIB), (it, 32 * MIB)]) {
            let mut held: Option<BodyShare> = None;
            for size in (SMALL_BODY..=max_size).step_by(SMALL_BODY) {
                if held.is_none_or(|share| share.bytes < size) {
                    let next = last.share_for(size, max_size);
                    assert!(next.bytes >= size, "{last:?} at {size}");
                    assert!(held.is_none_or(|share| share.pool < next.pool));
                    held = Some(next);
                }
            }
        }
    }

    #[test]
    fn a_drip_after_a_burst_is_a_stall_and_a_slow_steady_body_is_not() {
        assert!(!is_progress(30 * MIB, 30 * MIB + 100_000));
        assert!((1..60).all(|second| is_progress(second * 5000, (second + 1) * 5000)));
    }
}
