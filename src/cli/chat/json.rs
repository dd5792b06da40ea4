//! The line that `--json` prints for each answer.

use jiff::Timestamp;
use linewatch_core::commute::{self, Travel, World};
use linewatch_core::conversation::Reply;
use serde_json::{Value, json};

use super::person::Person;
use crate::web;

const UPCOMING_DAYS: usize = 14;

pub fn answer(reply: &Reply, person: &Person, world: &World, now: Timestamp) -> Value {
    let mut commutes = Vec::new();
    let mut upcoming = Vec::new();
    for (subscription, created_at) in person.commutes() {
        commutes.push(web::subscription_json(subscription, created_at));
        upcoming.extend(commute::upcoming(subscription, world, now, UPCOMING_DAYS));
    }
    upcoming.sort_by_key(|travel| travel.occurrence.start);
    json!({
        "reply": reply.text(),
        "understood": !reply.is_refusal,
        "choices": Vec::from_iter(reply.choices.iter().map(|choice| &choice.label)),
        "verdict": reply.verdict,
        "level": person.level(),
        "commutes": commutes,
        "upcoming": Vec::from_iter(upcoming.iter().map(travel)),
    })
}

fn travel(travel: &Travel) -> Value {
    let local = |at| {
        let local = travel.zone.local(at);
        local.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
    };
    json!({
        "start": local(travel.occurrence.start),
        "end": local(travel.occurrence.end),
        "legs": travel.legs,
    })
}
