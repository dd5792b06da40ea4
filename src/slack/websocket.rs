//! Opens a WebSocket through the HTTP client, so that it obeys the same proxy and TLS settings as
//! every other request.

use reqwest::header::{
    CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE,
};
use reqwest::{Client, StatusCode, Upgraded};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use super::request::MAX_REQUEST_BYTES;
use crate::channels::slack::CallError;
use crate::net;

pub type WebSocket = WebSocketStream<Upgraded>;

/// The URL holds a secret ticket, so no error quotes it.
pub async fn open(client: &Client, mut url: Url) -> Result<WebSocket, CallError> {
    let scheme = if url.scheme() == "ws" {
        "http"
    } else {
        "https"
    };
    url.set_scheme(scheme)
        .map_err(|()| "the socket's URL cannot be used")?;
    let failed = |error| CallError::Other(net::describe(&error));
    let key = generate_key();
    let request = client
        .get(url)
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_VERSION, "13")
        .header(SEC_WEBSOCKET_KEY, &key);
    let response = request.send().await.map_err(failed)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(CallError::Status {
            status: response.status().as_u16(),
            retry_after: None,
        });
    }
    let accepted = response.headers().get(SEC_WEBSOCKET_ACCEPT);
    if accepted.is_none_or(|it| *it != derive_accept_key(key.as_bytes())) {
        return Err("the other end is not a WebSocket".into());
    }
    let stream = response.upgrade().await.map_err(failed)?;
    let limits = WebSocketConfig::default().max_message_size(Some(MAX_REQUEST_BYTES));
    Ok(WebSocketStream::from_raw_socket(stream, Role::Client, Some(limits)).await)
}
