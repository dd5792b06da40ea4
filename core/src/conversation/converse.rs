//! One turn: what was typed, pressed or submitted goes in, and the reply and its changes come out.

use super::context::{Context, Need, Offer};
use super::grammar::{self, Intent};
use super::question::Said;
use super::read::{self, Names, Sentence};
use super::reply::{Errand, Input, Reply, Turn};
use super::respond::{
    EXPIRED, conclude, is_too_long, on_alert, respond, too_long, without_buttons,
};
use super::talk::Talk;
use super::{act, answer, on_demand, turn};
use crate::commute::World;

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
pub fn answer_without_store(typed: &str, offer: Offer) -> Option<Reply> {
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
    match grammar::parse(&sentence, names)
        .ok()?
        .filter(|_| is_a_command)?
    {
        Intent::Help if !sentence.has(read::Cue::HowTo) => Some(answer::help::help(offer)),
        Intent::OpenForm => Some(turn::open_form(offer)),
        Intent::Operators(word) => Some(answer::help::operators(offer, &word)),
        _ => None,
    }
}
