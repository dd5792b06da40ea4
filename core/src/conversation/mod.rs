//! The conversation, as one pure function. It is a grammar, so the same words get the same answer.
//!
//! `read` turns words into items, `grammar` turns items into a wish, `resolve` finds what its names
//! and days stand for, and `act` or `answer` grants it. Each may stop with a question instead.

mod act;
mod answer;
mod context;
mod form;
mod grammar;
mod language;
mod nearest;
mod question;
mod read;
mod reply;
mod resolve;
mod session;
mod talk;
#[cfg(test)]
mod tests;
mod turn;

pub use context::{Case, Context, Fetched, Need, Speaker};
pub use form::Form;
pub use reply::{AlertButton, Button, Errand, Input, Mute, Reply, Turn};
pub use session::Session;

use crate::commute::{Rider, Verdict, World};
use crate::transit::{Period, text};
use grammar::{AlertName, Wish};
use question::{Choice, Said};
use read::{MAX_CHARS, Names, Sentence};
use talk::{Asking, Outcome, Stop, Talk};

const EXPIRED: &str = "That button has expired, so nothing has changed. Please say it again.";

/// One commute as it stands now.
#[derive(Clone, Debug)]
pub struct Standing {
    pub id: String,
    pub description: String,
    pub verdict: Verdict,
    /// The verdict in words, what is wrong, and whether the feeds can be believed.
    pub lines: Vec<String>,
    /// Filled in, to edit it.
    pub form: Form,
}

pub fn converse(input: &Input, context: Context) -> Result<Turn, Need> {
    let session = &context.session.at(context.now);
    let context = Context { session, ..context };
    let talk = Talk {
        context,
        picked: &[],
    };
    let question = session.question.as_ref();
    let refusing = |why: &str| Ok(turn::replying(talk, Reply::refusal(why)));
    match input {
        Input::Typed(typed) if is_too_long(typed) => refusing(&too_long()),
        Input::Typed(typed) => {
            let answer = question.and_then(|it| it.after_typing(typed, context.names()));
            respond(context, answer.unwrap_or_else(|| Said::new(typed)))
        }
        Input::Pressed(value) if session.steps.last().is_some_and(|it| it.id() == *value) => {
            conclude(talk, turn::undo(talk), Said::default())
        }
        Input::Pressed(value) => {
            match question.and_then(|it| it.after_press(value, context.names())) {
                Some(said) => respond(context, said),
                None => refusing(EXPIRED),
            }
        }
        Input::OnAlert(button, incident) => {
            conclude(talk, on_alert(talk, *button, incident), Said::default())
        }
        Input::Submitted(form) => {
            let outcome =
                act::submit::submit(talk, form).map(|change| turn::changing(talk, change));
            conclude(talk, outcome.map_err(without_buttons), Said::default())
        }
    }
}

/// The answer to `help`, `operators` or a bare `subscribe`, which need nothing that is stored.
pub fn answer_unaided(
    typed: &str,
    operators: &[(String, String)],
    speaker: &Speaker,
) -> Option<Reply> {
    if is_too_long(typed) {
        return Some(Reply::refusal(too_long()));
    }
    let names = Names {
        operators,
        world: &World::new(),
        commutes: &[],
    };
    let sentence = Sentence::read(typed, names);
    // "A" is no word without a timetable, and a route with one.
    let is_a_command =
        typed.trim().is_empty() || sentence.items.iter().all(|it| !it.is(read::Cue::Filler));
    match grammar::wish(&sentence, names)
        .ok()?
        .filter(|_| is_a_command)?
    {
        Wish::Help if !sentence.has(read::Cue::HowTo) => {
            Some(answer::help::help(operators, speaker))
        }
        Wish::OpenForm => Some(turn::open_form(operators, speaker)),
        Wish::Operators(word) => Some(answer::help::operators(operators, &word)),
        _ => None,
    }
}

/// The person's own commutes, in the order of the list.
pub fn standings(context: Context) -> Vec<Standing> {
    let talk = Talk {
        context,
        picked: &[],
    };
    let standing = |commute| {
        let now = |_: &Rider| vec![Period::at(context.now)];
        let (verdict, mut lines) =
            answer::verdict::assess(talk, commute, context.commutes.len(), now);
        lines.insert(0, format!("{}.", verdict.label()));
        Standing {
            description: resolve::commutes::describe(talk, commute),
            form: act::submit::filled_in(talk, commute),
            id: commute.id.clone(),
            verdict,
            lines,
        }
    };
    context.commutes.iter().map(standing).collect()
}

fn is_too_long(typed: &str) -> bool {
    typed.chars().nth(MAX_CHARS).is_some()
}

fn too_long() -> String {
    format!("That is too long for me; the limit is {MAX_CHARS} characters.")
}

fn respond(context: Context, said: Said) -> Result<Turn, Need> {
    let talk = Talk {
        context,
        picked: &said.picked,
    };
    if said.text.chars().nth(2 * MAX_CHARS).is_some() {
        return conclude(talk, Err(Stop::refuse(too_long())), Said::default());
    }
    let sentence = Sentence::read(&said.text, context.names());
    let outcome = understand(talk, &sentence).map(|wish| turn::grant(talk, &wish));
    let is_lost = outcome.is_err();
    let outcome = outcome.flatten();
    let Err(Stop::Refuse(..)) = outcome else {
        return conclude(talk, outcome, said.clone());
    };
    if let Some(better) = respelled(talk, &sentence) {
        return conclude(talk, better, said.clone());
    }
    let mut turn = conclude(talk, outcome, said.clone())?;
    let form = act::submit::begun(talk, &sentence);
    turn.reply.form = Some(form).filter(|it| is_lost || !it.operator.is_empty());
    // A commute that is being built by questions outlives a wrong answer.
    let awaits_more = talk
        .session
        .question
        .as_ref()
        .is_some_and(|it| it.gap.is_some());
    let offer = nearest::offer(talk, &sentence).filter(|_| !awaits_more);
    if let Some(offer) = offer {
        turn::ask(&mut turn, Asking::new("", [offer]), Said::default(), talk);
    }
    Ok(turn)
}

fn understand(talk: Talk, sentence: &Sentence) -> Outcome<Wish> {
    let wish = grammar::wish(sentence, talk.names()).map_err(Stop::refuse)?;
    wish.ok_or_else(|| Stop::refuse(nearest::advice(talk, sentence)))
}

/// A slip in a sentence that only reads is corrected. Any other correction is only offered.
fn respelled(talk: Talk, sentence: &Sentence) -> Option<Outcome<Turn>> {
    let (text, has_a_name) = read::corrected(sentence, talk.names())?;
    let wish = understand(talk, &Sentence::read(&text, talk.names())).ok()?;
    let only_reads = matches!(
        wish,
        Wish::Help | Wish::List | Wish::Operators(_) | Wish::Ask(_)
    );
    match turn::grant(talk, &wish) {
        Err(Stop::Refuse(..)) => None,
        outcome @ (Ok(_) | Err(Stop::Need(_) | Stop::NoCommutes)) if only_reads && !has_a_name => {
            Some(outcome)
        }
        _ => {
            let question = format!("Did you mean \"{text}\"?");
            Some(Err(Stop::Ask(Asking::new(
                &question,
                [Choice::sentence(&text), Choice::no()],
            ))))
        }
    }
}

fn on_alert(talk: Talk, button: AlertButton, id: &str) -> Outcome<Turn> {
    let name = AlertName {
        words: id.to_owned(),
        ..AlertName::default()
    };
    let change = match button {
        _ if id.trim().is_empty() => return Err(Stop::refuse(EXPIRED)),
        AlertButton::Mute => return turn::grant(talk, &Wish::Mute(name)),
        AlertButton::Why => return turn::grant(talk, &Wish::Why(name)),
        AlertButton::NotToday => act::alerts::not_today,
        AlertButton::Fewer => act::alerts::fewer,
    };
    let incidents = answer::alerts::find(talk, &name)?;
    Ok(turn::changing(talk, change(talk, &incidents[0])?))
}

/// A form shows a question under its field, with the answers that would do.
fn without_buttons(stop: Stop) -> Stop {
    let Stop::Ask(Asking {
        key,
        mut text,
        choices,
        ..
    }) = stop
    else {
        return stop;
    };
    let labels = Vec::from_iter(
        choices
            .iter()
            .filter(|it| it.says.is_none())
            .map(|it| &it.label),
    );
    text.extend((!labels.is_empty()).then(|| format!(" It could be {}.", text::list(&labels, 8))));
    Stop::Refuse(key, text)
}

fn conclude(talk: Talk, outcome: Outcome<Turn>, said: Said) -> Result<Turn, Need> {
    let reply = match outcome {
        Ok(turn) => return Ok(turn),
        Err(Stop::Need(need)) => return Err(need),
        Err(Stop::Ask(asking)) => {
            let mut turn = turn::replying(talk, Reply::new(&asking.text));
            turn.reply.form = (asking.gap == Some(question::Gap::From)).then(Form::default);
            turn::ask(&mut turn, asking, said, talk);
            return Ok(turn);
        }
        Err(Stop::Refuse(key_at_fault, why)) => Reply {
            key_at_fault,
            ..Reply::refusal(why)
        },
        Err(Stop::NoCommutes) if talk.commutes.is_empty() && !talk.managed.is_empty() => {
            answer::list(talk).unwrap_or_default()
        }
        Err(Stop::NoCommutes) => answer::help::no_commutes(talk.operators, talk.speaker),
    };
    Ok(turn::replying(talk, reply))
}
