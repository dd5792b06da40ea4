//! The small types that several resources share.

use jiff::Timestamp;
use linewatch_core::transit;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::store;

/// An RFC 3339 time in UTC.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub Timestamp);

/// Where an entry was made. Those from the `file` are read-only here.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    File,
    Api,
    Chat,
}

/// An enum of the API that stands for one of the program's. A new variant there does not compile until it is named here.
macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident of $inner:ty { $($own:ident = $theirs:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($own),* }

        impl From<$inner> for $name {
            fn from(inner: $inner) -> Self {
                match inner { $(<$inner>::$theirs => Self::$own),* }
            }
        }
    };
}

mirror! {
    /// What an alert does to service, from the mildest to the worst.
    #[expect(clippy::enum_variant_names, reason = "these are the names in GTFS")]
    Effect of transit::Effect {
        NoEffect = Nothing, AdditionalService = AdditionalService, AccessibilityIssue = AccessibilityIssue,
        OtherEffect = Other, Unknown = Unknown, StopMoved = StopMoved, ModifiedService = ModifiedService,
        Detour = Detour, ReducedService = ReducedService, SignificantDelays = Delays, NoService = NoService,
    }
}

mirror! {
    /// How bad the operator says it is.
    Severity of transit::Severity { Unknown = Unknown, Info = Info, Warning = Warning, Severe = Severe }
}

mirror! {
    /// What an alert is about. Subscriptions get only `service` unless they ask for more.
    Topic of transit::Topic {
        Service = Service, Accessibility = Accessibility, Parking = Parking, Bikes = Bikes, Timetable = Timetable,
    }
}

mirror! {
    /// `waiting`: not polled yet. `frozen`: the feed's own clock has stopped. `stale`: its next poll is long overdue.
    OperatorState of store::Condition {
        Healthy = Healthy, Waiting = Waiting, Failing = Failing, Frozen = Frozen, Stale = Stale,
    }
}
