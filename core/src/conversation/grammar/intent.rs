//! What a sentence asks for, with its names and days still as they were typed.

use super::places::Scope;
use super::schedule::{DaySet, Schedule};
use crate::commute::{Level, Way};
use crate::conversation::read::{Half, Hours, Length, Name};
use crate::transit::{Language, Mode, Zone};

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Greet,
    Thank,
    Cancel,
    Help,
    OpenForm,
    /// Those with this in their name.
    Operators(String),
    List,
    ShowLevel,
    Undo,
    Forget,
    Test,
    Why(AlertName),
    Mute(AlertName),
    Unmute(AlertName),
    Ask(Query),
    /// To be carried out in order, all or none.
    Orders(Vec<Order>),
    /// It reads as these, but was put as a question or a doubt.
    Perhaps(Vec<Order>),
}

/// How a person points to an alert.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AlertName {
    /// An id, or words from a header. Blank for the latest.
    pub words: String,
    /// The routes, stops and unknown words among them.
    pub names: Vec<Name>,
    /// As in "why was I not told", the words may name no alert at all.
    pub is_a_question: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub topic: Topic,
    /// Empty for the person's own commutes.
    pub scope: Scope,
    pub commute: Option<usize>,
    pub moment: Moment,
    /// The kind of vehicle that is asked about, as in "is the ferry running?".
    pub mode: Option<Mode>,
    pub is_about_lifts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Verdict,
    Planned,
    Trains,
    Stops,
    History,
}

/// With nothing set, it is now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moment {
    pub days: Vec<DaySet>,
    pub hours: Option<Hours>,
    pub half: Option<Half>,
    pub way: Option<Way>,
    pub in_minutes: Option<i64>,
    /// The next time that they travel counts too.
    pub is_next: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Add(Box<Request>),
    Remove(Target, Firmness),
    Set(Target, Vec<Setting>),
    Absent(Target, Absence),
    /// With dates, it holds only on those.
    Edit(Target, Vec<DaySet>, Edit),
    /// Another train, for today.
    Take(Target, Box<Train>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Train {
    pub hours: Hours,
    pub tense: Tense,
    pub way: Option<Way>,
    pub half: Option<Half>,
    pub from: Option<Name>,
    pub to: Option<Name>,
    /// What the sentence may mean if the train fits none of today's rides.
    pub otherwise: Option<Order>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tense {
    Past,
    Aboard,
    Coming,
}

/// Which of the person's commutes are meant. With nothing set, they did not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub is_all: bool,
    pub indexes: Vec<usize>,
    /// Each is a place in the list, or a route.
    pub numbers: Vec<i64>,
    pub names: Vec<Name>,
    pub operator: Option<String>,
    pub hours: Option<Hours>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Firmness {
    /// "Unsubscribe" can mean nothing else.
    Firm,
    /// "Stop" may also mean a pause.
    Loose,
}

/// A commute as it was asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub scope: Scope,
    pub schedule: Schedule,
    pub settings: Vec<Setting>,
    pub verb: Verb,
    pub relation: Relation,
    pub is_once: bool,
    /// "On Fridays instead" may be about Fridays alone.
    pub has_instead: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Verb {
    #[default]
    None,
    Follow,
    /// The command, or the form. It takes names that no timetable can confirm.
    Subscribe,
}

/// How a request stands to the commutes that there are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Relation {
    #[default]
    Unsaid,
    Besides,
    PerhapsReplaces,
    /// The one at this index, if they said which.
    Replaces(Option<usize>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Level(Level),
    Quieter,
    Louder,
    /// `None` is the operator's main text.
    Language(Option<Language>),
    Name(String),
    Lifts(bool),
    SkipsHolidays(bool),
    /// `None` is the speaker's own.
    Zone(Option<Zone>),
    LeadMinutes(i64),
    MoreLeadMinutes(i64),
    Report(Option<Hours>),
    LateMinutes(i64),
    NeverLate,
    UsualLate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    Days(Vec<DaySet>),
    /// They may be this week's or every week's.
    UnclearDays(Vec<DaySet>),
    Span {
        start: Option<DaySet>,
        end: End,
    },
    Arrived,
    Resume,
    /// They will travel on these dates after all.
    Present(Vec<DaySet>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Unsaid,
    Before(Option<DaySet>, Option<Hours>),
    After(DaySet),
    Length(Length),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Days(Vec<DaySet>, DaysChange),
    Times(Retiming),
    /// By so many minutes.
    Shift(Which, i64),
    DropTimes(Which),
    KeepTimes(Which),
    Route(Rerouting),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DaysChange {
    Add,
    Only,
    Unsaid,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Retiming {
    pub schedule: Schedule,
    /// The time that is to be replaced.
    pub old: Option<Hours>,
    /// `Add` keeps the old times, and `Only` drops the days that are not named.
    pub change: Option<DaysChange>,
    /// Nothing but a time was typed.
    pub is_bare: bool,
}

/// Some of a commute's times. With nothing set, they did not say which.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Which {
    pub way: Option<Way>,
    pub half: Option<Half>,
    pub is_all: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rerouting {
    pub home: Option<Name>,
    pub work: Option<Name>,
    pub via: Vec<Name>,
    /// A stop that takes the place of another, which they may have named.
    pub swap: Option<(Option<Name>, Name)>,
}
