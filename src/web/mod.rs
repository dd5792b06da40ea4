//! The HTTP server.

mod api;
mod board;
pub mod demo;
mod metrics;
mod probes;
mod public;
mod ride;
mod root;
pub mod server;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::dev::{Server, Service};
use actix_web::web;
use anyhow::Context;
pub use api::subscription_json;

use self::public::Public;
use self::root::Root;
use crate::app::App;
use crate::{slack, teams};

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).with_context(|| {
        format!("cannot listen on {address}; choose another address with `listen`")
    })
}

pub fn serve(
    listener: TcpListener,
    app: Arc<App>,
    demo: Option<Arc<demo::Demo>>,
) -> anyhow::Result<Server> {
    let parts = [
        probes::routes,
        metrics::routes,
        slack::routes,
        teams::routes,
        api::routes,
        demo::routes,
        ride::routes,
        board::routes,
    ];
    let make_app = move || {
        let mut router = actix_web::App::new().app_data(web::Data::from(app.clone()));
        router = router.app_data(web::Data::new(Public::new(app.clone())));
        if let Some(demo) = &demo {
            router = router.app_data(web::Data::from(demo.clone()));
        }
        let app = app.clone();
        let router = parts.into_iter().fold(router, actix_web::App::configure);
        router.wrap_fn(move |mut request, routes| {
            Root::of(&app.config()).strip_from(&mut request);
            routes.call(request)
        })
    };
    Ok(server::start(listener, make_app)?)
}
