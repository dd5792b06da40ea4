//! What the words of a text say about service and about facilities such as lifts.
//!
//! "Closed" means little until we know what is closed, so each clause is read for its subject.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::language::{self, Found, Phrases, Word};

/// How many phrases may stand between "closed" and a facility that follows it.
const LOOK_AHEAD: usize = 4;

/// The meaning of a phrase. `lists/en.toml` describes the list of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Harmless,
    Lift,
    Escalator,
    StepFree,
    Parking,
    Bikes,
    Amenity,
    Passage,
    ExtraService,
    UsualHours,
    Temporary,
    Stopped,
    Shuttle,
    Changed,
    LongDelay,
    ShortDelay,
    Delay,
    /// Once a text is read, this is left only where it is said of service.
    Closed,
    /// Once a text is read, this has become `Stopped`, or a facility's `Fault`.
    NotRunning,
    Fault,
    Hazard,
    OnTheTrack,
    Advice,
    Fares,
    ServiceNoun,
    /// Once a text is read, this is left only where a clause is about them and about no facility.
    Vehicles,
    Cause,
    Consequence,
    Article,
    Verb,
    Link,
    /// A lift, an escalator or step-free access is named as the cause of something.
    AccessAsCause,
    PassageClosed,
}

static PHRASES: LazyLock<Phrases<Sign>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("topics.harmless", Sign::Harmless),
        ("topics.lifts", Sign::Lift),
        ("topics.escalators", Sign::Escalator),
        ("topics.step_free", Sign::StepFree),
        ("topics.hazards", Sign::Hazard),
        ("topics.bikes", Sign::Bikes),
        ("topics.parking", Sign::Parking),
        ("level.amenities", Sign::Amenity),
        ("topics.passages", Sign::Passage),
        ("topics.usual_hours", Sign::UsualHours),
        ("topics.not_running", Sign::NotRunning),
        ("level.stopped", Sign::Stopped),
        ("level.shuttles", Sign::Shuttle),
        ("level.long_delays", Sign::LongDelay),
        ("level.short_delays", Sign::ShortDelay),
        ("level.changed", Sign::Changed),
        ("level.delays", Sign::Delay),
        ("topics.extra_service", Sign::ExtraService),
        ("topics.closed", Sign::Closed),
        ("topics.faults", Sign::Fault),
        ("topics.on_the_track", Sign::OnTheTrack),
        ("level.advice", Sign::Advice),
        ("level.fares", Sign::Fares),
        ("topics.temporary", Sign::Temporary),
        ("topics.vehicles", Sign::Vehicles),
        ("topics.service_nouns", Sign::ServiceNoun),
        ("topics.causes", Sign::Cause),
        ("topics.consequences", Sign::Consequence),
        ("topics.articles", Sign::Article),
        ("topics.verbs", Sign::Verb),
        ("topics.links", Sign::Link),
    ])
});

impl Sign {
    fn is_access(self) -> bool {
        matches!(self, Self::Lift | Self::Escalator | Self::StepFree)
    }

    fn is_facility(self) -> bool {
        self.is_access() || matches!(self, Self::Parking | Self::Bikes | Self::Amenity)
    }

    fn is_filler(self) -> bool {
        matches!(
            self,
            Self::Article | Self::Verb | Self::Link | Self::Temporary
        )
    }
}

/// The signs in a header or a description.
#[derive(Debug, Default)]
pub struct Signs {
    found: BTreeSet<Sign>,
    /// The first facility that is named, other than as a cause.
    pub first_facility: Option<Sign>,
}

impl Signs {
    /// `earlier_subject` is what a text that starts with "Closed until May" would speak of.
    pub fn of(text: &str, earlier_subject: Option<Sign>) -> Self {
        let words = language::read(text);
        let mut signs = Self::default();
        let mut subject = earlier_subject;
        for clause in language::clauses(text, &words) {
            subject = signs.read_clause(clause, subject);
        }
        signs
    }

    pub fn has(&self, sign: Sign) -> bool {
        self.found.contains(&sign)
    }

    pub fn has_any(&self, signs: &[Sign]) -> bool {
        signs.iter().any(|sign| self.has(*sign))
    }

    pub fn stops_the_ride(&self) -> bool {
        self.has_any(&[Sign::Stopped, Sign::Closed, Sign::Shuttle])
    }

    /// Returns what the next clause speaks of, if that names nothing itself.
    fn read_clause(&mut self, words: &[Word], earlier_subject: Option<Sign>) -> Option<Sign> {
        let phrases: Vec<Found<Sign>> = PHRASES.find(words).collect();
        let names = |is_it: fn(Sign) -> bool| phrases.iter().any(|it| is_it(it.meaning));
        let mut clause = Clause {
            earlier_subject,
            names_service: names(|sign| matches!(sign, Sign::ServiceNoun | Sign::Vehicles)),
            ..Clause::default()
        };
        let has_other_matter =
            names(|sign| sign.is_facility() || matches!(sign, Sign::Advice | Sign::Fares));
        let names_step_free = names(|sign| sign == Sign::StepFree);
        for (index, phrase) in phrases.iter().enumerate() {
            clause.advance_to(phrase);
            let is_numbered = words.get(phrase.words.end).is_some_and(Word::is_number);
            let follows_a_lift = earlier_subject == Some(Sign::Lift)
                || self.has_any(&[Sign::Lift, Sign::AccessAsCause]);
            let sign = match phrase.meaning {
                Sign::Closed => clause.what_closed_means(&phrases[index..]),
                Sign::NotRunning => clause.what_not_running_means(),
                // "On track 2" is a place in a station.
                Sign::OnTheTrack if is_numbered => Sign::Harmless,
                // "A shuttle bus for wheelchair users" is the way round the lift.
                Sign::Shuttle | Sign::Changed if names_step_free && follows_a_lift => {
                    Sign::Harmless
                }
                Sign::Vehicles => {
                    if clause.expects_a_subject(has_other_matter) {
                        self.found.insert(Sign::Vehicles);
                    }
                    Sign::ServiceNoun
                }
                sign => clause.meaning_of(sign),
            };
            self.found.insert(sign);
            if sign.is_facility() {
                self.first_facility.get_or_insert(sign);
            }
            clause.note(phrase, sign);
        }
        clause.subject.or(clause.earlier_subject)
    }
}

/// What has been read of one clause.
#[derive(Default)]
struct Clause {
    earlier_subject: Option<Sign>,
    subject: Option<Sign>,
    /// Somewhere it names trains, a line or a stop.
    names_service: bool,
    /// Something has been said of the subject, as in "the lift failed".
    has_predicate: bool,
    /// Other words than fillers have come since the predicate, or since the start if there is none.
    has_moved_on: bool,
    /// The words being read follow "due to".
    is_in_cause: bool,
    last_sign: Option<Sign>,
    next_word: usize,
}

impl Clause {
    fn advance_to(&mut self, phrase: &Found<Sign>) {
        let follows_directly = phrase.words.start == self.next_word;
        self.has_moved_on |= !follows_directly;
        // In "due to works the lift is shut", the cause ends at the article.
        let follows_a_fault = follows_directly && self.last_sign == Some(Sign::Fault);
        match phrase.meaning {
            Sign::Verb => self.is_in_cause = false,
            Sign::Article if follows_a_fault => self.is_in_cause = false,
            _ => {}
        }
    }

    fn meaning_of(&self, sign: Sign) -> Sign {
        let is_about_a_facility = self.subject.is_some_and(Sign::is_facility);
        let is_its_fault = self.has_predicate || self.subject == Some(Sign::Lift);
        match sign {
            _ if !self.is_in_cause => sign,
            // "Lift out of order due to flooding" is still about the lift.
            Sign::Hazard if is_about_a_facility && is_its_fault => Sign::Harmless,
            Sign::Parking | Sign::Bikes if !is_about_a_facility => Sign::Hazard,
            Sign::Amenity | Sign::Advice | Sign::Fares | Sign::ExtraService => Sign::Harmless,
            _ if sign.is_access() => Sign::AccessAsCause,
            _ => sign,
        }
    }

    /// `rest` starts with the word for "closed".
    fn what_closed_means(&self, rest: &[Found<Sign>]) -> Sign {
        let subject = match self.subject {
            Some(_) if self.has_predicate && self.has_moved_on => None,
            Some(subject) => Some(subject),
            None => facility_after(rest).or(self.earlier_subject.filter(|_| !self.has_moved_on)),
        };
        match subject {
            // Stops are named after car parks, as in "the Park and Ride stop is closed".
            Some(Sign::Parking | Sign::Bikes) if self.names_service => Sign::Closed,
            Some(Sign::Passage) => Sign::PassageClosed,
            Some(subject) if subject.is_facility() => Sign::Fault,
            _ => Sign::Closed,
        }
    }

    fn what_not_running_means(&self) -> Sign {
        let is_a_lift = matches!(self.subject, Some(Sign::Lift | Sign::Escalator));
        if is_a_lift && !self.has_predicate && !self.names_service {
            Sign::Fault
        } else {
            Sign::Stopped
        }
    }

    /// Whether a noun here is what the clause is about, as in "lift work means trains wait".
    fn expects_a_subject(&self, has_other_matter: bool) -> bool {
        self.last_sign == Some(Sign::Consequence) || !(self.has_moved_on || has_other_matter)
    }

    fn note(&mut self, phrase: &Found<Sign>, sign: Sign) {
        // "Line 1 lift" and "north entrance lift" are lifts.
        let continues_a_name = self.subject == Some(Sign::Passage)
            || (self.subject == Some(Sign::ServiceNoun) && sign.is_access());
        let may_be_subject =
            sign.is_facility() || matches!(sign, Sign::Passage | Sign::ServiceNoun);
        let is_free = self.subject.is_none() || (continues_a_name && !self.has_predicate);
        if may_be_subject && is_free && !self.is_in_cause {
            self.subject = Some(sign);
        }
        match sign {
            Sign::Cause => self.is_in_cause = true,
            Sign::Consequence => {
                self.subject = Some(Sign::ServiceNoun);
                self.has_predicate = false;
                self.is_in_cause = false;
            }
            Sign::Fault | Sign::Closed if self.subject.is_some() => {
                self.has_predicate = true;
                self.has_moved_on = false;
            }
            _ => self.has_moved_on |= !sign.is_filler(),
        }
        self.last_sign = Some(sign);
        self.next_word = phrase.words.end;
    }
}

/// The facility in "closure of the car park". `rest` starts with the word for "closed".
fn facility_after(rest: &[Found<Sign>]) -> Option<Sign> {
    let pairs = rest.windows(2).take(LOOK_AHEAD);
    let adjoining = pairs.take_while(|pair| pair[0].words.end == pair[1].words.start);
    let mut following = adjoining.map(|pair| pair[1].meaning);
    let noun = following.find(|sign| !sign.is_filler())?;
    (noun.is_facility() || noun == Sign::Passage).then_some(noun)
}

/// The signs of a whole alert.
pub struct Reading {
    pub header: Signs,
    pub description: Signs,
}

impl Reading {
    pub fn of(header: &str, description: &str) -> Self {
        let header = Signs::of(header, None);
        let description = Signs::of(description, header.first_facility);
        Self {
            header,
            description,
        }
    }

    pub fn has_any(&self, signs: &[Sign]) -> bool {
        self.header.has_any(signs) || self.description.has_any(signs)
    }

    pub fn speaks_of_delay(&self) -> bool {
        self.has_any(&[Sign::LongDelay, Sign::ShortDelay, Sign::Delay])
    }

    /// Whether anything says that service is, or may be, affected.
    pub fn touches_service(&self) -> bool {
        // A lift's description often offers a shuttle, and says on which track the lift is.
        let is_obstructed =
            self.has_any(&[Sign::OnTheTrack]) && !self.has_any(&[Sign::Lift, Sign::Escalator]);
        self.has_any(&[Sign::Stopped, Sign::Closed, Sign::Changed, Sign::Hazard])
            || self
                .header
                .has_any(&[Sign::Shuttle, Sign::PassageClosed, Sign::Vehicles])
            || self.speaks_of_delay()
            || is_obstructed
    }
}
