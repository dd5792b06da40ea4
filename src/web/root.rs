//! The path of `public_url`, under which a proxy may serve every page.

use actix_web::dev::ServiceRequest;
use actix_web::http::Uri;

use crate::config::Config;

/// Makes every link to one of our own routes: `root.link("/operators")`.
pub struct Root(String);

impl Root {
    pub fn of(config: &Config) -> Self {
        let public_url = config.server.public_url.as_ref();
        let path = public_url.map_or("", |url| url.expose().path());
        let parts = path.split('/').filter(|part| !part.is_empty());
        Self(parts.map(|part| format!("/{part}")).collect())
    }

    /// `path` is the route's own, and starts with a slash.
    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.0)
    }

    /// For a proxy that passes the whole path on. A path that is a route as it stands is left
    /// alone, since the root may be a name such as `/board` that our own routes use too.
    pub(super) fn strip_from(&self, request: &mut ServiceRequest) {
        let Some(uri) = self.without_root(request.uri()) else {
            return;
        };
        if !request.resource_map().has_resource(request.path()) {
            request.match_info_mut().get_mut().update(&uri);
            request.head_mut().uri = uri;
        }
    }

    fn without_root(&self, uri: &Uri) -> Option<Uri> {
        if self.0.is_empty() {
            return None;
        }
        let rest = uri.path_and_query()?.as_str().strip_prefix(&self.0)?;
        match rest.chars().next() {
            Some('/') => rest.parse().ok(),
            Some('?') | None => format!("/{rest}").parse().ok(),
            Some(_) => None,
        }
    }
}
