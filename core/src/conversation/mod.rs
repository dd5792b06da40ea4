//! The conversation, as one pure function. It is a grammar, so the same words get the same answer.
//!
//! `read` turns words into items, `grammar` turns items into a wish, `resolve` finds what its names
//! and days stand for, and `act` or `answer` grants it. Each may stop with a question instead.

mod act;
mod answer;
mod context;
mod follow_up;
mod form;
mod grammar;
mod language;
mod nearest;
mod on_demand;
mod question;
mod read;
mod reply;
mod resolve;
mod respond;
mod session;
mod talk;
#[cfg(test)]
mod tests;
mod turn;

pub use context::{Case, Context, Fetched, Need, Offer, Speaker};
pub use form::Form;
pub use on_demand::{NotStarted, STARTS_IN_AN_HOUR};
pub use reply::{AlertButton, Awaited, Button, Errand, Input, Mute, Reply, Turn};
pub use session::Session;

use crate::commute::{Rider, Verdict, World};
use crate::transit::Period;
use grammar::Wish;
use question::Said;
use read::{Names, Sentence};
use respond::{EXPIRED, conclude, is_too_long, on_alert, respond, too_long, without_buttons};
use talk::Talk;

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
    on_demand::check_view(talk)?;
    let mut turn = take_turn(input, talk)?;
    if turn.errand != Some(Errand::Forget) {
        on_demand::remember(talk, &mut turn);
    }
    Ok(turn)
}

fn take_turn(input: &Input, talk: Talk) -> Result<Turn, Need> {
    let context = talk.context;
    let session = context.session;
    let question = session.question.as_ref();
    let refusing = |why: &str| Ok(turn::replying(talk, Reply::refusal(why)));
    match input {
        Input::Typed(typed) if is_too_long(typed) => refusing(&too_long()),
        Input::Typed(typed) => {
            let answer = question.and_then(|it| it.after_typing(typed, context.names()));
            let is_unclear = answer
                .as_ref()
                .is_some_and(|it| Some(it) == question.map(|it| &it.said));
            let said = answer.unwrap_or_else(|| Said::new(typed));
            let is_new = said.text == *typed;
            let mut turn = respond(context, said)?;
            let hint = "That fits more than one. Press a button, or type more of its words.";
            turn.reply.notes.extend(is_unclear.then(|| hint.to_owned()));
            // After a whole ride that was refused, the next name is no answer to "where from?".
            let has_a_ride = turn
                .reply
                .form
                .as_ref()
                .is_some_and(|it| !it.from.is_empty());
            if is_new && has_a_ride && turn.session.question.as_ref() == question {
                turn.session.question = None;
            }
            Ok(turn)
        }
        Input::Pressed(value) if session.steps.last().is_some_and(|it| it.id() == *value) => {
            conclude(talk, turn::undo(talk), Said::default())
        }
        Input::Pressed(value) => {
            match question.and_then(|it| it.after_press(value, context.names())) {
                Some(said) => respond(context, said),
                None => {
                    let mut turn = turn::replying(talk, Reply::refusal(EXPIRED));
                    turn.reply.is_expired = true;
                    Ok(turn)
                }
            }
        }
        Input::OnAlert(button, incident) => {
            conclude(talk, on_alert(talk, *button, incident), Said::default())
        }
        Input::Submitted(form) => {
            let outcome = on_demand::check_form(talk, form)
                .and_then(|()| act::submit::submit(talk, form))
                .map(|change| turn::changing(talk, change));
            conclude(talk, outcome.map_err(without_buttons), Said::default())
        }
    }
}

/// The answer to `help`, `operators` or a bare `subscribe`, which need nothing that is stored.
pub fn answer_unaided(typed: &str, offer: Offer) -> Option<Reply> {
    if is_too_long(typed) {
        return Some(Reply::refusal(too_long()));
    }
    let names = Names {
        operators: offer.operators,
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
        Wish::Help if !sentence.has(read::Cue::HowTo) => Some(answer::help::help(offer)),
        Wish::OpenForm => Some(turn::open_form(offer)),
        Wish::Operators(word) => Some(answer::help::operators(offer, &word)),
        _ => None,
    }
}

/// The person's own commutes, in the order of the list. It uses the live times that it is given.
pub fn standings(context: Context) -> Vec<Standing> {
    let talk = Talk {
        context,
        picked: &[],
    };
    let standing = |commute| {
        let now = |_: &Rider| vec![Period::at(context.now)];
        let train = answer::own_train::if_known(talk, commute);
        let (verdict, mut lines) =
            answer::verdict::assess(talk, commute, context.commutes.len(), now, train);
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
