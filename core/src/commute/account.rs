//! The Slack and Teams apps, each in one workspace or tenant.

use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    Slack,
    Teams,
}

impl Service {
    /// The `kind` of its destinations.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Slack => "slack",
            Self::Teams => "teams",
        }
    }

    pub fn of_kind(kind: &str) -> Option<Self> {
        let mut all = [Self::Slack, Self::Teams].into_iter();
        all.find(|service| service.kind() == kind)
    }
}

/// The app in one Slack workspace or one Teams tenant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Account {
    pub service: Service,
    /// The id of the workspace or tenant. Empty for the workspace of the file's `bot_token`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub workspace: String,
}

impl Account {
    /// What has been said of it is kept in a thread like an incident's, under this key.
    pub(super) fn thread_key(&self) -> String {
        format!("hold:{}:{}", self.service.kind(), self.workspace)
    }

    pub(super) fn of_thread_key(key: &str) -> Option<Self> {
        let (kind, workspace) = key.strip_prefix("hold:")?.split_once(':')?;
        Some(Self {
            service: Service::of_kind(kind)?,
            workspace: workspace.to_owned(),
        })
    }
}

/// An account in which sending is held.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeldAccount {
    #[serde(flatten)]
    pub account: Account,
    pub since: Timestamp,
    /// With the service's own code for it. In events, `cause` is kept for enums.
    #[serde(rename = "detail")]
    pub cause: String,
}
