//! Where to be told.

use anyhow::{Result, anyhow};
use linewatch_core::transit::text;
use ring::rand::{SecureRandom, SystemRandom};

use super::draft::{DESTINATION, Draft, table};
use super::prompt::Prompt;

#[derive(Clone, Copy)]
enum Choice {
    Terminal,
    Ntfy,
    Mail,
    Slack,
    Teams,
    ChangeCommute,
}

/// Each with its label, and the words that choose it.
const CHOICES: [(Choice, &str, &[&str]); 6] = [
    (
        Choice::Terminal,
        "In this terminal",
        &["terminal", "console", "here"],
    ),
    (Choice::Ntfy, "On my phone, with ntfy", &["ntfy", "phone"]),
    (Choice::Mail, "By mail", &["mail", "email"]),
    (Choice::Slack, "In Slack, by a webhook", &["slack"]),
    (Choice::Teams, "In Teams, by a webhook", &["teams"]),
    (
        Choice::ChangeCommute,
        "Wait, change the commute first",
        &["change", "back", "undo"],
    ),
];

const SLACK_URL: &str = "What is the webhook's URL? At api.slack.com/apps, create an app, turn on \
                         Incoming Webhooks, and add one.";
const TEAMS_URL: &str = "What is the webhook's URL? In Teams, make a Workflow from the template \
                         \"Send webhook alerts to a channel\".";
const MAIL_SERVER: &str = "Which server sends it? For example: \
                           smtps://USER:PASSWORD@smtp.example.org\n\
                           In the user and the password, write @ as %40, / as %2F and # as %23.";

/// False if the commute is to be changed first.
pub fn ask(prompt: &mut Prompt, draft: &mut Draft) -> Result<bool> {
    let choice = choose(prompt)?;
    let mut form = Form { prompt, draft };
    match choice {
        Choice::Terminal => form.start("console"),
        Choice::Ntfy => form.ntfy()?,
        Choice::Mail => form.mail()?,
        Choice::Slack => form.webhook("slack-webhook", SLACK_URL)?,
        Choice::Teams => form.webhook("teams-webhook", TEAMS_URL)?,
        Choice::ChangeCommute => return Ok(false),
    }
    Ok(true)
}

fn choose(prompt: &mut Prompt) -> Result<Choice> {
    let labels = CHOICES.map(|(_, label, _)| label);
    loop {
        let answer = text::fold(&prompt.ask("Where shall I tell you?", &labels)?);
        let is_named = |words: &[&str]| words.iter().any(|word| text::has_phrase(&answer, word));
        let named = CHOICES.iter().filter(|(_, _, words)| is_named(words));
        match Vec::from_iter(named)[..] {
            [(choice, ..)] => return Ok(*choice),
            [] => prompt.refuse("it is none of the choices; type a number from 1 to 6")?,
            _ => prompt.refuse("it names more than one; choose one, and add others to the file")?,
        }
    }
}

struct Form<'a> {
    prompt: &'a mut Prompt,
    draft: &'a mut Draft,
}

impl Form<'_> {
    fn start(&mut self, kind: &str) {
        self.draft.destination = table([("id", DESTINATION), ("kind", kind)]);
    }

    fn webhook(&mut self, kind: &str, question: &str) -> Result<()> {
        self.start(kind);
        self.fill(question, None, destination_key("url"))
    }

    fn ntfy(&mut self) -> Result<()> {
        self.start("ntfy");
        let topic = format!("https://ntfy.sh/linewatch-{}", unguessable()?);
        let question = format!(
            "What is the topic's URL? Subscribe to the same one in the ntfy app.\n\
             Enter gives a new one: {topic}"
        );
        self.fill(&question, Some(&topic), destination_key("url"))?;
        let question = "If the topic needs an access token, what is it? Enter gives none.";
        self.fill(question, Some(""), destination_key("token"))
    }

    fn mail(&mut self) -> Result<()> {
        self.start("mail");
        // The loader needs a whole table to judge one key. Both values are replaced below.
        self.draft.mail = table([("url", "smtp://localhost"), ("from", "me@example.org")]);
        self.fill("To which address?", None, destination_key("to"))?;
        self.fill(MAIL_SERVER, None, mail_key("url"))?;
        let to = self.draft.destination["to"].as_str().unwrap_or_default();
        let to = to.to_owned();
        let question = format!("From which address? Enter gives {to}.");
        self.fill(&question, Some(&to), mail_key("from"))
    }

    /// Asks until the file loads with the answer. An empty `default` leaves the key out.
    fn fill(
        &mut self,
        question: &str,
        default: Option<&str>,
        set: impl Fn(&mut Draft, String),
    ) -> Result<()> {
        loop {
            let answer = match default {
                Some(default) => {
                    let typed = self.prompt.ask_optional(question, &[])?;
                    typed.unwrap_or_else(|| default.to_owned())
                }
                None => self.prompt.ask(question, &[])?,
            };
            let mut tried = self.draft.clone();
            if !answer.is_empty() {
                set(&mut tried, answer);
            }
            match tried.load() {
                Ok(_) => {
                    *self.draft = tried;
                    return Ok(());
                }
                Err(cause) => self.prompt.refuse(&cause)?,
            }
        }
    }
}

fn destination_key(key: &str) -> impl Fn(&mut Draft, String) {
    move |draft, value| _ = draft.destination.insert(key.into(), value.into())
}

fn mail_key(key: &str) -> impl Fn(&mut Draft, String) {
    move |draft, value| _ = draft.mail.insert(key.into(), value.into())
}

/// On an open server, a topic's name is all that keeps others from reading it.
fn unguessable() -> Result<String> {
    let mut bytes = [0; 10];
    let filled = SystemRandom::new().fill(&mut bytes);
    filled.map_err(|_| anyhow!("the system gave no random numbers"))?;
    Ok(data_encoding::BASE32_NOPAD.encode(&bytes).to_lowercase())
}
