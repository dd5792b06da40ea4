//! The `[teams]` table.

use serde::Deserialize;

use super::Secret;
use super::error::Fault;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teams {
    pub app_id: String,
    pub app_secret: Secret,
    pub tenant_id: String,
}

impl Teams {
    pub(super) fn check(&self) -> Result<(), Fault> {
        Ok(())
    }
}
