//! `level`, `quieter` and `louder`.

use linewatch_core::commute::{Level, Spec};
use linewatch_core::conversation::LevelRequest;

use super::exchange::{Answer, Caller, Reply};
use super::questions;
use crate::app::App;

pub async fn level(app: &App, caller: &Caller, request: LevelRequest) -> Answer {
    let destination = &caller.destination.id;
    let subscriptions = app.db.subscriptions_of(destination).await?;
    let levels = subscriptions.iter().map(|it| it.spec.level_or_default());
    let Some(loudest) = levels.max() else {
        return questions::list(app, caller).await;
    };
    let prefix = caller.prefix;
    let level = match request {
        LevelRequest::Show => {
            return Ok(Reply::new(format!(
                "{} Say {prefix}quieter or {prefix}louder to change it.",
                describe(loudest, "is")
            )));
        }
        LevelRequest::Set(level) => level,
        LevelRequest::Quieter => loudest.quieter(),
        LevelRequest::Louder => loudest.louder(),
    };
    let is_at_level = |spec: &Spec| spec.level == Some(level);
    if subscriptions.iter().all(|each| is_at_level(&each.spec)) {
        return Ok(Reply::new(describe(level, "is already")));
    }
    app.db.set_level(destination, level).await?;

    let mut reply = Reply::changed(
        describe(level, "is now"),
        format!("set this channel's level to {}.", level.name()),
    );
    let hint = format!("All else waits for {prefix}status.");
    reply.notes.extend((level == Level::Major).then_some(hint));
    Ok(reply)
}

fn describe(level: Level, verb: &str) -> String {
    format!(
        "The level {verb} {}: I tell of {}.",
        level.name(),
        level.meaning()
    )
}
