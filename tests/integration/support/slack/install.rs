//! An administrator's browser on its way through Add to Slack.

use super::Slack;
use crate::support::SECRET;
use crate::support::http::{self, Response};
use crate::support::service::Service;

/// An installation that Slack has allowed, and that the service has not yet heard of.
pub struct Install {
    /// The cookie that the service gave the browser.
    pub cookie: String,
    /// The query that Slack sends the browser back with.
    pub query: String,
}

impl Install {
    /// Goes as far as pressing Allow.
    #[track_caller]
    pub fn begin(service: &Service, slack: &Slack, team: &str) -> Self {
        let redirect = service.get("/slack/install");
        let set_cookie = redirect.headers["set-cookie"].to_str().unwrap();
        let location = redirect.headers["location"].to_str().unwrap();
        assert!(set_cookie.contains("HttpOnly"), "{set_cookie}");
        Self {
            cookie: set_cookie.split(';').next().unwrap().to_owned(),
            query: slack.allow(team, location),
        }
    }

    /// Returns the page that the browser is shown at the end.
    pub fn finish(&self, service: &Service) -> Response {
        let url = service.url(&format!("/slack/oauth?{}", self.query));
        http::call(|client| client.get(url).header("cookie", &self.cookie))
    }

    /// Goes all the way, and checks that it succeeded.
    #[track_caller]
    pub fn complete(service: &Service, slack: &Slack, team: &str) {
        let page = Self::begin(service, slack, team).finish(service);
        assert!(page.status < 400, "{}: {}", page.status, page.body);
        assert!(!page.body.contains(SECRET), "{}", page.body);
    }
}
