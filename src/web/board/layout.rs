//! The frame around every page: head, navigation and security headers.

use actix_web::HttpResponse;
use maud::{DOCTYPE, Markup, html};

use crate::app::App;

/// Nothing inline and nothing from elsewhere, so that feed text could do no harm even if it escaped.
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// What a page wants of the frame beyond the defaults.
#[derive(Default)]
pub struct Extras<'a> {
    /// The path of a stylesheet to load after the board's own.
    pub stylesheet: Option<&'a str>,
    pub script: Option<&'a str>,
    /// Whether the page fetches itself again every few seconds.
    pub live: bool,
}

/// A page that keeps itself up to date.
pub fn page(app: &App, title: &str, body: Markup) -> HttpResponse {
    page_with(
        app,
        title,
        body,
        Extras {
            live: true,
            ..Extras::default()
        },
    )
}

/// The navigation marks the link whose label is `title`.
pub fn page_with(app: &App, title: &str, body: Markup, extras: Extras) -> HttpResponse {
    let demo = app.is_demo.then_some(("Demo", "/demo"));
    let links = [("Incidents", "/"), ("Operators", "/operators")]
        .into_iter()
        .chain(demo);
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · linewatch" }
                link rel="icon" href="/board/icon.svg";
                link rel="stylesheet" href="/board/style.css";
                @if let Some(path) = extras.stylesheet { link rel="stylesheet" href=(path); }
                @if let Some(path) = extras.script { script src=(path) defer {} }
                @if extras.live {
                    script src="/board/live.js" defer {}
                    noscript { meta http-equiv="refresh" content="60"; }
                }
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header.top {
                    a.brand href="/" { img src="/board/icon.svg" alt="" width="24" height="24"; span { "linewatch" } }
                    nav aria-label="Pages" {
                        @for (label, path) in links {
                            a href=(path) aria-current=[(label == title).then_some("page")] { (label) }
                        }
                    }
                }
                @if extras.live { p #stale role="alert" {} }
                main #main { (body) }
            }
        }
    };
    HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header(("content-security-policy", POLICY))
        .insert_header(("x-content-type-options", "nosniff"))
        .insert_header(("referrer-policy", "same-origin"))
        .insert_header(("cross-origin-opener-policy", "same-origin"))
        .insert_header(("cache-control", "no-store"))
        .body(document.into_string())
}
