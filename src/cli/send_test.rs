//! `linewatch send-test`: proves a destination, or says exactly what is wrong.

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use linewatch_core::commute::{Audience, Placement};
use linewatch_core::message::Card;
use linewatch_core::transit::text;
use serde_json::json;

use super::{ConfigFile, database};
use crate::channels::{Channels, Content};
use crate::config::{Config, ConfigError, Target};
use crate::net;

#[derive(clap::Args)]
pub struct Args {
    /// The destination's id
    destination: String,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let (config, id) = (args.file.load()?, args.destination);
    let target = find(&config, &id).await?;
    let content = if target.audience() == Audience::Machine {
        let body =
            json!({"type": "test", "timestamp": Timestamp::now(), "data": {"destination": id}});
        Content::Event {
            id: format!("msg_{:032x}", fastrand::u128(..)),
            body: body.to_string(),
        }
    } else {
        let paragraphs = vec!["This is a test. Transit alerts will arrive here.".to_owned()];
        let card = Card {
            title: "linewatch is connected".into(),
            paragraphs,
            ..Card::default()
        };
        Content::Card {
            card,
            placement: Placement::TopLevel,
            plain: false,
        }
    };
    let sent = Channels::new(net::client()?)
        .send(&config, &id, &target, &content)
        .await;
    sent.map_err(|error| anyhow!("the test message to {id} failed: {}", error.cause))?;
    let outcome = match target {
        Target::TeamsWebhook { .. } => {
            "was accepted. If it does not show in Teams, look at the Workflow's run history"
        }
        _ => "was delivered",
    };
    Ok(writeln!(
        io::stdout(),
        "The test message to {id} {outcome}."
    )?)
}

/// In the file, or else among those made in chat or by the API.
async fn find(config: &Config, id: &str) -> Result<Target> {
    if let Some(declared) = config
        .destinations
        .iter()
        .find(|destination| destination.id == id)
    {
        return Ok(declared.target.clone());
    }
    let stored = async { anyhow::Ok(database::attach(config)?.stored_target(id).await?) }.await;
    stored.ok().flatten().ok_or_else(|| {
        let hint = text::did_you_mean(
            id,
            config
                .destinations
                .iter()
                .map(|destination| destination.id.as_str()),
        );
        ConfigError(format!(
            "there is no destination \"{id}\" in the file or in a running database{hint}"
        ))
        .into()
    })
}
