//! Tells, with no decoding, that a body is the last one again but for its timestamp. Most are.

use linewatch_actors::ports::BodyDigest;
use xxhash_rust::xxh3::xxh3_64;

use super::{body, gtfs_rt, normal};

pub fn body_digest(sent: &[u8]) -> BodyDigest {
    let split = body::is_binary(sent)
        .then(|| gtfs_rt::split_stamp(sent))
        .flatten();
    match split.and_then(|(stamp, entities)| Some((normal::instant(stamp)?, entities))) {
        // Inverted, so that the entities alone, which are no feed, do not pass for the whole.
        Some((stamp, entities)) => BodyDigest {
            digest: !xxh3_64(entities),
            stamp: Some(stamp),
        },
        None => BodyDigest {
            digest: xxh3_64(sent),
            stamp: None,
        },
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use prost::encoding::{bytes, uint64};

    use super::*;

    const ENTITY: &[u8] = b"\x12\x03\x0a\x01a";

    fn header(stamp: u64, incrementality: u64) -> Vec<u8> {
        let mut fields = b"\x0a\x032.0".to_vec();
        let mut header = Vec::new();
        uint64::encode(2, &incrementality, &mut fields);
        uint64::encode(3, &stamp, &mut fields);
        bytes::encode(1, &fields, &mut header);
        header
    }

    #[test]
    fn only_the_timestamp_may_differ() {
        let of = |parts: &[&[u8]]| body_digest(&parts.concat());
        let early = header(1_800_000_000, 0);
        let late = header(1_800_000_060, 0);
        let first = of(&[&early, ENTITY]);
        assert_eq!(
            of(&[&late, ENTITY]),
            BodyDigest {
                stamp: Timestamp::from_second(1_800_000_060).ok(),
                ..first
            }
        );

        let differential = header(1_800_000_000, 1);
        let others: [&[&[u8]]; 5] = [
            &[&early],
            &[ENTITY],
            &[&early, ENTITY, ENTITY],
            &[&early, &ENTITY[..4]],
            &[&differential, ENTITY],
        ];
        for other in others {
            assert_ne!(of(other).digest, first.digest, "{other:?}");
        }
        assert_eq!(
            of(&[&late, ENTITY, &early]).stamp,
            None,
            "of two headers, the last gives the time"
        );
    }
}
