//! The Slack app. Signed HTTP and Socket Mode both hand their payloads to `dispatch`.

mod actions;
mod bot_workspace;
mod dispatch;
mod form;
mod home;
mod http;
mod install;
mod menus;
mod oauth;
mod render;
mod request;
mod signature;
mod socket;
mod websocket;
mod workspace;
mod workspace_events;

pub use bot_workspace::track_bot_workspace;
pub use http::routes;
pub use oauth::SCOPES;
pub use request::EVENTS;
pub use socket::run_socket_mode;
