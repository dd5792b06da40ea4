//! `linewatch send-test`: sends a test message to a destination, or says why it cannot.

use std::io::Write;

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::Audience;
use linewatch_core::delivery::Content;
use serde_json::json;

use super::config_file::ConfigFile;
use super::database;
use super::output;
use crate::channels::{self, Channels};
use crate::config::channel::DELIVERED;
use crate::config::{Config, ConfigError, Target};
use crate::net;
use crate::store::{AfterTest, Db};

#[derive(clap::Args)]
pub struct Args {
    /// The destination's id
    destination: String,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    database::check_url(&config)?;
    let id = args.destination;
    let target = find(&config, &id).await?;
    let content = test_content(&id, &target);
    let sent = Channels::new(net::client()?)
        .send(&config, &id, &target, &content)
        .await;
    sent.map_err(|error| anyhow!("the test message to {id} failed: {}", error.cause))?;
    let outcome = match &target {
        Target::Channel { kind, .. } => kind.test_outcome(),
        Target::Slack { .. } | Target::Teams { .. } => DELIVERED,
    };
    writeln!(output::stdout(), "The test message to {id} {outcome}.")?;
    resume_if_failing(&config, &id).await
}

async fn resume_if_failing(config: &Config, id: &str) -> Result<()> {
    let resume = async |db: &Db| db.resume_after_test(&db.stored_id(config, id).await?).await;
    let resumed = database::ask_briefly(config, resume).await;
    let note = match resumed {
        Some(Ok(Some(AfterTest::Resumed))) => format!("{id} was failing, and is resumed."),
        Some(Ok(Some(AfterTest::StillSuspended))) => format!(
            "{id} stays suspended, since it answered HTTP 410. To send to it again, run: \
             linewatch resume {id}"
        ),
        // The test is also for use before the service has ever run.
        _ => return Ok(()),
    };
    Ok(writeln!(output::stdout(), "{note}")?)
}

fn test_content(id: &str, target: &Target) -> Content {
    if target.audience() == Audience::Machine {
        let body =
            json!({"type": "test", "timestamp": Timestamp::now(), "data": {"destination": id}});
        Content::Event {
            id: format!("msg_{:032x}", fastrand::u128(..)),
            body: body.to_string(),
        }
    } else {
        channels::test_card()
    }
}

/// Looks in the file, and then among the destinations made in chat or by the API.
async fn find(config: &Config, id: &str) -> Result<Target> {
    if let Some(declared) = config.destination(id) {
        let target = &declared.target;
        let followed = match target {
            Target::Slack { .. } => {
                database::ask_briefly(config, async |db| db.follow_move(target).await).await
            }
            _ => None,
        };
        return Ok(followed
            .and_then(Result::ok)
            .unwrap_or_else(|| target.clone()));
    }
    match database::ask_briefly(config, async |db| db.stored_target(id).await).await {
        Some(Ok(Some(target))) => return Ok(target),
        Some(Err(StoreError::Refused(why))) => bail!("{id} cannot be tested: {why}"),
        _ => {}
    }
    let hint = config.suggest_destination(id);
    let problem = format!("there is no destination \"{id}\" in the file or in a running database");
    Err(ConfigError(problem + &hint).into())
}
