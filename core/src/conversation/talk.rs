//! How work on a sentence stops short: with a question, a refusal, or a need for more records.

use std::ops::Deref;

use super::context::{Context, Need};
use super::question::{Choice, Gap};

/// Slack and Teams show this many buttons well.
pub const MOST_CHOICES: usize = 8;

pub type Outcome<T> = Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    Ask(Asking),
    /// The form's field that is at fault, and why, worded for the person.
    Refuse(Option<&'static str>, String),
    /// It needs a commute, and there is none.
    NoCommutes,
    Need(Need),
    /// This operator is still loading. The question's button asks again.
    Loading(String, Asking),
}

#[derive(Clone, Debug)]
pub struct Asking {
    /// The form's field that would answer it.
    pub key: Option<&'static str>,
    pub text: String,
    pub choices: Vec<Choice>,
    pub gap: Option<Gap>,
}

/// The context, with the answers that have been given about the present sentence.
#[derive(Clone, Copy)]
pub struct Talk<'a> {
    pub context: Context<'a>,
    pub picked: &'a [(String, String)],
}

impl<'a> Deref for Talk<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Self::Target {
        &self.context
    }
}

impl Talk<'_> {
    /// The only option, or the one that the person has chosen. Otherwise it asks them.
    pub fn pick<T>(self, question: &str, mut options: Vec<(String, T)>) -> Outcome<T> {
        number_twins(&mut options);
        match self.answer_to(question, &options) {
            Some(index) => Ok(options.swap_remove(index).1),
            None if options.len() == 1 => Ok(options.swap_remove(0).1),
            None => {
                let labels = options.into_iter().map(|(label, _)| Choice::plain(label));
                Err(Stop::Ask(Asking::new(question, labels)))
            }
        }
    }

    /// Goes on only once the person has agreed.
    pub fn confirm(self, question: &str, label: &str) -> Outcome<()> {
        if self
            .answer_to(question, &[(label.to_owned(), ())])
            .is_some()
        {
            return Ok(());
        }
        let choices = [Choice::plain(label), Choice::no()];
        Err(Stop::Ask(Asking::new(question, choices)))
    }

    fn answer_to<T>(self, question: &str, options: &[(String, T)]) -> Option<usize> {
        let mut answers = self.picked.iter().filter(|(asked, _)| asked == question);
        answers.find_map(|(_, answer)| options.iter().position(|(label, _)| label == answer))
    }
}

/// Two buttons with one label could not be told apart.
fn number_twins<T>(options: &mut [(String, T)]) {
    for index in (1..options.len()).rev() {
        let (earlier, own) = options.split_at_mut(index);
        let twins = earlier
            .iter()
            .filter(|(label, _)| *label == own[0].0)
            .count();
        if twins > 0 {
            own[0].0 += &format!(" ({})", twins + 1);
        }
    }
}

impl Asking {
    pub fn new(text: &str, choices: impl IntoIterator<Item = Choice>) -> Self {
        Self {
            key: None,
            text: text.to_owned(),
            choices: choices.into_iter().collect(),
            gap: None,
        }
    }
}

impl Stop {
    pub fn refuse(why: impl Into<String>) -> Self {
        Self::Refuse(None, why.into())
    }

    /// Asks for what the sentence lacks. The examples are buttons.
    pub fn lacks(gap: Gap, question: &str, examples: &[&str]) -> Self {
        let choices = examples.iter().copied().map(Choice::plain);
        Self::Ask(Asking {
            gap: Some(gap),
            ..Asking::new(question, choices)
        })
    }

    /// Lets a question take a typed answer besides its buttons.
    pub fn with_gap(mut self, gap: Gap) -> Self {
        if let Self::Ask(asking) = &mut self {
            asking.gap = Some(gap);
        }
        self
    }

    /// Names the form's field that it is about, unless it has one.
    pub fn about(self, key: &'static str) -> Self {
        match self {
            Self::Refuse(own, why) => Self::Refuse(own.or(Some(key)), why),
            Self::Ask(asking) => Self::Ask(Asking {
                key: asking.key.or(Some(key)),
                ..asking
            }),
            other => other,
        }
    }
}
