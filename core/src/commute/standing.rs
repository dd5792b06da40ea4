//! What else stands on a ride when one incident on it ends, so that an all-clear is not read as
//! good service.

use std::collections::HashSet;

use super::message::{Message, Subject};
use super::reason::Kind;
use super::rider::Rider;
use super::situation::{Audience, Situation};
use super::story::{self, Story};
use super::subscription::Subscription;
use crate::incident::Tracked;

/// Adds to each all-clear for people the other incidents that could change their plans now.
pub fn add_to_all_clears(messages: &mut [Message], situation: Situation) {
    if situation.destination.audience == Audience::Machine {
        return;
    }
    for message in messages.iter_mut().filter(|it| it.kind == Kind::Cleared) {
        let told = message.threads.iter().flat_map(|it| &it.after.told);
        let was_told = |id: &str| told.clone().any(|told| told.has_subscription(id));
        let subscriptions = situation.destination.subscriptions.iter();
        let mut others: Vec<Story> = subscriptions
            .flat_map(|each| standing(each, was_told(&each.id), situation))
            .collect();
        let mut seen = HashSet::new();
        others.retain(|other| seen.insert(other.header.clone()));
        if let Subject::Incident { story, .. } = &mut message.subject {
            others.retain(|other| other.incident != story.incident);
            story.still_standing = others.into_iter().map(|other| other.header).collect();
        }
    }
}

/// Those of its other subscriptions count too, if their window is open.
fn standing(subscription: &Subscription, was_told: bool, situation: Situation) -> Vec<Story> {
    let now = situation.now;
    let mut riders = Rider::all_of(subscription, situation.world, now);
    let is_listening = |rider: &Rider| rider.is_listening(now).is_ok();
    if !was_told || riders.iter().any(is_listening) {
        riders.retain(is_listening);
    }
    // An alert that has left the feed is about to end as well.
    let matters = |tracked: &Tracked| {
        tracked.absence.is_none() && tracked.alert.importance.might_change_plans()
    };
    let open_window = riders.iter().filter_map(|rider| rider.hours?.open).max();
    let stands = |story: &Story| {
        let is_due = story.impact.is_some_and(|impact| {
            impact.has_started(now) || open_window.is_some_and(|window| window.overlaps(impact))
        });
        let operator = situation.world.get(&story.operator);
        let incident = operator.and_then(|it| it.incidents.get(&story.incident));
        is_due && incident.is_some_and(|incident| incident.live().any(matters))
    };
    let mut stories = story::touching(&riders, now, |_, _| true);
    stories.retain(stands);
    stories
}
