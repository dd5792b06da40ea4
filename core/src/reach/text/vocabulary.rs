//! What the words of a text can mean to reach, and the lists that they come from.

use std::sync::LazyLock;

use crate::language::Phrases;
use crate::transit::{Id, Mode, Spelling};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Station(&'a Spelling),
    /// Their ids, or their labels as written where the timetable lacks them.
    Routes(Vec<Id>),
    Heading(Heading<'a>),
    Cue(Cue),
    Mark(Mark),
    /// A word with a capital that nothing knows. It may be a place.
    Name,
    /// A number, a part of a cue, or a word that says nothing of the service.
    Filler,
    /// Any other word that nothing knows.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Heading<'a> {
    Compass(Compass),
    Inbound,
    Outbound,
    /// South in New York, and inbound elsewhere.
    Downtown,
    /// "Towards X" or "X-bound", where X may be a station or a headsign.
    Towards {
        station: Option<&'a Spelling>,
        name: &'a str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compass {
    North,
    South,
    East,
    West,
}

/// Words that say what kind of clause they are in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Trouble(Trouble),
    /// The cause follows.
    Because,
    /// The cause came before.
    Causes,
    Advice,
    Shuttle,
    Runs,
    /// A verb for stopping at a station, which a "not" may follow.
    Calls,
    RunsWell,
    /// "Affected stops".
    Listed,
    /// It holds a cue's words, and is none: "no service changes".
    Harmless,
    /// "Reminder": the rest of the sentence is not this alert's news.
    Aside,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Delayed,
    Suspended,
    Replaced,
    Cancelled,
    Diverted,
    /// Fewer vehicles, or other times.
    Thinned,
    /// Vehicles turn back, at a station that does not say on which side the trouble is.
    TurnsBack,
    /// More calls than usual.
    AlsoStops,
    /// A stop or the track.
    Closed,
    Skipped,
    /// Another platform.
    Boarding,
}

/// The small words that join names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Between,
    From,
    To,
    At,
    Via,
    And,
    Comma,
    /// A colon, "but" or "with": a stronger break than a comma.
    Break,
    /// A verb that ends a cause with no comma: "Wegen Bauarbeiten fahren ...".
    Verb,
    Beyond,
    Except,
    Including,
    Only,
    No,
    Not,
    All,
    RestOfLine,
    WholeLine,
    WholeNetwork,
    BothWays,
    Compass(Compass),
    Inbound,
    Outbound,
    Uptown,
    Downtown,
    Towards,
    Bound,
    StopNoun,
    TrackNoun,
    RouteNoun,
    ServiceNoun,
    /// Metro or rail.
    Train,
    Mode(Mode),
    NumberSign,
    /// Minutes, days and months. A number before one is no route.
    Unit,
    /// A strike or a storm, which is no name even as a title.
    Event,
    Filler,
}

pub static CUES: LazyLock<Phrases<Cue>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("reach.harmless", Cue::Harmless),
        ("reach.runs_well", Cue::RunsWell),
        ("reach.skipped", Cue::Trouble(Trouble::Skipped)),
        ("reach.boarding", Cue::Trouble(Trouble::Boarding)),
        ("reach.delayed", Cue::Trouble(Trouble::Delayed)),
        ("reach.suspended", Cue::Trouble(Trouble::Suspended)),
        ("reach.shuttle", Cue::Shuttle),
        ("reach.replaced", Cue::Trouble(Trouble::Replaced)),
        ("reach.cancelled", Cue::Trouble(Trouble::Cancelled)),
        ("reach.diverted", Cue::Trouble(Trouble::Diverted)),
        ("reach.thinned", Cue::Trouble(Trouble::Thinned)),
        ("reach.turns_back", Cue::Trouble(Trouble::TurnsBack)),
        ("reach.also_stops", Cue::Trouble(Trouble::AlsoStops)),
        ("reach.closed", Cue::Trouble(Trouble::Closed)),
        ("reach.because", Cue::Because),
        ("reach.causes", Cue::Causes),
        ("reach.advice", Cue::Advice),
        ("reach.aside", Cue::Aside),
        ("reach.runs_only", Cue::Runs),
        ("reach.listed", Cue::Listed),
    ])
});

/// Weaker than `CUES`, so that "runs .. between" does not hide "runs express".
pub static VERBS: LazyLock<Phrases<Cue>> = LazyLock::new(|| {
    Phrases::with_meanings(&[("reach.runs", Cue::Runs), ("reach.calls", Cue::Calls)])
});

pub static MARKS: LazyLock<Phrases<Mark>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("reach.between", Mark::Between),
        ("reach.from", Mark::From),
        ("reach.to", Mark::To),
        ("reach.no", Mark::No),
        ("reach.at", Mark::At),
        ("reach.via", Mark::Via),
        ("reach.and", Mark::And),
        ("reach.but", Mark::Break),
        ("reach.verbs", Mark::Verb),
        ("reach.beyond", Mark::Beyond),
        ("reach.except", Mark::Except),
        ("reach.including", Mark::Including),
        ("reach.only", Mark::Only),
        ("reach.all", Mark::All),
        ("reach.rest_of_line", Mark::RestOfLine),
        ("reach.whole_line", Mark::WholeLine),
        ("reach.whole_network", Mark::WholeNetwork),
        ("reach.both_ways", Mark::BothWays),
        ("reach.northbound", Mark::Compass(Compass::North)),
        ("reach.southbound", Mark::Compass(Compass::South)),
        ("reach.eastbound", Mark::Compass(Compass::East)),
        ("reach.westbound", Mark::Compass(Compass::West)),
        ("reach.inbound", Mark::Inbound),
        ("reach.outbound", Mark::Outbound),
        ("reach.uptown", Mark::Uptown),
        ("reach.downtown", Mark::Downtown),
        ("reach.towards", Mark::Towards),
        ("reach.bound", Mark::Bound),
        ("reach.stop_nouns", Mark::StopNoun),
        ("reach.track_nouns", Mark::TrackNoun),
        ("reach.route_nouns", Mark::RouteNoun),
        ("reach.service_nouns", Mark::ServiceNoun),
        ("reach.trains", Mark::Train),
        ("reach.buses", Mark::Mode(Mode::Bus)),
        ("reach.trams", Mark::Mode(Mode::Tram)),
        ("reach.metros", Mark::Mode(Mode::Metro)),
        ("reach.railways", Mark::Mode(Mode::Rail)),
        ("reach.ferries", Mark::Mode(Mode::Ferry)),
        ("reach.number_signs", Mark::NumberSign),
        ("reach.units", Mark::Unit),
        ("reach.not", Mark::Not),
        ("reach.events", Mark::Event),
        ("reach.fillers", Mark::Filler),
    ])
});

impl Mark {
    /// Whether a route's label can stand beside it: "line 3", "the 12 bus".
    pub fn is_a_kind_of_route(self) -> bool {
        matches!(self, Self::RouteNoun | Self::Train | Self::Mode(_))
    }

    /// Whether the name of a place is expected after it.
    pub fn leads_to_a_place(self) -> bool {
        matches!(
            self,
            Self::Between | Self::From | Self::To | Self::And | Self::Comma | Self::Towards
        )
    }
}
