//! Requests that must change nothing.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::signing::{claims, token};
use super::tenant::Tenant;
use crate::support::endpoint::Endpoint;
use crate::support::prelude::*;

#[test]
fn a_request_that_fails_any_check_changes_nothing_and_draws_no_token() {
    let elsewhere = Endpoint::start("elsewhere", |_| Ok(Reply::status(201)));
    let tenant = Tenant::start();
    let good_claims = claims(&tenant.teams.service_url());
    let good_body = tenant.message("a:eve", "subscribe metro");
    let with = |original: &Value, pointer: &str, value: Value| {
        let mut changed = original.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        changed
    };
    let claiming = |pointer, value| token("RS256", "msteams", &with(&good_claims, pointer, value));
    let good = token("RS256", "msteams", &good_claims);
    let now = Timestamp::now().as_second();
    let other = claiming("/aud", json!("another-app"));
    let (good_content, _) = good.rsplit_once('.').unwrap();
    let (_, other_signature) = other.rsplit_once('.').unwrap();
    let forged = format!("{good_content}.{other_signature}");
    let with_key = |key_id| token("RS256", key_id, &good_claims);
    let body_with = |pointer, value: &str| with(&good_body, pointer, json!(value));

    let bad_tokens = [
        ("nonsense".to_owned(), 401, "bearer token"),
        (forged, 401, "signature"),
        (token("none", "msteams", &good_claims), 401, "RS256"),
        (token("HS256", "msteams", &good_claims), 401, "RS256"),
        (with_key("unknown-1"), 401, "key is unknown"),
        (with_key("unknown-2"), 401, "key is unknown"),
        (with_key("webchat"), 403, "not endorsed"),
        (claiming("/exp", json!(now - 400)), 401, "expired"),
        (claiming("/exp", Value::Null), 401, "expired"),
        (claiming("/nbf", json!(now + 900)), 401, "not valid yet"),
        (other, 401, "app_id"),
        (
            claiming("/iss", json!("https://issuer.example")),
            401,
            "issuer",
        ),
        (claiming("/serviceurl", Value::Null), 401, "service URL"),
    ];
    let bad_bodies = [
        (
            body_with("/serviceUrl", &elsewhere.url("/amer/")),
            401,
            "service URL",
        ),
        (body_with("/channelId", "webchat"), 403, "not from Teams"),
        (
            body_with("/conversation/tenantId", "another-tenant"),
            403,
            "allowed_tenants",
        ),
        (body_with("/conversation/id", "a:\0"), 400, "conversation"),
        (body_with("/text", &"x".repeat(270_000)), 413, ""),
    ];
    let by_token =
        bad_tokens.map(|(token, status, why)| (tenant.post(&token, &good_body), status, why));
    let by_body = bad_bodies.map(|(body, status, why)| (tenant.post(&good, &body), status, why));
    for (response, status, why) in by_token.into_iter().chain(by_body) {
        assert_eq!(response.status, status, "{why}: {}", response.body);
        assert_says(&response.body, &[why]);
    }
    let paths: Vec<String> = tenant
        .teams
        .requests()
        .into_iter()
        .map(|request| request.path)
        .collect();
    assert_eq!(paths, ["/openid", "/keys"]);

    // The same request, unspoilt, is the first to have any effect.
    assert_eq!(tenant.post(&good, &good_body).status, 200);
    tenant.teams.wait_for("a:eve", "You are subscribed");
    assert_eq!(tenant.teams.posts().len(), 1);
    assert_eq!(tenant.count("seen_requests"), 1);
    assert_eq!(elsewhere.request_count(), 0);
}

#[test]
fn without_the_signing_keys_nothing_is_accepted() {
    let tenant = Tenant::start();
    tenant.teams.fail(Reply::status(500));
    let good = token("RS256", "msteams", &claims(&tenant.teams.service_url()));
    let message = tenant.message("a:ada", "subscribe metro");
    assert_eq!(tenant.post(&good, &message).status, 503);
    assert_eq!(tenant.stored_rows(), 0);
}

#[test]
fn a_retried_request_acts_once() {
    let mut tenant = Tenant::start();
    tenant.ask("a:ada", "subscribe metro Red", "Red");
    tenant.ask("a:ada", "subscribe metro Blue", "Blue");
    let first_one = tenant.message("a:ada", "unsubscribe 1");
    tenant.deliver(&first_one);
    tenant.teams.wait_for("a:ada", "Unsubscribed");

    tenant.deliver(&first_one);
    tenant
        .service
        .wait_for_log(&["ignored a repeated Teams request"]);
    assert_eq!(tenant.count("subscriptions"), 1);
    assert_eq!(tenant.teams.posts().len(), 3);
}
