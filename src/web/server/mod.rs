//! Serves HTTP so that no client can keep a connection, or the memory behind it, from the others.
//!
//! actix-web's own server times only the headers of a connection's first request.

mod clients;
mod stream;

use std::io;
use std::net::TcpListener;
use std::rc::Rc;
use std::time::Duration;

use actix_http::HttpService;
use actix_rt::net::TcpStream;
use actix_service::{IntoServiceFactory, apply_fn_factory, map_config};
use actix_web::App;
use actix_web::dev::{AppConfig, Server, Service, ServiceFactory, ServiceRequest, ServiceResponse};

use self::clients::Clients;
use self::stream::CountedStream;

/// Lets a client that is still sending a refused body read the refusal.
const LINGER: Duration = Duration::from_secs(1);

/// Serves on a thread of its own, so that no page can delay a poll or a message.
pub fn start<T>(
    listener: TcpListener,
    make_app: impl Fn() -> App<T> + Clone + Send + 'static,
) -> io::Result<Server>
where
    T: ServiceFactory<
            ServiceRequest,
            Config = (),
            Response = ServiceResponse,
            Error = actix_web::Error,
            InitError = (),
        > + 'static,
{
    let make_worker = move || {
        let routes = map_config(make_app().into_factory(), |()| AppConfig::default());
        let http = HttpService::build()
            .client_disconnect_timeout(LINGER)
            .h1(routes);
        let clients = Rc::new(Clients::default());
        apply_fn_factory(http, move |socket: TcpStream, http: &_| {
            let peer = socket.peer_addr().ok();
            let client = clients.admit();
            let stream = CountedStream::new(socket, client.clone());
            let serving = Service::call(http, (stream, peer));
            async move {
                tokio::select! {
                    biased;
                    () = client.must_go() => Ok(()),
                    outcome = serving => outcome,
                }
            }
        })
    };
    let server = Server::build().workers(1).disable_signals();
    Ok(server.listen("http", listener, make_worker)?.run())
}
