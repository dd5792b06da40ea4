//! Whose data is whose: between files, the API and chat, and across changes of ids and URLs.

mod changed_destinations;
mod data_folders;
mod renamed_ids;
mod shared_channels;
mod two_files;

use serde_json::json;

use crate::support::prelude::*;

/// With a fresh database, and an API that takes the stand-ins' URLs.
fn with_api() -> Config {
    let url = Postgres::shared().create_database();
    with_api_and_database(&format!("url = {url:?}"))
}

fn with_api_and_database(keys: &str) -> Config {
    Config::with_default_lease(&format!("{keys}\nencryption_key = {:?}", SECRET.repeat(8)))
        .with_admin_token()
        .adding_to("[server]", "allow_private_webhooks = true")
}

#[track_caller]
fn start(config: &Config) -> Service {
    let service = Service::start(config);
    service.wait_for_status("/readyz", 200);
    service
}

fn keys_of(id: &str, hook: &Webhook) -> serde_json::Value {
    json!({"id": id, "kind": hook.kind, "url": hook.url, "secret": hook.secret})
}

/// Returns the subscription's id.
#[track_caller]
fn subscribe_by_api(service: &Service, destination: &str, operator: &str) -> String {
    let keys = json!({"destination": destination, "operator": operator});
    let added = service.admin("POST /subscriptions", keys, 201);
    added["id"].as_str().unwrap().to_owned()
}

/// Makes the destination `id` by the API, and subscribes it to all of `metro`.
#[track_caller]
fn add_by_api(service: &Service, id: &str, hook: &Webhook) -> String {
    service.admin("POST /destinations", keys_of(id, hook), 201);
    subscribe_by_api(service, id, "metro")
}

/// A message that is in flight at a change may be repeated, so tests wait until none is.
#[track_caller]
fn wait_until_settled(config: &Config) {
    let busy = "SELECT id FROM destinations WHERE replica IS NOT NULL OR attempt IS NOT NULL";
    eventually("every send is settled", || sql(config, busy).is_empty());
}
