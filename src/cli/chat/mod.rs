//! `linewatch chat`: the conversation of Slack and Teams, in a terminal. It needs no database,
//! sends nothing, and keeps nothing afterwards.

mod json;
pub(super) mod lines;
pub(super) mod operators;
pub(super) mod person;

use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;
use linewatch_core::conversation::Reply;
use linewatch_core::transit::Zone;

use self::lines::Lines;
use self::operators::Operators;
use self::person::Person;
use super::config_file::ConfigFile;
use crate::chat::link_pages;
use crate::cli::output;
use crate::config::Part;

const GREETING: &str = "Tell me your commute, or say \"help\". Nothing is sent or kept. \
                        Ctrl-D ends it.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: ConfigFile,
    /// Your own time zone, which Slack or Teams would give
    #[arg(long, value_name = "ZONE")]
    timezone: Option<Zone>,
    /// Answer each line with one line of JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load_part(Part::Operators)?;
    let mut operators = Operators::new(&config);
    operators.poll_those_due().await;

    let mut person = Person::new(args.timezone);
    let mut lines = Lines::new(args.json)?;
    let mut out = output::stdout();
    if lines.is_interactive() {
        writeln!(out, "{GREETING}\n")?;
    }
    while let Some(typed) = lines.read()? {
        operators.poll_those_due().await;
        let now = Timestamp::now();
        let mut reply = person.say(typed, &mut operators, now).await;
        link_pages(&mut reply, &config);
        let links = Vec::from_iter(reply.links().map(|(label, url)| format!("{label}: {url}")));
        reply.notes.extend(links);
        if args.json {
            let answer = json::answer(&reply, &person, operators.world(), now);
            writeln!(out, "{answer}")?;
        } else {
            writeln!(out, "{}\n", as_text(&reply))?;
        }
    }
    Ok(())
}

fn as_text(reply: &Reply) -> String {
    let mut text = reply.text();
    for choice in &reply.choices {
        text += &format!("\n  [{}]", choice.label);
    }
    text
}
