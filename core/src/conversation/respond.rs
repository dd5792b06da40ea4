//! From a sentence or a button to a turn, also when it is not understood.

use super::context::{Context, Need};
use super::form::Form;
use super::grammar::{self, AlertName, Intent};
use super::question::{self, Choice, Said};
use super::read::{self, MAX_CHARS, Sentence};
use super::reply::{AlertButton, Awaited, Reply, Turn};
use super::talk::{Asking, Outcome, Stop, Talk};
use super::{act, answer, follow_up, nearest, on_demand, turn};
use crate::transit::text;

pub const EXPIRED: &str = "That button has expired, so nothing has changed. Please say it again.";

pub fn is_too_long(typed: &str) -> bool {
    typed.chars().nth(MAX_CHARS).is_some()
}

pub fn too_long() -> String {
    format!("That is too long for me; the limit is {MAX_CHARS} characters.")
}

pub fn respond(context: Context, said: Said) -> Result<Turn, Need> {
    let talk = Talk {
        context,
        picked: &said.picked,
    };
    if said.text.chars().nth(2 * MAX_CHARS).is_some() {
        return conclude(talk, Err(Stop::refuse(too_long())), Said::default());
    }
    let placed = match on_demand::place(talk, &said.text) {
        Ok(placed) => placed,
        Err(stop) => return conclude(talk, Err(stop), said.clone()),
    };
    let sentence = Sentence::read(&placed.text, context.names());
    if let Err(stop) = on_demand::check_loaded(talk, &placed, &sentence) {
        return conclude(talk, Err(stop), said.clone());
    }
    if let Some((asking, begun)) = on_demand::opening(talk, &placed, &sentence) {
        return conclude(talk, Err(Stop::Ask(asking)), Said::new(&begun));
    }
    let apply = |intent: Intent| {
        let mut turn = turn::apply(talk, &intent)?;
        turn.session.recent = follow_up::recent(talk, &intent, &placed.text);
        Ok(turn)
    };
    let outcome = understand(talk, &sentence).map(apply);
    let is_not_understood = outcome.is_err();
    let outcome = outcome.flatten();
    let Err(Stop::Refuse(..)) = outcome else {
        return conclude(talk, outcome, said.clone());
    };
    if let Some(better) = respelled(talk, &sentence) {
        return conclude(talk, better, said.clone());
    }
    let mut turn = conclude(talk, outcome, said.clone())?;
    let may_be_elsewhere = talk.directory.is_some()
        && placed.operator.is_none()
        && sentence.names().next().is_some()
        && sentence.names().all(|name| !name.is_known());
    turn.reply
        .notes
        .extend(may_be_elsewhere.then(|| on_demand::HINT.to_owned()));
    let form = act::submit::begun(talk, &sentence);
    turn.reply.form = Some(form).filter(|it| is_not_understood || !it.operator.is_empty());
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

fn understand(talk: Talk, sentence: &Sentence) -> Outcome<Intent> {
    let intent = grammar::parse(sentence, talk.names()).map_err(Stop::refuse)?;
    follow_up::in_context(talk, sentence, intent)
        .ok_or_else(|| Stop::refuse(nearest::advice(talk, sentence)))
}

/// A slip in a sentence that only reads is corrected. Any other correction is only offered.
fn respelled(talk: Talk, sentence: &Sentence) -> Option<Outcome<Turn>> {
    let (text, has_a_name) = read::corrected(sentence, talk.names())?;
    let intent = understand(talk, &Sentence::read(&text, talk.names())).ok()?;
    let only_reads = matches!(
        intent,
        Intent::Help | Intent::List | Intent::Operators(_) | Intent::Ask(_)
    );
    match turn::apply(talk, &intent) {
        Err(Stop::Refuse(..)) => None,
        outcome @ (Ok(_) | Err(Stop::Need(_) | Stop::NoCommutes)) if only_reads && !has_a_name => {
            Some(outcome)
        }
        _ => {
            let correction = nearest::correction(talk, &text);
            let question = format!("Did you mean \"{}\"?", correction.label);
            Some(Err(Stop::Ask(Asking::new(
                &question,
                [correction, Choice::no()],
            ))))
        }
    }
}

pub fn on_alert(talk: Talk, button: AlertButton, id: &str) -> Outcome<Turn> {
    let name = AlertName {
        words: id.to_owned(),
        ..AlertName::default()
    };
    let change = match button {
        _ if id.trim().is_empty() => return Err(Stop::refuse(EXPIRED)),
        AlertButton::Mute => return turn::apply(talk, &Intent::Mute(name)),
        AlertButton::Why => return turn::apply(talk, &Intent::Why(name)),
        AlertButton::NotToday => act::alerts::not_today,
        AlertButton::Fewer => act::alerts::fewer,
    };
    let incidents = answer::alerts::find(talk, &name)?;
    Ok(turn::changing(talk, change(talk, &incidents[0])?))
}

/// A form shows a question under its field, with the answers that would do.
pub fn without_buttons(stop: Stop) -> Stop {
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

pub fn conclude(talk: Talk, outcome: Outcome<Turn>, said: Said) -> Result<Turn, Need> {
    let reply = match outcome {
        Ok(turn) => return Ok(turn),
        Err(Stop::Need(need)) => return Err(need),
        Err(Stop::Ask(asking)) => {
            let mut turn = turn::replying(talk, Reply::new(&asking.text));
            turn.reply.form = (asking.gap == Some(question::Gap::From)).then(Form::default);
            turn::ask(&mut turn, asking, said, talk);
            return Ok(turn);
        }
        Err(Stop::Loading(operator, asking)) => {
            let mut turn = turn::replying(talk, Reply::new(&asking.text));
            turn::ask(&mut turn, asking, said, talk);
            let button = turn.reply.choices.first().map(|it| it.value.clone());
            turn.reply.awaited = button.map(|button| Awaited { operator, button });
            return Ok(turn);
        }
        Err(Stop::Refuse(key_at_fault, why)) => Reply {
            key_at_fault,
            ..Reply::refusal(why)
        },
        Err(Stop::NoCommutes) if talk.commutes.is_empty() && !talk.managed.is_empty() => {
            answer::list(talk).unwrap_or_default()
        }
        Err(Stop::NoCommutes) => answer::help::no_commutes(talk.offer()),
    };
    Ok(turn::replying(talk, reply))
}
