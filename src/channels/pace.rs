//! How fast each service may be sent to.

use std::time::Duration;

use linewatch_core::commute::Placement;

use super::teams;
use crate::config::Target;

/// A token bucket that a send draws on.
#[derive(Clone, Debug, PartialEq)]
pub struct Pace {
    /// Names the bucket, and holds no secret.
    pub key: String,
    /// Other destinations draw on it too, and a wait that one is told holds them all back.
    pub shared: bool,
    pub burst: u32,
    /// One token comes back in each.
    pub period: Duration,
}

pub fn pacing(destination: &str, target: &Target, placement: &Placement) -> Vec<Pace> {
    let own = |burst, period| Pace {
        key: format!("destination {destination}"),
        shared: false,
        burst,
        period,
    };
    let service = match target {
        Target::Slack {
            installation: Some(installation),
            ..
        } => format!("slack {}", installation.workspace),
        _ => "slack".to_owned(),
    };
    let workspace = |method, burst, period| Pace {
        key: format!("{service} {method}"),
        shared: true,
        burst,
        period,
    };
    let slack_channel = own(3, Duration::from_secs(1));
    match (target, placement) {
        // Slack guarantees 50 edits a minute, which this keeps to even with its burst.
        (Target::Slack { .. }, Placement::Edit { .. }) => {
            vec![workspace("chat.update", 10, Duration::from_millis(1500))]
        }
        // For a workspace's posts it gives no exact figure, only some hundreds a minute.
        (Target::Slack { .. }, _) => vec![
            slack_channel,
            workspace("chat.postMessage", 20, Duration::from_millis(250)),
        ],
        (Target::SlackWebhook { .. }, _) => vec![slack_channel],
        // A flow may post 25 times in 300 s. It accepts more than that, and then fails without telling us.
        (Target::TeamsWebhook { .. }, _) => vec![own(10, Duration::from_secs(20))],
        (Target::Teams { .. }, _) => teams::bot::pacing(destination),
        (Target::Webhook { .. } | Target::Console, _) => Vec::new(),
    }
}
