//! `linewatch teams-package`: builds the zip that adds the bot to Teams.

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use url::Url;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::output;

/// From 1.25 on, an app for teams must claim to work in private channels.
const MANIFEST_VERSION: &str = "1.23";
const SCOPES: [&str; 3] = ["personal", "team", "groupChat"];
const COMMANDS: [(&str, &str); 9] = [
    ("subscribe", "Follow a route or a ride"),
    ("status", "What is wrong on your lines now"),
    ("list", "The subscriptions here"),
    ("unsubscribe", "Remove one subscription, or all"),
    ("pause", "No alerts until a day that you name"),
    ("resume", "Start alerts again"),
    ("why", "Why you were or were not told"),
    ("operators", "The operators that can be followed"),
    ("help", "What I understand, with examples"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The public https address of this linewatch
    #[arg(long, value_parser = public_url)]
    url: String,
    /// The bot's Application (client) ID
    #[arg(long, value_name = "GUID", value_parser = guid)]
    app_id: String,
    /// Where to write the package
    #[arg(long, value_name = "FILE", default_value = "linewatch-teams.zip")]
    out: PathBuf,
}

pub fn run(Args { url, app_id, out }: Args) -> Result<()> {
    let package = package(&manifest(&url, &app_id))?;
    fs::write(&out, package).with_context(|| format!("cannot write {}", out.display()))?;
    writeln!(
        output::stdout(),
        "Wrote {}. Upload it in Teams, under Apps > Manage your apps.\n\
         Set the bot's messaging endpoint to {url}/teams/messages",
        out.display()
    )?;
    Ok(())
}

fn package(manifest: &Value) -> Result<Vec<u8>> {
    let manifest = format!("{manifest:#}\n");
    let files: [(&str, &[u8]); 3] = [
        ("manifest.json", manifest.as_bytes()),
        ("color.png", include_bytes!("teams_icons/color.png")),
        ("outline.png", include_bytes!("teams_icons/outline.png")),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn manifest(url: &str, app_id: &str) -> Value {
    let commands =
        COMMANDS.map(|(title, description)| json!({"title": title, "description": description}));
    let schemas = "https://developer.microsoft.com/json-schemas/teams";
    json!({
        "$schema": format!("{schemas}/v{MANIFEST_VERSION}/MicrosoftTeams.schema.json"),
        "manifestVersion": MANIFEST_VERSION,
        // Raise this when the manifest changes. The Teams store refuses one that starts with 0.
        "version": "1.0.0",
        "id": app_id,
        "developer": {
            "name": "linewatch",
            "websiteUrl": url,
            "privacyUrl": url,
            "termsOfUseUrl": url,
        },
        "name": {"short": "linewatch", "full": "linewatch transit alerts"},
        "description": {
            "short": "Transit disruptions that touch your ride",
            "full": "Tell linewatch your route and when you travel. It tells you of disruptions \
                     that touch that ride, and keeps each message up to date. \
                     Say \"unsubscribe all\" to delete what it stores about you.",
        },
        "icons": {"color": "color.png", "outline": "outline.png"},
        "accentColor": "#145DA0",
        "bots": [{
            "botId": app_id,
            "scopes": SCOPES,
            "isNotificationOnly": false,
            "commandLists": [{"scopes": SCOPES, "commands": commands}],
        }],
    })
}

/// Accepts the address of the messaging endpoint too, and cuts it down to its base.
fn public_url(written: &str) -> Result<String, &'static str> {
    let is_plain = |url: &Url| {
        url.query().is_none() && url.fragment().is_none() && !url.authority().contains('@')
    };
    let url = Url::parse(written)
        .ok()
        .filter(|url| url.scheme() == "https" && is_plain(url));
    let url =
        url.ok_or("Teams needs a plain https address, such as https://linewatch.example.org")?;
    let base = url.as_str().trim_end_matches('/');
    Ok(base.trim_end_matches("/teams/messages").to_owned())
}

fn guid(written: &str) -> Result<String, &'static str> {
    let is_guid = written.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && written.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    is_guid
        .then(|| written.to_lowercase())
        .ok_or("it must be a GUID, such as 0f8fad5b-d9cb-469f-a165-70867728950e")
}
