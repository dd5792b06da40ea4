//! HTTP on loopback: the server under every stand-in, and a client for calling the service.

use std::net::TcpListener;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use actix_web::dev::ServerHandle;
use actix_web::http::StatusCode;
use actix_web::http::header::HeaderMap;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use bytes::Bytes;
use reqwest::redirect::Policy;
use serde_json::Value;
use tokio::net::TcpSocket;

use super::wait::block_on;

const MAX_REQUEST_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct Request {
    pub arrived: Instant,
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body of a JSON POST, or why this is not one.
    pub fn json(&self) -> Result<Value, String> {
        let content_type = self.header("content-type").unwrap_or("no content type");
        if self.method != "POST" || !content_type.starts_with("application/json") {
            return Err(format!(
                "expected a POST of JSON, not a {} with {content_type}",
                self.method
            ));
        }
        serde_json::from_slice(&self.body).map_err(|error| format!("the body is not JSON: {error}"))
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    /// `None` never answers.
    status: Option<u16>,
    headers: Vec<(&'static str, String)>,
    body: Bytes,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self {
            status: Some(status),
            headers: Vec::new(),
            body: Bytes::new(),
        }
    }

    pub fn hang() -> Self {
        Self {
            status: None,
            headers: Vec::new(),
            body: Bytes::new(),
        }
    }

    pub fn redirect(url: &str) -> Self {
        Self::status(302).header("location", url)
    }

    pub fn too_many_requests(retry_after: Duration) -> Self {
        Self::status(429).header("retry-after", &retry_after.as_secs().to_string())
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn body(mut self, content_type: &str, body: impl Into<Bytes>) -> Self {
        self.body = body.into();
        self.header("content-type", content_type)
    }

    pub fn text(self, text: &str) -> Self {
        self.body("text/plain", text.to_owned())
    }

    pub fn json(self, value: &Value) -> Self {
        self.body("application/json", value.to_string())
    }

    async fn into_response(self) -> HttpResponse {
        let Some(status) = self.status else {
            return std::future::pending().await;
        };
        let mut response = HttpResponse::build(StatusCode::from_u16(status).unwrap());
        for header in self.headers {
            response.append_header(header);
        }
        response.body(self.body)
    }
}

/// Answers every request with `handler`, on a free port, until it is dropped.
pub struct Server {
    pub origin: String,
    handle: ServerHandle,
}

impl Server {
    pub fn start(handler: impl Fn(Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let handler = Arc::new(handler);
        let app = move || {
            let handler = handler.clone();
            let answer = move |head: HttpRequest, body: Bytes| {
                handler(request_from(&head, body)).into_response()
            };
            App::new()
                .app_data(web::PayloadConfig::new(MAX_REQUEST_BYTES))
                .default_service(web::to(answer))
        };
        let (started, handle) = mpsc::channel();
        thread::spawn(move || {
            actix_rt::System::new().block_on(async {
                let server = HttpServer::new(app)
                    .workers(1)
                    .disable_signals()
                    .listen(listener)
                    .unwrap()
                    .run();
                started.send(server.handle()).unwrap();
                server.await.unwrap();
            });
        });
        Self {
            origin,
            handle: handle.recv().unwrap(),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The call sends the order; the future only reports that it was carried out.
        drop(self.handle.stop(false));
    }
}

fn request_from(head: &HttpRequest, body: Bytes) -> Request {
    Request {
        arrived: Instant::now(),
        method: head.method().to_string(),
        path: head.path().to_owned(),
        query: head.query_string().to_owned(),
        headers: head.headers().clone(),
        body,
    }
}

/// A port that refuses connections. It stays bound, so that no other test can be given it.
pub struct ClosedPort(TcpSocket);

impl ClosedPort {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self(socket)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.0.local_addr().unwrap())
    }
}

pub struct Response {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub body: String,
}

/// Sends the request that `build` makes, and follows no redirect.
pub fn call(build: impl FnOnce(&reqwest::Client) -> reqwest::RequestBuilder) -> Response {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum algorithms, but reqwest needs a provider even for HTTP"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when another test has installed it already.
    let _ = provider.install_default();
    block_on(async {
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(Policy::none())
            .build()
            .unwrap();
        let response = build(&client)
            .send()
            .await
            .expect("the service should answer");
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        Response {
            status,
            headers,
            body: response.text().await.unwrap(),
        }
    })
}
