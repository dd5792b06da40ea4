//! The `[teams]` table.

use serde::Deserialize;
use url::{Host, Url};

use super::error::Fault;
use super::{Secret, SecretUrl};

/// Stands in for the tenant of a multi-tenant bot.
const MULTI_TENANT: &str = "botframework.com";

/// The defaults are those of Microsoft's public cloud.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teams {
    pub app_id: String,
    pub app_secret: Secret,
    pub tenant_id: String,
    allowed_tenants: Option<Vec<String>>,
    login_url: Option<SecretUrl>,
    openid_url: Option<SecretUrl>,
    service_url: Option<SecretUrl>,
    issuer: Option<String>,
}

impl Teams {
    pub(super) fn check(&self) -> Result<(), Fault> {
        let is_id = |id: &str| {
            !id.is_empty()
                && id
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
        };
        Fault::unless(
            is_id(&self.app_id),
            "app_id",
            "it must be the app's Application (client) ID",
        )?;
        Fault::unless(
            is_id(&self.tenant_id),
            "tenant_id",
            "it must be the app's Directory (tenant) ID",
        )?;
        Fault::unless(
            !self.app_secret.expose().is_empty(),
            "app_secret",
            "it is empty",
        )?;
        let names_tenants = self.tenant_id != MULTI_TENANT || self.allowed_tenants.is_some();
        Fault::unless(
            names_tenants,
            "tenant_id",
            "a multi-tenant bot needs `allowed_tenants`; [\"*\"] allows all",
        )?;
        let urls = [
            ("login_url", &self.login_url),
            ("openid_url", &self.openid_url),
            ("service_url", &self.service_url),
        ];
        urls.into_iter().try_for_each(|(key, url)| {
            let is_safe = url
                .as_ref()
                .is_none_or(|url| Self::is_safe_url(url.expose()));
            Fault::unless(
                is_safe,
                key,
                "it must start with https://, unless it is on this machine",
            )
        })
    }

    /// Whether nobody on the way can read a token that we send there, or swap a key that we fetch.
    pub fn is_safe_url(url: &Url) -> bool {
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
    }

    pub fn allows_tenant(&self, tenant: &str) -> bool {
        let allowed = self
            .allowed_tenants
            .as_deref()
            .unwrap_or(std::slice::from_ref(&self.tenant_id));
        allowed
            .iter()
            .any(|each| each == "*" || each.eq_ignore_ascii_case(tenant))
    }

    pub fn issuer(&self) -> &str {
        self.issuer
            .as_deref()
            .unwrap_or("https://api.botframework.com")
    }

    pub fn token_url(&self) -> String {
        let login = or_default(&self.login_url, "https://login.microsoftonline.com");
        format!(
            "{}/{}/oauth2/v2.0/token",
            login.trim_end_matches('/'),
            self.tenant_id
        )
    }

    pub fn openid_url(&self) -> &str {
        or_default(
            &self.openid_url,
            "https://login.botframework.com/v1/.well-known/openidconfiguration",
        )
    }

    /// For destinations that name none.
    pub fn service_url(&self) -> &str {
        or_default(&self.service_url, "https://smba.trafficmanager.net/teams/")
    }
}

fn or_default<'a>(url: &'a Option<SecretUrl>, default: &'a str) -> &'a str {
    url.as_ref().map_or(default, |url| url.expose().as_str())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(key: &str, value: Value) -> Result<Teams, String> {
        let mut keys = json!({"app_id": "app", "app_secret": "x", "tenant_id": "home"});
        keys[key] = value;
        Fault::read::<Teams>(keys)
            .and_then(|teams| teams.check().map(|()| teams))
            .map_err(|fault| fault.to_string())
    }

    #[test]
    fn only_its_own_tenant_is_allowed_unless_others_are_named() {
        let own = read("app_id", json!("app")).unwrap();
        assert!(own.allows_tenant("HOME") && !own.allows_tenant("other"));
        assert!(
            read("allowed_tenants", json!(["other"]))
                .unwrap()
                .allows_tenant("other")
        );
        assert!(
            read("tenant_id", json!(MULTI_TENANT))
                .unwrap_err()
                .contains("allowed_tenants")
        );
    }

    #[test]
    fn plain_http_is_for_loopback_only() {
        for key in ["login_url", "openid_url", "service_url"] {
            assert!(read(key, json!("http://127.0.0.1:9/")).is_ok());
            assert!(
                read(key, json!("http://localhost.example/"))
                    .unwrap_err()
                    .contains("https://")
            );
        }
    }
}
