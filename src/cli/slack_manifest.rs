//! `linewatch slack-manifest`: what to create the Slack app from.

use std::io::Write;

use serde_json::{Value, json};
use url::Url;

use super::output;
use crate::slack::{EVENTS, SCOPES};

#[derive(clap::Args)]
pub struct Args {
    /// Where Slack reaches linewatch, such as https://transit.example.com. Without it, the app
    /// uses Socket Mode
    #[arg(long, value_parser = base_url)]
    url: Option<String>,
    /// Let other workspaces add the app
    #[arg(long, requires = "url")]
    oauth: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    Ok(writeln!(output::stdout(), "{:#}", manifest(&args))?)
}

/// Accepts the address of the events route too, and cuts it down to its base.
fn base_url(typed: &str) -> Result<String, &'static str> {
    let is_base =
        |url: &Url| url.scheme() == "https" && url.query().is_none() && url.fragment().is_none();
    let url = Url::parse(typed)
        .ok()
        .filter(is_base)
        .ok_or("Slack needs an https:// URL, with no ? or # in it")?;
    let base = url.as_str().trim_end_matches('/');
    Ok(base.trim_end_matches("/slack/events").to_owned())
}

fn manifest(args: &Args) -> Value {
    let mut manifest = json!({
        "_metadata": {"major_version": 1},
        "display_information": {
            "name": "linewatch",
            "description": "Tells you about the transit disruptions that touch your ride",
        },
        "features": {
            "bot_user": {"display_name": "linewatch", "always_online": true},
            // A read-only Messages tab would take no messages and no slash commands.
            "app_home": {
                "home_tab_enabled": true,
                "messages_tab_enabled": true,
                "messages_tab_read_only_enabled": false,
            },
            "slash_commands": [{
                "command": "/commute",
                "description": "Get alerts about your commute",
                "usage_hint": "from A to B weekdays 8am | status | off tomorrow | help",
                "should_escape": false,
            }],
        },
        "oauth_config": {"scopes": {"bot": SCOPES}},
        "settings": {
            "socket_mode_enabled": args.url.is_none(),
            "token_rotation_enabled": false,
            "org_deploy_enabled": false,
            "interactivity": {"is_enabled": true},
            "event_subscriptions": {"bot_events": EVENTS},
        },
    });
    if let Some(base) = &args.url {
        let events = json!(format!("{base}/slack/events"));
        manifest["features"]["slash_commands"][0]["url"] = events.clone();
        manifest["settings"]["interactivity"]["request_url"] = events.clone();
        manifest["settings"]["interactivity"]["message_menu_options_url"] = events.clone();
        manifest["settings"]["event_subscriptions"]["request_url"] = events;
        if args.oauth {
            manifest["oauth_config"]["redirect_urls"] = json!([format!("{base}/slack/oauth")]);
        }
    }
    manifest
}
