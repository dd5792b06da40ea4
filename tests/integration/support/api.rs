//! A client of the service's JSON API.

use serde_json::Value;

use super::SECRET;
use super::alert::Alert;
use super::http::{self, Response};
use super::service::Service;
use super::wait::eventually_some;

/// The token that `Config::with_admin_token` sets.
pub const ADMIN_TOKEN: &str = "admin-token-s3cr3t";

/// A `request` is a method and a path under `/api/v1`, such as `GET /incidents`.
impl Service {
    /// Returns any answer that gives no secret away.
    #[track_caller]
    pub fn call_api(&self, token: &str, request: &str, body: impl ToString) -> Response {
        let (method, path) = request.split_once(' ').unwrap();
        let url = self.url(&format!("/api/v1{path}"));
        let response = http::call(|client| {
            client
                .request(method.parse().unwrap(), url)
                .bearer_auth(token)
                .body(body.to_string())
        });
        let answer = &response.body;
        assert!(
            !answer.contains(SECRET),
            "{request} gave a secret away: {answer}"
        );
        response
    }

    /// Calls with the admin token, and checks the status and that an error is a problem document.
    #[track_caller]
    pub fn admin(&self, request: &str, body: impl ToString, status: u16) -> Value {
        let response = self.call_api(ADMIN_TOKEN, request, body);
        assert_eq!(response.status, status, "{request}: {}", response.body);
        let document: Value = serde_json::from_str(&response.body).unwrap_or_default();
        if status >= 400 {
            let content_type = &response.headers["content-type"];
            assert_eq!(content_type, "application/problem+json", "{request}");
            assert_eq!(document["status"], status, "{request}");
        }
        document
    }

    #[track_caller]
    pub fn admin_get(&self, path: &str) -> Value {
        self.admin(&format!("GET {path}"), "", 200)
    }

    /// Reads a route with no token.
    #[track_caller]
    pub fn public_get(&self, path: &str) -> Value {
        let response = self.get(&format!("/api/v1{path}"));
        assert_eq!(response.status, 200, "{path}: {}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    /// Waits until the alert is listed as an open incident, and returns that incident's id.
    #[track_caller]
    pub fn incident_id(&self, alert: &Alert) -> String {
        let path = format!("/incidents?q={}", alert.subject);
        eventually_some("the incident is listed", || {
            values_of(&self.public_get(&path), "id").pop()
        })
    }
}

/// The text under `key` in each item of a page.
pub fn values_of(page: &Value, key: &str) -> Vec<String> {
    let items = page["items"].as_array().unwrap();
    items
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}
