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

/// The app, for a request that bears the token. It comes first among a handler's arguments, so that nothing else
/// is read from a stranger.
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
        ready(admit(request))
    }
}

fn admit(request: &HttpRequest) -> Result<Admin> {
    let off = || {
        Problem::new(
            StatusCode::NOT_FOUND,
            "the admin routes are off; set `admin_token` in [server]",
        )
    };
    let app = request.app_data::<Data<App>>().ok_or_else(off)?;
    let config = app.config();
    let token = config
        .server
        .admin_token
        .as_ref()
        .filter(|token| !token.expose().is_empty())
        .ok_or_else(off)?;
    let problem = match bearer(request) {
        Some(given) if is_same(given, token.expose()) => return Ok(Admin(app.clone())),
        Some(_) => "that is not the admin token",
        None => "send the admin token as `Authorization: Bearer TOKEN`",
    };
    Err(Problem::new(StatusCode::UNAUTHORIZED, problem))
}

fn bearer(request: &HttpRequest) -> Option<&str> {
    let value = str::from_utf8(request.headers().get(header::AUTHORIZATION)?.as_bytes()).ok()?;
    let (scheme, token) = value.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(token.trim())
}

/// Compares digests in constant time, which gives away neither the token nor its length.
fn is_same(given: &str, token: &str) -> bool {
    let key = hmac::Key::new(hmac::HMAC_SHA256, b"admin token");
    hmac::verify(
        &key,
        given.as_bytes(),
        hmac::sign(&key, token.as_bytes()).as_ref(),
    )
    .is_ok()
}
