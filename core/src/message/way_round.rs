//! A way round a suspension, in words.

use jiff::Timestamp;

use super::{title, when};
use crate::commute::{Story, WayRound};
use crate::transit::{Named, text};

const NAME_CHARS: usize = 60;

/// A sentence for each.
pub fn of_story(story: &Story, now: Timestamp) -> impl Iterator<Item = String> {
    story.ways_round.iter().map(move |way| {
        let at = when::moment(way.at, &story.zone, now);
        let from = name(&way.from);
        let minutes = way.seconds / 60;
        format!(
            "Way round from {from} at {at}: {} (about {minutes} min).",
            steps(way)
        )
    })
}

fn steps(way: &WayRound) -> String {
    let walk =
        |from: &Named, to: &Named| (from.name != to.name).then(|| format!("walk to {}", name(to)));
    let mut steps = Vec::new();
    let mut here = &way.from;
    for ride in &way.rides {
        steps.extend(walk(here, &ride.from));
        steps.push(format!(
            "{} to {}",
            title::route(&name(&ride.route)),
            name(&ride.to)
        ));
        here = &ride.to;
    }
    steps.extend(walk(here, &way.to));
    steps.join(", then ")
}

fn name(named: &Named) -> String {
    text::shorten(&named.name, NAME_CHARS)
}
