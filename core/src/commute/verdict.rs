//! How a ride or a line stands.

use jiff::Timestamp;
use serde::Serialize;

use super::late;
use super::level::Level;
use super::rider::Rider;
use super::routine::Way;
use super::situation::Audience;
use super::story::{self, Story};
use super::subscription::Spec;
use super::trains::Prospect;
use super::way_round;
use crate::incident::{Incident, Tracked};
use crate::transit::{Period, Topic};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Clear,
    /// The level `normal` would notify.
    Minor,
    /// Alerts may be missing.
    Unknown,
    /// The level `major` would notify.
    Disrupted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    pub verdict: Verdict,
    /// What touches the ride at the time that was asked about, the worst first.
    pub stories: Vec<Story>,
    /// The rider's own train, where a trip feed covers the ride.
    pub train: Option<Prospect>,
    /// Set while the verdict is unknown only because some operator publishes no alerts.
    pub without_alerts: Option<WithoutAlerts>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WithoutAlerts {
    /// The operator of each leg that has no alerts.
    operators: Vec<String>,
    /// The verdict, if live times cover all those legs.
    verdict_if_covered: Verdict,
}

impl WithoutAlerts {
    fn is_covered_by(&self, train: &Prospect) -> bool {
        let legs = train.legs.iter();
        let live = legs.filter(|leg| self.operators.contains(&leg.operator) && leg.is_live());
        live.count() >= self.operators.len()
    }
}

impl Outlook {
    /// Time lost counts as it would notify at each level. Someone who has turned `late` off still
    /// gets a true verdict.
    pub fn with_train(self, train: Option<Prospect>, spec: &Spec) -> Self {
        let own = spec.late_for(Audience::Flat).unwrap_or(late::USUAL);
        let of_train = match train.as_ref().map(Prospect::trouble) {
            Some(trouble) if trouble.reaches(late::AT_LEVEL_MAJOR) => Verdict::Disrupted,
            Some(trouble) if trouble.reaches(own.min(late::USUAL)) => Verdict::Minor,
            _ => Verdict::Clear,
        };
        // The timetable alone does not know that a line is suspended.
        let is_known =
            |it: &Prospect| it.own().has_live_data() || self.verdict < Verdict::Disrupted;
        let train = train.filter(is_known);
        let is_covered = |it: &&WithoutAlerts| train.iter().any(|train| it.is_covered_by(train));
        let covered = self.without_alerts.as_ref().filter(is_covered);
        let of_alerts = covered.map_or(self.verdict, |it| it.verdict_if_covered);
        let verdict = of_alerts.max(of_train);
        Self {
            verdict,
            train,
            without_alerts: self.without_alerts.filter(|_| verdict == Verdict::Unknown),
            ..self
        }
    }
}

/// `periods_of` gives the times that are asked about for each leg. `has_fresh_feeds` is false if
/// the caller knows of some fault that the riders' operators do not show.
pub fn outlook(
    riders: &[Rider],
    periods_of: impl Fn(&Rider) -> Vec<Period>,
    has_fresh_feeds: bool,
    now: Timestamp,
) -> Outlook {
    let is_then = |rider: &Rider, tracked: &Tracked| {
        let mut impacts = tracked.impact();
        let periods = periods_of(rider);
        impacts.any(|impact| periods.iter().any(|period| period.overlaps(impact)))
    };
    let would_notify = |level: Level| {
        let notifies = |rider: &Rider, tracked: &Tracked| {
            let alert = &tracked.alert;
            // Someone who follows a whole operator gets every topic, and a lift disrupts no line.
            let changes_the_ride = alert.topic == Topic::Service || rider.asked_for(alert.topic);
            changes_the_ride && level.notifies_of(alert.importance) && is_then(rider, tracked)
        };
        !story::touching(riders, now, notifies).is_empty()
    };
    let verdict = if would_notify(Level::Major) {
        Verdict::Disrupted
    } else if !has_fresh_feeds || riders.is_empty() || riders.iter().any(Rider::may_miss_alerts) {
        Verdict::Unknown
    } else if would_notify(Level::Normal) {
        Verdict::Minor
    } else {
        Verdict::Clear
    };
    let mut stories = story::touching(riders, now, is_then);
    for story in &mut stories {
        way_round::add_to_story(story, riders, Some(&periods_of));
    }
    let silent = riders
        .iter()
        .filter(|rider| rider.way == Way::Out && rider.operator.has_no_alerts);
    let operators = Vec::from_iter(silent.map(|rider| rider.operator.id.clone()));
    let is_in_doubt = !operators.is_empty() && verdict < Verdict::Unknown;
    Outlook {
        verdict: if is_in_doubt {
            Verdict::Unknown
        } else {
            verdict
        },
        stories,
        train: None,
        without_alerts: is_in_doubt.then_some(WithoutAlerts {
            operators,
            verdict_if_covered: verdict,
        }),
    }
}

impl Rider<'_> {
    /// At any time, and also if the incident has ended.
    pub fn is_concerned_by(&self, incident: &Incident) -> bool {
        let mut alerts = incident.relevant_alerts();
        incident.operator == self.operator.id && alerts.any(|it| self.overlap(it).is_ok())
    }

    /// A name that is not found matches nothing, which is no proof of good service.
    pub fn may_miss_alerts(&self) -> bool {
        let operator = self.operator;
        let has_unknown_stops = !self.leg.stops.is_empty() && operator.network.stops.is_empty();
        operator.is_out_of_reach()
            || operator.lacks_timetable_for(&self.leg, &self.filter)
            || has_unknown_stops
            || !self.filter.problems.is_empty()
            || !self.filter.unseen_routes.is_empty()
    }
}
