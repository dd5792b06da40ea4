//! `linewatch operators`: searches the catalog, and tries the entries that it finds.

mod check;
mod list;
mod pacing;
mod report;
mod requests;

use super::config_file::OptionalConfigFile;
use crate::config::Part;

#[derive(clap::Args)]
pub struct Args {
    /// Part of an id, name, nickname, city or region. With none, every operator is listed
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Try each URL of the operators found, slowly, and report which work
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    file: OptionalConfigFile,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let typed = args.words.join(" ");
    let catalog = args.file.load_part(Part::Catalog)?.catalog;
    let found = catalog.directory().search(&typed);
    if found.is_empty() {
        anyhow::bail!(
            "nothing in the catalog matches \"{typed}\"{}\n\
             Any feed can be added by its URL; see docs/operators.md",
            catalog.suggestion(&typed)
        );
    }
    if args.check {
        check::run(&catalog, &found).await
    } else {
        Ok(list::write(&catalog, &found)?)
    }
}
