//! The admin token.

use std::future::{Ready, ready};
use std::ops::Deref;

use actix_web::dev::Payload;
use actix_web::http::{StatusCode, header};
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest};
use ring::hmac;

use super::problem::{Problem, Result};
use crate::app::App;

/// The app, for a request that bears the token. Put it first among a handler's arguments, so that
/// nothing else is read from a request without the token.
pub struct Admin(Data<App>);

impl Deref for Admin {
    type Target = App;

    fn deref(&self) -> &App {
        &self.0
    }
}

impl FromRequest for Admin {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(authorize(request))
    }
}

fn authorize(request: &HttpRequest) -> Result<Admin> {
    let off = || {
        let detail = "the admin routes are off; set `admin_token` in [server]";
        Problem::new(StatusCode::NOT_FOUND, detail)
    };
    let app = request.app_data::<Data<App>>().ok_or_else(off)?;
    let config = app.config();
    let token = match &config.server.admin_token {
        Some(token) if !token.expose().is_empty() => token,
        _ => return Err(off()),
    };
    let problem = match bearer(request) {
        Some(given) if is_same(given, token.expose()) => return Ok(Admin(app.clone())),
        Some(_) => "that is not the admin token",
        None => "send the admin token as `Authorization: Bearer TOKEN`",
    };
    Err(Problem::new(StatusCode::UNAUTHORIZED, problem))
}

fn bearer(request: &HttpRequest) -> Option<&str> {
    let value = request.headers().get(header::AUTHORIZATION)?;
    let (scheme, token) = str::from_utf8(value.as_bytes()).ok()?.split_once(' ')?;
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    is_bearer.then_some(token.trim())
}

/// Compares digests in constant time, which gives away neither the token nor its length.
fn is_same(given: &str, token: &str) -> bool {
    let key = hmac::Key::new(hmac::HMAC_SHA256, b"admin token");
    let expected = hmac::sign(&key, token.as_bytes());
    hmac::verify(&key, given.as_bytes(), expected.as_ref()).is_ok()
}
