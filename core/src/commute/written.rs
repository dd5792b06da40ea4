//! A subscription as the file and the API write it, where one leg needs no `legs`.

use jiff::civil::Time;
use serde::{Deserialize, Serialize};

use super::days_off::{DaysOff, PauseEnd};
use super::late::Late;
use super::leg::Leg;
use super::level::Level;
use super::subscription::Spec;
use super::taking::Taking;
use super::time_of_day;
use super::window::Window;
use crate::transit::{Effect, Language, Length, Severity, Topic, Zone, is_default};

/// Declares the keys once, for `Written` and for the two conversions.
macro_rules! written {
    ($($(#[$attribute:meta])* $key:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Written {
            destination: String,
            #[serde(default, skip_serializing_if = "is_default")]
            operator: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")]
            routes: Vec<String>,
            #[serde(default, skip_serializing_if = "is_default")]
            stops: Vec<String>,
            #[serde(default, skip_serializing_if = "is_default")]
            from: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")]
            to: Option<String>,
            #[serde(default, skip_serializing_if = "is_default")]
            direction: Option<u8>,
            #[serde(default, skip_serializing_if = "is_default")]
            legs: Vec<Leg>,
            $(
                #[serde(default, skip_serializing_if = "is_default")]
                $(#[$attribute])*
                $key: $type,
            )*
        }

        impl TryFrom<Written> for Spec {
            type Error = &'static str;

            fn try_from(mut written: Written) -> Result<Self, Self::Error> {
                Ok(Self {
                    legs: written.take_legs()?,
                    destination: written.destination,
                    $($key: written.$key,)*
                })
            }
        }

        impl From<Spec> for Written {
            fn from(mut spec: Spec) -> Self {
                let only = match spec.legs.len() {
                    1 => spec.legs.remove(0),
                    _ => Leg::on(spec.home_operator()),
                };
                Self {
                    destination: spec.destination,
                    operator: Some(only.operator),
                    routes: only.routes,
                    stops: only.stops,
                    from: only.from,
                    to: only.to,
                    direction: only.direction,
                    legs: spec.legs,
                    $($key: spec.$key,)*
                }
            }
        }
    };
}

written! {
    name: Option<String>,
    when: Vec<Window>,
    back: Vec<Window>,
    skip: Vec<DaysOff>,
    taking: Vec<Taking>,
    #[serde(deserialize_with = "time_of_day::deserialize")]
    report_at: Option<Time>,
    lead: Option<Length>,
    timezone: Option<Zone>,
    #[serde(deserialize_with = "time_of_day::deserialize")]
    briefing_at: Option<Time>,
    level: Option<Level>,
    late: Option<Late>,
    accessibility: bool,
    include: Vec<Topic>,
    operator_wide: Option<bool>,
    min_effect: Option<Effect>,
    min_severity: Option<Severity>,
    exclude: Vec<String>,
    paused_until: Option<PauseEnd>,
    mute: Vec<String>,
    language: Option<Language>,
}

impl Written {
    /// Beside `legs`, `operator` is that of the legs that name none.
    fn take_legs(&mut self) -> Result<Vec<Leg>, &'static str> {
        let short = Leg {
            operator: String::new(),
            routes: std::mem::take(&mut self.routes),
            stops: std::mem::take(&mut self.stops),
            from: self.from.take(),
            to: self.to.take(),
            direction: self.direction,
        };
        let mut legs = std::mem::take(&mut self.legs);
        if legs.is_empty() {
            legs = vec![short];
        } else if short != Leg::default() {
            return Err(
                "with `legs`, put `routes`, `stops`, `from`, `to` and `direction` in a leg",
            );
        }
        for leg in legs.iter_mut().filter(|leg| leg.operator.is_empty()) {
            leg.operator = self.operator.clone().ok_or("missing field `operator`")?;
        }
        Ok(legs)
    }
}
