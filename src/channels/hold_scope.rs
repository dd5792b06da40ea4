//! Which destinations a service would refuse together, if it refused the app itself.

use linewatch_core::commute::{Account, Service};
use linewatch_core::delivery::HoldScope;

use crate::config::{Config, Target};

pub fn hold_scope(config: &Config, destination: &str, target: &Target) -> Option<HoldScope> {
    match target {
        Target::Slack { installation, .. } => Some(config.slack.hold_scope(installation.as_ref())),
        Target::Teams { .. } => {
            // One that was made in chat has its tenant in its id.
            let own = destination.strip_prefix("teams:");
            let own = own.and_then(|rest| rest.split(':').next());
            let tenant = own.unwrap_or(&config.teams.as_ref()?.tenant_id);
            Some(HoldScope {
                account: Account {
                    service: Service::Teams,
                    workspace: tenant.to_lowercase(),
                },
                credential: String::new(),
            })
        }
        _ => None,
    }
}
