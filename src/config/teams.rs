//! The `[teams]` table.

use serde::Deserialize;
use url::{Host, Url};

use super::error::Fault;
use super::secret::{Secret, SecretUrl, url_or};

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
        let problem = "it must be the app's Application (client) ID";
        Fault::unless(is_id(&self.app_id), "app_id", problem)?;
        let problem = "it must be the app's Directory (tenant) ID";
        Fault::unless(is_id(&self.tenant_id), "tenant_id", problem)?;
        let has_secret = !self.app_secret.expose().is_empty();
        Fault::unless(has_secret, "app_secret", "it is empty")?;
        if self.tenant_id == MULTI_TENANT && self.allowed_tenants.is_none() {
            let problem = "a multi-tenant bot needs `allowed_tenants`; [\"*\"] allows all";
            return Err(Fault::new("tenant_id", problem));
        }
        let urls = [
            ("login_url", &self.login_url),
            ("openid_url", &self.openid_url),
            ("service_url", &self.service_url),
        ];
        for (key, url) in urls {
            let is_safe = url.as_ref().is_none_or(|it| Self::is_safe_url(it.expose()));
            let problem = "it must start with https://, unless it is on this machine";
            Fault::unless(is_safe, key, problem)?;
        }
        Ok(())
    }

    /// Whether requests to `url` can be neither read nor changed on the way.
    pub fn is_safe_url(url: &Url) -> bool {
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
    }

    pub fn allows_tenant(&self, tenant: &str) -> bool {
        let fits = |allowed: &String| allowed == "*" || allowed.eq_ignore_ascii_case(tenant);
        match &self.allowed_tenants {
            Some(allowed) => allowed.iter().any(fits),
            None => fits(&self.tenant_id),
        }
    }

    pub fn issuer(&self) -> &str {
        self.issuer
            .as_deref()
            .unwrap_or("https://api.botframework.com")
    }

    pub fn token_url(&self) -> String {
        let login = url_or(&self.login_url, "https://login.microsoftonline.com");
        let login = login.trim_end_matches('/');
        format!("{login}/{}/oauth2/v2.0/token", self.tenant_id)
    }

    pub fn openid_url(&self) -> &str {
        url_or(
            &self.openid_url,
            "https://login.botframework.com/v1/.well-known/openidconfiguration",
        )
    }

    /// For destinations that name none.
    pub fn service_url(&self) -> &str {
        url_or(&self.service_url, "https://smba.trafficmanager.net/teams/")
    }
}

fn is_id(id: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
    !id.is_empty() && id.chars().all(is_allowed)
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
