//! What is wrong on a subscription's ride, whatever its windows and whatever it has been told.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::rider::Rider;
use super::story::{Match, Matches};
use super::{OperatorView, Story, Subscription};

/// Those in effect come first, the worst leading, and then planned work in the order that it starts.
pub fn status(subscription: &Subscription, operator: &OperatorView, now: Timestamp) -> Vec<Story> {
    let rider = Rider::new(subscription, operator, now);
    let stories = operator.incidents.values().filter_map(|incident| {
        let touching = incident.live().filter_map(|tracked| {
            Some(Match {
                tracked,
                rider: &rider,
                overlap: rider.overlap(&tracked.alert).ok()?,
            })
        });
        Some(Matches::new(touching.collect(), now)?.story(incident, None, now))
    });
    let mut stories: Vec<Story> = stories.filter(|story| story.impact.is_some()).collect();
    stories.sort_by_key(|story| {
        (
            story.impact.and_then(|impact| impact.start),
            Reverse((story.shown_effect(), story.since)),
        )
    });
    stories
}
