//! The frame around every page: head, navigation and security headers.

use actix_web::HttpResponse;
use actix_web::body::MessageBody;
use maud::{DOCTYPE, Markup, html};

use crate::app::App;
use crate::config::Config;
use crate::web::Root;

/// Nothing inline and nothing from elsewhere, so that feed text could do no harm even unescaped.
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; \
                      frame-ancestors 'none'";

/// The pages that the navigation links to.
#[derive(Clone, Copy, PartialEq)]
pub enum MainPage {
    Lines,
    Ride,
    Operators,
    Demo,
}

impl MainPage {
    fn title(self) -> &'static str {
        match self {
            Self::Lines => "Lines",
            Self::Ride => "My ride",
            Self::Operators => "Operators",
            Self::Demo => "Demo",
        }
    }

    fn path(self) -> &'static str {
        match self {
            Self::Lines => "/",
            Self::Ride => "/ride",
            Self::Operators => "/operators",
            Self::Demo => "/demo",
        }
    }
}

/// What differs between the frames of two pages.
#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    pub title: &'a str,
    /// The page that the navigation marks.
    pub current: Option<MainPage>,
    /// The address of its Atom feed.
    pub feed: Option<&'a str>,
    pub has_demo: bool,
}

pub fn main_page(app: &App, page: MainPage, body: Markup) -> HttpResponse {
    let frame = Frame {
        title: page.title(),
        current: Some(page),
        has_demo: app.is_demo,
        feed: None,
    };
    respond(document(&app.config(), frame, body))
}

pub fn page(app: &App, title: &str, body: Markup) -> HttpResponse {
    let frame = Frame {
        title,
        has_demo: app.is_demo,
        ..Frame::default()
    };
    respond(document(&app.config(), frame, body))
}

pub fn document(config: &Config, frame: Frame, body: Markup) -> String {
    let root = Root::of(config);
    let Frame { title, current, .. } = frame;
    let mut links = vec![MainPage::Lines, MainPage::Ride, MainPage::Operators];
    links.extend(frame.has_demo.then_some(MainPage::Demo));
    // The demo's page has a script of its own to keep it up to date.
    let is_demo_page = current == Some(MainPage::Demo);
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · linewatch" }
                link rel="icon" href=(root.link("/board/icon.svg"));
                link rel="stylesheet" href=(root.link("/board/style.css"));
                @if let Some(feed) = frame.feed {
                    link rel="alternate" type="application/atom+xml" href=(feed);
                }
                @if is_demo_page {
                    link rel="stylesheet" href=(root.link("/demo/style.css"));
                    script src=(root.link("/demo/script.js")) defer {}
                } @else {
                    script src=(root.link("/board/live.js")) defer {}
                    // A reload would empty the form while someone fills it in.
                    @if current != Some(MainPage::Ride) {
                        noscript { meta http-equiv="refresh" content="60"; }
                    }
                }
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header.top {
                    a.brand href=(root.link("/")) {
                        img src=(root.link("/board/icon.svg")) alt="" width="24" height="24";
                        span { "linewatch" }
                    }
                    nav aria-label="Pages" {
                        @for link in links {
                            @let mark = (Some(link) == current).then_some("page");
                            a href=(root.link(link.path())) aria-current=[mark] { (link.title()) }
                        }
                    }
                }
                @if !is_demo_page { p #stale role="alert" {} }
                main #main { (body) }
            }
        }
    };
    document.into_string()
}

pub fn respond(document: impl MessageBody + 'static) -> HttpResponse {
    HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header(("content-security-policy", POLICY))
        .insert_header(("x-content-type-options", "nosniff"))
        .insert_header(("referrer-policy", "same-origin"))
        .insert_header(("cross-origin-opener-policy", "same-origin"))
        .insert_header(("cache-control", "no-store"))
        .body(document)
}
