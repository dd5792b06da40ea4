//! `linewatch init`: asks for a commute and where to be told, and writes a first configuration.

mod chat_words;
mod city;
mod commute;
mod destination;
mod draft;
mod new_file;
mod next_steps;
mod operator;
mod prompt;

use std::path::{self, Path, PathBuf};

use anyhow::Result;

use self::commute::Interview;
use self::draft::Draft;
use self::prompt::Prompt;
use super::config_file::ConfigFile;
use crate::config::ConfigError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: ConfigFile,
    /// A file of [[operators]] of your own, to choose from beside the built-in catalog
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
}

pub async fn run(args: Args) -> Result<()> {
    let path = args.file.config;
    new_file::check(&path)?;
    // The new file may lie in another folder, from which its relative paths would start.
    let catalog_file = args.catalog.map(path::absolute).transpose()?;
    let draft = Draft::new(catalog_file.as_deref());
    let catalog = draft.on_demand().map_err(ConfigError)?;

    let prompt = Prompt::new()?;
    prompt.say(format!(
        "A few questions, and then I write {}. Ctrl-C leaves without writing.",
        path.display()
    ))?;
    let mut interview = Interview::new(prompt, draft, &catalog);
    loop {
        interview.ask_for_commute().await?;
        if destination::ask(&mut interview.prompt, &mut interview.draft)? {
            break;
        }
        interview.ask_for_change().await?;
    }

    let (mut prompt, draft) = (interview.prompt, interview.draft);
    let config = draft.load().map_err(ConfigError)?;
    let path = save(&mut prompt, &path, &draft.text())?;
    prompt.say(next_steps::describe(&config, &path))
}

/// A file may have appeared there meanwhile, and the answers must not be lost for that.
fn save(prompt: &mut Prompt, path: &Path, text: &str) -> Result<PathBuf> {
    let mut path = path.to_owned();
    while let Err(error) = new_file::create(&path, text) {
        prompt.say(format!("I cannot create {}: {error}.", path.display()))?;
        path = prompt.ask("Which file shall I write instead?", &[])?.into();
    }
    Ok(path)
}
