//! Applies an intent, and notes in the session what the next turn may need.

use super::act::{self, Change, read_back};
use super::answer::{self, alerts, help};
use super::context::Offer;
use super::grammar::{Absence, Intent, Order};
use super::question::{Gap, Question, Said};
use super::reply::{Button, Errand, Mute, Reply, Turn};
use super::session::{Session, Step, digest};
use super::talk::{Asking, Outcome, Stop, Talk};

const HELLO: &str = "Hello! I tell you about the disruptions that touch your ride.";

pub fn apply(talk: Talk, intent: &Intent) -> Outcome<Turn> {
    let reply = match intent {
        Intent::Greet if talk.operators.is_empty() && talk.directory.is_some() => {
            Reply::new(format!("{HELLO} In which city do you travel?"))
        }
        Intent::Greet if talk.all_commutes().next().is_none() && talk.speaker.is_personal => {
            let mut question = "Where do you get on?".to_owned();
            if !talk.speaker.is_guided {
                question = format!("{HELLO} {question}");
            }
            return Err(Stop::lacks(Gap::From, &question, &[]));
        }
        Intent::Greet | Intent::Help => help::help(talk.offer()),
        Intent::Thank => Reply::new("All right."),
        Intent::Cancel => {
            let mut turn = replying(talk, Reply::new("All right. Nothing has changed."));
            turn.session.question = None;
            return Ok(turn);
        }
        Intent::OpenForm => open_form(talk.offer()),
        Intent::Operators(word) => help::operators(talk.offer(), word),
        Intent::List => answer::list(talk)?,
        Intent::ShowLevel => answer::level(talk)?,
        Intent::Undo => return undo(talk),
        Intent::Forget => return Ok(forget(talk)),
        Intent::Test => {
            let turn = replying(talk, Reply::new("I am sending a test message."));
            return Ok(with_errand(turn, Errand::SendTest));
        }
        Intent::Why(name) => alerts::why(talk, name)?,
        Intent::Mute(name) => return Ok(muting(talk, alerts::mute(talk, name)?)),
        Intent::Unmute(name) => return Ok(muting(talk, alerts::unmute(talk, name)?)),
        Intent::Ask(query) => answer::answer(talk, query)?,
        Intent::Orders(orders) => return carry_out(talk, orders),
        Intent::Perhaps(orders) => {
            let change = act::carry_out(talk, orders)?;
            if let Some(outcome) = read_back::preview(talk, &change) {
                let question = format!("I have changed nothing yet. Shall I? It would {outcome}.");
                talk.confirm(&question, "Yes, do it")?;
            }
            return carry_out(talk, orders);
        }
    };
    Ok(replying(talk, reply))
}

pub fn open_form(offer: Offer) -> Reply {
    Reply {
        opens_form: true,
        ..Reply::with_form(help::examples(offer))
    }
}

pub fn replying(talk: Talk, reply: Reply) -> Turn {
    Turn {
        reply,
        session: talk.session.clone(),
        ..Turn::default()
    }
}

fn with_errand(turn: Turn, errand: Errand) -> Turn {
    Turn {
        errand: Some(errand),
        ..turn
    }
}

fn carry_out(talk: Talk, orders: &[Order]) -> Outcome<Turn> {
    let turn = changing(talk, act::carry_out(talk, orders)?);
    let resumes = orders
        .iter()
        .any(|it| matches!(it, Order::Absent(_, Absence::Resume)));
    Ok(if resumes {
        with_errand(turn, Errand::Resume)
    } else {
        turn
    })
}

pub fn changing(talk: Talk, change: Change) -> Turn {
    let Some(reply) = read_back::reply(talk, &change) else {
        let text = change
            .if_unchanged
            .as_deref()
            .unwrap_or("It is so already, so nothing has changed.");
        let mut turn = replying(talk, Reply::new(text));
        turn.session.question = None;
        return turn;
    };
    let step = Step::new([talk.commutes, &change.after], None, talk.now);
    let mut turn = with_undo(replying(talk, reply), step, talk);
    turn.commutes = Some(change.after);
    if let Some(offer) = change.offer {
        turn.reply.notes.push(offer.text.clone());
        ask(&mut turn, offer, Said::default(), talk);
    }
    turn
}

fn muting(talk: Talk, (reply, mute): (Reply, Mute)) -> Turn {
    let was_muted = talk.muted.iter().any(|it| it.id == mute.incident);
    let mut turn = replying(talk, reply);
    if was_muted != mute.is_muted {
        let step = Step::new([talk.commutes; 2], Some(mute.clone()), talk.now);
        turn = with_undo(turn, step, talk);
    }
    turn.mute = Some(mute);
    turn
}

fn with_undo(mut turn: Turn, step: Step, talk: Talk) -> Turn {
    turn.reply.undo = Some(Button {
        label: "Undo".to_owned(),
        value: step.id(),
    });
    if step.mute.is_none() && !talk.speaker.is_guided {
        turn.reply.notes.push(format!(
            "To take that back, say {}undo.",
            talk.speaker.prefix
        ));
    }
    turn.session.question = None;
    turn.session.add_step(step);
    turn
}

pub fn ask(turn: &mut Turn, asking: Asking, said: Said, talk: Talk) {
    let Asking {
        text, choices, gap, ..
    } = asking;
    let question = Question {
        at: talk.now,
        said,
        text,
        choices,
        gap,
    };
    turn.reply.choices = question.buttons();
    turn.session.question = Some(question);
}

pub fn undo(talk: Talk) -> Outcome<Turn> {
    let mut session = talk.session.clone();
    session.question = None;
    let step = session
        .steps
        .pop()
        .ok_or_else(|| Stop::refuse("There is nothing to undo."))?;
    if step.digest != digest(talk.commutes) {
        return Err(Stop::refuse(
            "Somebody has changed the commutes here since, so I cannot undo that.",
        ));
    }
    let change = Change {
        after: step.commutes_before(),
        headlines: vec!["Undone.".to_owned()],
        ..Change::default()
    };
    let mute = step.mute.map(|mute| Mute {
        is_muted: !mute.is_muted,
        ..mute
    });
    let of_mute = || {
        let state = if mute.as_ref().is_some_and(|it| it.is_muted) {
            "muted"
        } else {
            "unmuted"
        };
        Reply {
            change: Some(format!("{state} the alert again.")),
            ..Reply::new(format!("Undone. That alert is {state} again."))
        }
    };
    Ok(Turn {
        reply: read_back::reply(talk, &change).unwrap_or_else(of_mute),
        commutes: mute.is_none().then_some(change.after),
        session,
        mute,
        errand: None,
    })
}

fn forget(talk: Talk) -> Turn {
    let mut reply =
        Reply::new("I have deleted all that I stored about you. That cannot be undone.");
    let is_personal = talk.speaker.is_personal;
    reply.notes.extend(
        (!is_personal).then(|| "This channel's commutes are its own, and stay.".to_owned()),
    );
    Turn {
        reply,
        session: Session::default(),
        commutes: (is_personal && !talk.commutes.is_empty()).then(Vec::new),
        mute: None,
        errand: Some(Errand::Forget),
    }
}
