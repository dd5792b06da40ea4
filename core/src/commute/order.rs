//! The order of a plan's messages. A channel may take only one a second, so the gravest goes first.

use std::cmp::Reverse;

use super::message::{Message, Subject};
use super::reason::Kind;
use super::story::Story;
use crate::transit::{Effect, Severity};

/// From the first to be sent to the last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// About the ride that is about to start, or about alerts that cannot arrive. There are few.
    Immediate,
    /// Of two that are as grave, what the reader has not heard of at all goes first.
    Disruption {
        gravity: Reverse<(Effect, Severity)>,
        is_known: bool,
    },
    AllClear,
    /// It notifies nobody, and has a rate limit of its own.
    Edit,
}

/// Messages of the same rank keep their order, as the pages of a briefing must.
pub fn sort(messages: &mut [Message]) {
    messages.sort_by_key(rank);
}

fn rank(message: &Message) -> Rank {
    let disruption = |story: &Story| Rank::Disruption {
        gravity: Reverse(story.gravity()),
        is_known: !matches!(message.kind, Kind::New | Kind::Briefing),
    };
    match (message.kind, &message.subject) {
        (Kind::Edit, _) => Rank::Edit,
        (Kind::Cleared, _) => Rank::AllClear,
        (_, Subject::Incident { story, .. }) => disruption(story),
        (_, Subject::Briefing { stories, .. }) => {
            stories.first().map_or(Rank::AllClear, disruption)
        }
        _ => Rank::Immediate,
    }
}
