//! The command language. Pure, and forgiving of case, spacing, smart quotes and typos.

mod date;
mod language;
mod subscribe;
#[cfg(test)]
mod tests;
mod times;
mod token;

pub use date::read_date;
pub use subscribe::SubscribeRequest;

use crate::commute::Level;
use crate::transit::{Language, text};
use token::{MAX_CHARS, joined, tokens};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Help,
    /// A bare `subscribe`.
    Form,
    Subscribe(Box<SubscribeRequest>),
    List,
    /// A number from the list, "all", words from a subscription, or nothing.
    Unsubscribe(String),
    Status,
    /// Until a day as it was typed.
    Pause(String),
    Resume,
    /// An incident's id, words from its header, or nothing for the latest.
    Why(String),
    Mute(String),
    Unmute(String),
    Operators(String),
    /// `None` is the operator's main text.
    Language(Option<Language>),
    Level(LevelRequest),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LevelRequest {
    Show,
    Set(Level),
    Quieter,
    Louder,
}

const VERBS: [&str; 15] = [
    "subscribe",
    "list",
    "unsubscribe",
    "status",
    "pause",
    "resume",
    "level",
    "quieter",
    "louder",
    "why",
    "mute",
    "unmute",
    "language",
    "operators",
    "help",
];
const SYNONYMS: [(&str, &str); 8] = [
    ("add", "subscribe"),
    ("sub", "subscribe"),
    ("remove", "unsubscribe"),
    ("unsub", "unsubscribe"),
    ("subscriptions", "list"),
    ("unpause", "resume"),
    ("hi", "help"),
    ("hello", "help"),
];

impl Command {
    /// `operators` are the ids and names of those that can be subscribed to. An error is worded
    /// for the person.
    pub fn parse(typed: &str, operators: &[(&str, &str)]) -> Result<Self, String> {
        if typed.chars().nth(MAX_CHARS).is_some() {
            return Err(format!(
                "That is too long for a command; the limit is {MAX_CHARS} characters."
            ));
        }
        let tokens = tokens(typed);
        let tokens = tokens
            .split_first()
            .filter(|(first, _)| first.is("/commute"))
            .map_or(&tokens[..], |(_, rest)| rest);
        let Some((first, rest)) = tokens.split_first() else {
            return Ok(Self::Help);
        };
        let words = joined(rest);
        Ok(match verb(&text::fold(&first.text))? {
            "subscribe" if rest.is_empty() => Self::Form,
            "subscribe" => Self::Subscribe(Box::new(SubscribeRequest::parse(rest, operators)?)),
            "list" => Self::List,
            "unsubscribe" => Self::Unsubscribe(words),
            "status" => Self::Status,
            "pause" => Self::Pause(words),
            "resume" => Self::Resume,
            "level" => Self::Level(read_level(&words)?),
            verb @ ("quieter" | "louder") if !matches!(&*text::fold(&words), "" | "please") => {
                return Err(format!(
                    "Say just \"{verb}\". It holds for all the subscriptions here, at all times."
                ));
            }
            "quieter" => Self::Level(LevelRequest::Quieter),
            "louder" => Self::Level(LevelRequest::Louder),
            "why" => Self::Why(words),
            "mute" => Self::Mute(words),
            "unmute" => Self::Unmute(words),
            "operators" => Self::Operators(words),
            "language" => Self::Language(language::read_language(&words)?),
            _ => Self::Help,
        })
    }
}

fn read_level(typed: &str) -> Result<LevelRequest, String> {
    let name = text::fold(typed);
    match Level::ALL.into_iter().find(|level| level.name() == name) {
        Some(level) => Ok(LevelRequest::Set(level)),
        None if name.is_empty() => Ok(LevelRequest::Show),
        None => Err("The levels are major, normal and everything, as in \"level major\".".into()),
    }
}

/// A slip in a command that only reads is corrected. One that would change something is only
/// pointed out.
fn verb(typed: &str) -> Result<&'static str, String> {
    let synonym = SYNONYMS
        .iter()
        .find(|(word, _)| *word == typed)
        .map(|(_, verb)| *verb);
    let only_reads = |verb: &&str| ["list", "status", "operators", "help"].contains(verb);
    let slip = || {
        VERBS
            .into_iter()
            .filter(only_reads)
            .find(|verb| strsim::damerau_levenshtein(verb, typed) == 1)
    };
    let known = VERBS
        .into_iter()
        .find(|verb| *verb == typed)
        .or(synonym)
        .or_else(slip);
    known.or(typed.is_empty().then_some("help")).ok_or_else(|| {
        match text::nearest(typed, VERBS).first() {
            Some(near) => format!("\"{typed}\" is not a command; did you mean \"{near}\"?"),
            None => format!(
                "\"{}\" is not a command. I know {}.",
                text::shorten(typed, 40),
                text::list(&VERBS, 20)
            ),
        }
    })
}
