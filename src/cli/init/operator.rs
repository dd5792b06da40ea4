//! An operator that the catalog lacks, and what any operator may lack: a timetable and a zone.

use std::env;
use std::path::{self, PathBuf};

use anyhow::Result;
use jiff::tz::TimeZone;
use linewatch_core::commute::OperatorView;
use linewatch_core::transit::{Network, text};
use toml::Table;

use super::commute::Interview;
use super::draft::table;
use crate::cli::alert_feeds::Round;

const DEFAULT_NAME: &str = "Local transit";
const DEFAULT_ID: &str = "local-transit";
const ID_CHARS: usize = 40;
const TRY_AGAIN: &str = "Try again";
const GO_ON: &str = "Go on without it";
const KEEP: &str = "Keep it all the same";
const OTHER_ANSWER: &str = "Give another URL, or a city";

impl Interview<'_> {
    /// Adds nothing if the URL is of no use.
    pub async fn add_own_operator(&mut self, url: &str) -> Result<()> {
        if !self.accepts_feed(url).await? {
            return Ok(());
        }
        let question = format!("What is the operator called? Enter gives \"{DEFAULT_NAME}\".");
        let name = self.prompt.ask_optional(&question, &[])?;
        let name = name.map_or(DEFAULT_NAME.to_owned(), |it| {
            it.replace(text::is_command, " ")
        });
        let id = id_for(&name);
        let question = "Where is its GTFS timetable? Give a URL or a path, or Enter for none.\n\
                        Without one, I can follow routes but not a ride between two stops.";
        loop {
            let mut keys = table([("id", &id), ("name", &name), ("url", url)]);
            let answer = self.prompt.ask_optional(question, &[])?;
            if let Some(place) = answer.filter(|it| !["no", "none"].contains(&&*text::fold(it))) {
                keys.insert("gtfs".into(), location(&place)?.into());
            }
            if self.load_operator(keys).await? {
                break;
            }
        }
        self.complete_operator(&id).await?;
        self.forget_question().await;
        Ok(())
    }

    /// A feed that fails now may be down only for a while, so the person decides.
    async fn accepts_feed(&mut self, url: &str) -> Result<bool> {
        let keys = table([("id", DEFAULT_ID), ("url", url)]);
        let operator = match self.draft.operator(&keys) {
            Ok(operator) => operator,
            Err(cause) => return self.prompt.refuse(&cause).map(|()| false),
        };
        let polls = Round::default().poll(&operator, &Network::default()).await;
        let Some(error) = polls.into_iter().find_map(Result::err) else {
            return Ok(true);
        };
        let question = format!("I cannot read that feed: {error:#}. What now?");
        let answer = self.prompt.ask(&question, &[OTHER_ANSWER, KEEP])?;
        let keeps = text::fold(&answer).starts_with("keep");
        if !keeps && answer != OTHER_ANSWER {
            self.early_answer = Some(answer);
        }
        Ok(keeps)
    }

    /// Asks for what the operator lacks. False if it lacked nothing.
    pub async fn complete_operator(&mut self, id: &str) -> Result<bool> {
        let has_failed = self.view(id).has_timetable_error;
        if has_failed {
            self.ask_for_timetable(id).await?;
        }
        let lacks_zone = self.view(id).lacks_zone;
        if lacks_zone {
            self.ask_for_zone(id).await?;
        }
        Ok(has_failed || lacks_zone)
    }

    async fn ask_for_timetable(&mut self, id: &str) -> Result<()> {
        let first_keys = self.draft.operators[id].clone();
        while self.view(id).has_timetable_error {
            let question = format!(
                "I could not load the timetable of {}, so I cannot check your stops.\n\
                 Give the URL or the path of a copy, or choose:",
                self.view(id).name
            );
            let answer = self.prompt.ask(&question, &[TRY_AGAIN, GO_ON])?;
            let mut keys = self.draft.operators[id].clone();
            match text::fold(&answer).as_str() {
                "try again" | "again" | "retry" => {}
                "go on without it" | "go on" | "without" | "skip" | "none" => {
                    if self.go_on_without_timetable(id, first_keys.clone()).await? {
                        break;
                    }
                    continue;
                }
                _ => _ = keys.insert("gtfs".into(), location(&answer)?.into()),
            }
            self.load_operator(keys).await?;
        }
        Ok(())
    }

    /// A URL stays, for `run` to keep trying. `validate` refuses a path that it cannot read.
    async fn go_on_without_timetable(&mut self, id: &str, mut keys: Table) -> Result<bool> {
        let operator = self.draft.operator(&keys);
        if operator.is_ok_and(|it| it.has_local_timetable()) {
            keys.insert("gtfs".into(), "".into());
        }
        Ok(keys == self.draft.operators[id] || self.load_operator(keys).await?)
    }

    async fn ask_for_zone(&mut self, id: &str) -> Result<()> {
        let system = TimeZone::system();
        let own = system.iana_name().unwrap_or("UTC");
        let name = &self.view(id).name;
        let question = format!("In which time zone is {name}? Enter gives {own}.");
        loop {
            let answer = self.prompt.ask_optional(&question, &[])?;
            let mut keys = self.draft.operators[id].clone();
            keys.insert("timezone".into(), answer.as_deref().unwrap_or(own).into());
            if self.load_operator(keys).await? {
                return Ok(());
            }
        }
    }

    /// False, with the cause said, if the keys are refused.
    async fn load_operator(&mut self, keys: Table) -> Result<bool> {
        match self.draft.operator(&keys) {
            Ok(operator) => {
                self.draft.operators.insert(operator.id.clone(), keys);
                self.operators.replace(operator).await;
                Ok(true)
            }
            Err(cause) => self.prompt.refuse(&cause).map(|()| false),
        }
    }

    /// Of an operator that has been started.
    pub fn view(&self, id: &str) -> &OperatorView {
        &self.operators.world()[id]
    }
}

/// A URL as it is, or else an absolute path. No shell has read the answer, so `~` is still there.
fn location(typed: &str) -> Result<String> {
    if typed.contains("://") {
        return Ok(typed.to_owned());
    }
    let path = match typed.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => PathBuf::from(typed),
    };
    Ok(path::absolute(path)?.to_string_lossy().into_owned())
}

fn id_for(name: &str) -> String {
    let ascii = deunicode::deunicode(name).to_lowercase();
    let words = ascii.split(|it: char| !it.is_ascii_alphanumeric());
    let id = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    // The conversation would read a number as a route or a time.
    let starts_with_a_letter = id.starts_with(char::is_alphabetic);
    match starts_with_a_letter && id.len() <= ID_CHARS {
        true => id,
        false => DEFAULT_ID.to_owned(),
    }
}
