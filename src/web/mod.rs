//! The HTTP server.

mod api;
mod board;
pub mod demo;
mod metrics;
mod probes;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::dev::Server;
use actix_web::{HttpServer, web};
use anyhow::Context;
pub use api::subscription_json;

use crate::app::App;
use crate::{slack, teams};

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).with_context(|| {
        format!("cannot listen on {address}; choose another address with `listen`")
    })
}

/// Serves on a thread of its own, so that no page can delay a poll or a message.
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
        board::routes,
    ];
    let server = HttpServer::new(move || {
        let mut router = actix_web::App::new().app_data(web::Data::from(app.clone()));
        if let Some(demo) = &demo {
            router = router.app_data(web::Data::from(demo.clone()));
        }
        parts.into_iter().fold(router, actix_web::App::configure)
    });
    Ok(server.workers(1).disable_signals().listen(listener)?.run())
}
