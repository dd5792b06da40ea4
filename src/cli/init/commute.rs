//! Leads the conversation of `linewatch chat` from a city to a commute with times.

use anyhow::Result;
use jiff::Timestamp;
use linewatch_core::commute::Spec;
use linewatch_core::conversation::Reply;
use linewatch_core::message;
use linewatch_core::transit::{Directory, text};

use super::draft::{Draft, table};
use super::prompt::Prompt;
use super::{chat_words, city};
use crate::cli::chat::operators::Operators;
use crate::cli::chat::person::Person;
use crate::config::Config;

const RIDE: &str = "Where do you get on? Or give the whole ride, as in \"Elm to Central\".";
const TIMES: &str = "When do you travel? Say, for example, \"weekdays 8-9am and back 5-6pm\".";
const TIME_CHOICES: [&str; 3] = ["weekdays 7-9am and back 4-7pm", "weekdays only", "any time"];
const ANY_TIME: [&str; 4] = ["any time", "anytime", "always", "all the time"];
const CHANGE: &str = "What shall change? Say, for example, \"make it 8:15\", \"I moved to Elm\", \
                      \"I wfh Fridays\" or \"undo\".";

pub struct Interview<'a> {
    pub prompt: Prompt,
    pub draft: Draft,
    pub operators: Operators<'a>,
    /// A city or a URL that was typed before it was asked for.
    pub early_answer: Option<String>,
    directory: &'a Directory,
    person: Person,
    has_said_any_time: bool,
}

impl<'a> Interview<'a> {
    pub fn new(prompt: Prompt, draft: Draft, config: &'a Config) -> Self {
        Self {
            prompt,
            draft,
            operators: Operators::new(config),
            early_answer: None,
            directory: config.catalog.directory(),
            person: Person::guided(),
            has_said_any_time: false,
        }
    }

    /// Asks until there is a commute and no open question, and puts it in the draft.
    pub async fn ask_for_commute(&mut self) -> Result<()> {
        loop {
            let latest = self.operators.names().pop();
            let has_commute = self.commutes().next().is_some();
            if let Some(answer) = self.early_answer.take() {
                self.take_answer(answer).await?;
            } else if let Some(question) = self.person.open_question() {
                let answer = self.ask_open_question(&question)?;
                self.take_answer(answer).await?;
            } else if has_commute && self.lacks_times() {
                let answer = self.prompt.ask(TIMES, &TIME_CHOICES)?;
                self.take_times(answer).await?;
            } else if has_commute {
                let specs = self.person.commutes().map(|(it, _)| &it.spec);
                return self.draft.set_commutes(specs);
            } else if let Some((id, _)) = latest {
                self.ask_for_ride(&id).await?;
            } else {
                let answer = self.prompt.ask(city::QUESTION, &[])?;
                self.take_answer(answer).await?;
            }
        }
    }

    pub async fn ask_for_change(&mut self) -> Result<()> {
        for spec in self.commutes() {
            let description = message::describe(spec, self.operators.world());
            self.prompt.say(format!("Your commute: {description}."))?;
        }
        match self.prompt.ask_optional(CHANGE, &[])? {
            Some(answer) => self.take_answer(answer).await,
            None => Ok(()),
        }
    }

    /// Gives the answer as the conversation must get it.
    fn ask_open_question(&mut self, question: &Reply) -> Result<String> {
        let labels = Vec::from_iter(question.choices.iter().map(|it| it.label.as_str()));
        let answer = self.prompt.ask(&question.main, &labels)?;
        if !self.draft.operators.is_empty() || labels.contains(&answer.as_str()) {
            return Ok(answer);
        }
        let chosen = city::operator_begun(&answer, &labels, self.directory);
        Ok(chosen.map_or(answer, |index| labels[index].to_owned()))
    }

    async fn ask_for_ride(&mut self, id: &str) -> Result<()> {
        let operator = self.view(id);
        if !operator.network.stops.is_empty() {
            self.converse(chat_words::GREETING.to_owned()).await;
            let answer = self.prompt.ask(RIDE, &[])?;
            return self.take_answer(answer).await;
        }
        let question = format!(
            "I do not know the stops of {}. Which routes do you ride? Name them, or say \"all\".",
            operator.name
        );
        let routes = self.prompt.ask(&question, &[])?;
        let sentence = match text::fold(&routes).as_str() {
            "all" => format!("subscribe {id}"),
            _ => format!("subscribe {id} {routes}"),
        };
        self.take_answer(sentence).await
    }

    async fn take_times(&mut self, typed: String) -> Result<()> {
        self.has_said_any_time = ANY_TIME.contains(&text::fold(&typed).as_str());
        match self.has_said_any_time {
            true => Ok(()),
            false => self.take_answer(typed).await,
        }
    }

    async fn take_answer(&mut self, typed: String) -> Result<()> {
        let has_no_operator = self.draft.operators.is_empty();
        let is_a_url = typed.contains("://") && !typed.contains(' ');
        if is_a_url && self.commutes().next().is_none() {
            return self.add_own_operator(&typed).await;
        }
        let mut sentence = typed.clone();
        if has_no_operator && self.person.open_question().is_none() {
            // Its name may be a word of the conversation's own, such as "Metro".
            if let Some(listing) = city::operator_named(&typed, self.directory) {
                match self.operators.start(&listing.id, Timestamp::now()).await {
                    Ok(()) => _ = self.adopt_new_operators().await?,
                    Err(why) => self.prompt.say(why.describe(&listing.name))?,
                }
                return Ok(());
            }
            sentence = city::sentence(&typed, self.directory);
        }
        let folded = text::fold(&typed);
        self.has_said_any_time |= ANY_TIME.iter().any(|it| text::has_phrase(&folded, it));

        let reply = self.converse(sentence).await;
        let is_outdated = self.adopt_new_operators().await?;
        if is_outdated && self.commutes().next().is_none() {
            self.forget_question().await;
            return Ok(());
        }
        if reply.is_refusal && self.draft.operators.is_empty() {
            return self.refuse_city(&typed, &reply).await;
        }
        self.show(&reply)
    }

    async fn refuse_city(&mut self, typed: &str, reply: &Reply) -> Result<()> {
        // The refusal of a place that is known, as for want of a key, comes with no hint or form.
        if reply.notes.is_empty() && reply.form.is_none() {
            self.forget_question().await;
            self.prompt.say(&reply.main)?;
            return self
                .prompt
                .say("Run `linewatch init` again when that is settled, or name another.");
        }
        match self.person.open_question() {
            Some(_) => self
                .prompt
                .refuse("it is none of the choices, and no other city"),
            None => self.prompt.say(city::unknown(typed, self.directory)),
        }
    }

    /// Puts those that were just started in the draft. True if a reply about them no longer
    /// holds, or would ask for stops that are not known.
    async fn adopt_new_operators(&mut self) -> Result<bool> {
        let mut is_outdated = false;
        for (id, _) in self.operators.names() {
            if !self.draft.operators.contains_key(&id) {
                let keys = table([("id", &id)]);
                self.draft.operators.insert(id.clone(), keys);
                is_outdated |= self.complete_operator(&id).await?;
                is_outdated |= self.view(&id).network.stops.is_empty();
            }
        }
        Ok(is_outdated)
    }

    fn show(&self, reply: &Reply) -> Result<()> {
        let question = self.person.open_question().map(|it| it.main);
        let lines = chat_words::lines(reply, question.as_deref());
        lines.iter().try_for_each(|line| self.prompt.say(line))
    }

    pub async fn forget_question(&mut self) {
        self.converse("never mind".to_owned()).await;
    }

    async fn converse(&mut self, sentence: String) -> Reply {
        let now = Timestamp::now();
        self.person.say(sentence, &mut self.operators, now).await
    }

    fn commutes(&self) -> impl Iterator<Item = &Spec> {
        self.person.commutes().map(|(it, _)| &it.spec)
    }

    /// The conversation asks a rider for times, and not someone who follows routes.
    fn lacks_times(&self) -> bool {
        !self.has_said_any_time && self.commutes().all(|spec| spec.when.is_empty())
    }
}
