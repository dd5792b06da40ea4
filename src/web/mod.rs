//! The HTTP server.

mod api;
mod board;
pub mod demo;
mod metrics;
mod probes;
mod slack;
mod teams;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix::Addr;
use actix_web::dev::Server;
use actix_web::{App, HttpServer, web};
use anyhow::Context;

use crate::actors::Supervisor;
use crate::chat::Chat;
use crate::store::Db;

/// What every handler can reach.
pub struct Site {
    pub db: Db,
    pub chat: Arc<Chat>,
    pub supervisor: Addr<Supervisor>,
    /// Only under `linewatch demo`.
    pub demo: Option<Arc<demo::Demo>>,
}

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).with_context(|| {
        format!("cannot listen on {address}; choose another address with `listen`")
    })
}

/// Serves on a thread of its own, so that no page can delay a poll or a message.
pub fn serve(listener: TcpListener, site: Site) -> anyhow::Result<Server> {
    let site = web::Data::new(site);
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
        parts
            .into_iter()
            .fold(App::new().app_data(site.clone()), App::configure)
    });
    Ok(server.workers(1).disable_signals().listen(listener)?.run())
}
