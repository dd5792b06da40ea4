//! What a message's first line says is wrong. It never claims more than the operator did.

use super::matches::Match;
use crate::reach::{Place, Rule, Said, Touch};
use crate::transit::{Alert, Effect, Extent, Id, Topic};

#[derive(Clone, Debug, PartialEq)]
pub enum Headline {
    /// The operator's effect stands. `NoService` is then about the whole route.
    Effect(Effect),
    /// It is not about how vehicles run.
    Topic(Topic),
    Amenity,
    /// The words say that service is back, though the alert goes on.
    Resuming,
    TripCancelled,
    TripNotStopping,
    TripDelayed,
    /// With the names of the stretch's ends, if they are known.
    PartSuspended(Option<(String, String)>),
    /// With the names of those stops that are known.
    NotStopping(Vec<String>),
    Closure,
    /// The words say that something does not run, and it is not certain how much.
    Disruption,
}

/// How much of a route an alert touches.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Route,
    Part(Option<(String, String)>),
    Stops(Vec<String>),
    Trips { at_some_stops: bool },
}

impl Scope {
    /// What touches one rider. A place is named only where the operator's words give it, and only
    /// if it holds in both directions.
    pub(super) fn of_match(found: &Match) -> Self {
        let alert = &found.tracked.alert;
        let overlap = &found.overlap;
        let network = &found.rider.operator.network;
        let name = |id: &Id| alert.stop_name(id, network).to_owned();
        let reach = found.rider.reach_of(found.tracked);
        let rests_on = |rule: Rule| reach.evidence.iter().any(|each| each.rule == rule);
        let may_name = !overlap.is_one_way && !rests_on(Rule::Unsure);
        let only_cut = overlap.cuts.first().filter(|_| overlap.cuts.len() == 1);
        if may_name && let Some(Some([first, last])) = only_cut {
            return Self::Part(Some((name(first), name(last))));
        }
        match (overlap.touches.last(), overlap.places.as_slice()) {
            (Some(Touch::Stretch), _) if rests_on(Rule::OnTheTrack) => Self::Part(None),
            (Some(Touch::Stop), [Place::Stops(stations)])
                if may_name && alert.extent == Extent::Stops =>
            {
                Self::Stops(stations.iter().map(name).collect())
            }
            (Some(Touch::Stop), _) => Self::Stops(Vec::new()),
            _ => Self::of_selectors(alert),
        }
    }

    fn at_stops(self) -> Self {
        match self {
            Self::Part(_) => Self::Stops(Vec::new()),
            other => other,
        }
    }

    /// For a reader with no ride, such as a visitor to the board.
    pub fn of_selectors(alert: &Alert) -> Self {
        let selectors = &alert.selectors;
        let has_stops = selectors.iter().any(|each| each.stop.is_some());
        if selectors.iter().any(|each| each.trip.is_some()) {
            Self::Trips {
                at_some_stops: has_stops,
            }
        } else if has_stops {
            Self::Stops(Vec::new())
        } else {
            Self::Route
        }
    }
}

impl Headline {
    pub fn of(alert: &Alert, scope: Scope, said: Option<Said>) -> Self {
        let effect = alert.shown_effect();
        let cuts_service = effect.cuts_service();
        match (alert.topic, alert.extent) {
            (Topic::Accessibility | Topic::Parking | Topic::Bikes, _) => Self::Topic(alert.topic),
            (_, Extent::Lift) if cuts_service => Self::Topic(Topic::Accessibility),
            (_, Extent::Amenity) if cuts_service => Self::Amenity,
            (_, Extent::Resumed) if effect >= Effect::StopMoved => Self::Resuming,
            _ if effect == Effect::NoService => Self::of_no_service(alert.extent, scope),
            (Topic::Timetable, _) | (_, Extent::Lift | Extent::Amenity | Extent::Resumed) => {
                Self::Effect(effect)
            }
            _ => Self::of_words(alert, scope, said),
        }
    }

    /// Many feeds state no effect, or a mild one over a suspension.
    fn of_words(alert: &Alert, scope: Scope, said: Option<Said>) -> Self {
        let effect = alert.effect;
        let is_of_trips = alert.extent == Extent::Trips || alert.concerns_only_trips();
        let is_a_part = alert.extent == Extent::Part || matches!(scope, Scope::Part(_));
        let is_mild = !effect.is_stated() || effect == Effect::ModifiedService;
        match said {
            Some(Said::Suspended) if is_a_part && !is_of_trips => {
                Self::of_no_service(Extent::Part, scope)
            }
            Some(Said::Skipped) if is_mild => Self::of_no_service(Extent::Stops, scope.at_stops()),
            Some(Said::Suspended | Said::Dropped) if is_mild => Self::Disruption,
            Some(Said::Diverted) if !effect.is_stated() => Self::Effect(Effect::Detour),
            Some(Said::Delayed) if !effect.is_stated() && is_of_trips => Self::TripDelayed,
            Some(Said::Delayed) if !effect.is_stated() => Self::Effect(Effect::Delays),
            _ if effect == Effect::Delays && alert.concerns_only_trips() => Self::TripDelayed,
            _ => Self::Effect(effect),
        }
    }

    fn of_no_service(extent: Extent, scope: Scope) -> Self {
        match (scope, extent) {
            (_, Extent::Trips) => Self::TripCancelled,
            (Scope::Trips { at_some_stops }, _) if at_some_stops => Self::TripNotStopping,
            (Scope::Trips { .. }, Extent::Stops | Extent::Part) => Self::TripNotStopping,
            (Scope::Trips { .. }, _) => Self::TripCancelled,
            (Scope::Part(ends), _) => Self::PartSuspended(ends),
            (_, Extent::Part) => Self::PartSuspended(None),
            (Scope::Stops(names), _) => Self::NotStopping(names),
            (Scope::Route, Extent::Stops) => Self::NotStopping(Vec::new()),
            (Scope::Route, Extent::Place) => Self::Closure,
            (Scope::Route, _) => Self::Effect(Effect::NoService),
        }
    }
}
