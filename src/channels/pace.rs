//! How fast each service may be sent to.

use std::time::Duration;

use linewatch_core::commute::Placement;
use linewatch_core::delivery::{Bucket, Pace};

use crate::config::Target;

pub fn pace(destination: &str, target: &Target, placement: &Placement) -> Pace {
    let bucket = |key, burst, millis| Some(Bucket::new(key, burst, Duration::from_millis(millis)));
    let own = |burst, millis| own_pace(destination, burst, Duration::from_millis(millis)).own;
    match target {
        Target::Slack { installation, .. } => {
            let key = |method| match installation {
                Some(installation) => format!("slack {} {method}", installation.workspace),
                None => format!("slack {method}"),
            };
            if let Placement::Edit { .. } = placement {
                // Slack guarantees 50 edits a minute, which this keeps to even with its burst.
                return Pace {
                    own: None,
                    shared: bucket(key("chat.update"), 10, 1500),
                };
            }
            // For a workspace's posts it gives only "several hundred" a minute. With its burst,
            // this stays within 300.
            Pace {
                own: own(3, 1000),
                shared: bucket(key("chat.postMessage"), 20, 215),
            }
        }
        // Teams allows a conversation 8 requests in 2 s and 1,800 an hour, and an app 50 a second.
        // Some of that is left for answers to commands.
        Target::Teams { .. } => Pace {
            own: own(4, 2100),
            shared: bucket("teams bot".into(), 15, 33),
        },
        Target::Channel { kind, keys } => kind.pace(destination, keys),
    }
}

/// For a limit that each destination has to itself.
pub fn own_pace(destination: &str, burst: u32, period: Duration) -> Pace {
    Pace {
        own: Some(Bucket::new(
            format!("destination {destination}"),
            burst,
            period,
        )),
        shared: None,
    }
}
