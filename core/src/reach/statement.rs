//! What one clause that reports trouble says about one route.

use super::direction::{Whereabouts, direction, towards_an_end};
use super::text::{Clause, Mark, Places, Role, Token, Trouble, places};
use super::track::{Named, Stations, Track};
use crate::transit::{Id, Spelling};

/// Whom trouble touches, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Acts {
    AtStops,
    OnTheTrack,
    /// A delay spreads.
    AlongTheRoute,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    /// `stations` is all that it names.
    Placed,
    /// It names no place.
    Unplaced,
    /// It names a place that we cannot find, or cannot tell from another.
    Unsure,
    /// It says "the whole line" or "the rest of the line".
    Everywhere,
}

pub struct Statement<'c, 'a> {
    pub clause: &'c Clause<'a>,
    pub troubles: Vec<Trouble>,
    pub acts: Acts,
    pub certainty: Certainty,
    pub stations: Stations,
    pub direction: Option<u8>,
    /// See `Part::cut`.
    pub cut: Option<[Id; 2]>,
}

/// What a statement is read against.
pub struct Setting<'s> {
    pub track: &'s Track<'s>,
    /// The tracks of all the alert's routes.
    pub all_tracks: &'s [&'s Track<'s>],
    pub listed: &'s Stations,
    pub is_a_trip: bool,
}

impl<'c, 'a> Statement<'c, 'a> {
    pub fn read(clause: &'c Clause<'a>, setting: &Setting) -> Self {
        let places = places(clause);
        let troubles: Vec<Trouble> = match clause.role {
            Role::Trouble => clause.troubles().collect(),
            Role::Shuttle => vec![Trouble::Replaced],
            _ => vec![Trouble::Suspended],
        };
        let acts = troubles
            .iter()
            .map(|trouble| acts(*trouble, clause, &places))
            .max();
        let mut statement = Self {
            clause,
            troubles,
            acts: acts.unwrap_or(Acts::OnTheTrack),
            certainty: Certainty::Placed,
            stations: Stations::new(),
            direction: None,
            cut: None,
        };
        let order = statement.place(&places, setting);
        statement.direction = statement.direction_in_words(order, setting);
        if clause.role == Role::Runs && statement.certainty == Certainty::Placed {
            statement.stations = setting.track.all_but(&statement.stations);
        }
        statement
    }

    pub fn is(&self, trouble: Trouble) -> bool {
        self.troubles.contains(&trouble)
    }

    pub fn cuts_the_track(&self) -> bool {
        self.acts == Acts::OnTheTrack && self.certainty == Certainty::Placed
    }

    /// Sets the stations and the certainty. Returns the direction of "from A to B".
    fn place(&mut self, places: &Places, setting: &Setting) -> Option<u8> {
        let mut is_sure = !places.is_incomplete;
        let mut order = None;
        for stretch in &places.stretches {
            match stretch_on_any_track(&stretch.stations, setting) {
                Some(stations) => self.stations.extend(stations),
                None => is_sure = false,
            }
            if let [from, to] = stretch.stations[..]
                && let (Named::One(from), Named::One(to)) = (setting.find(from), setting.find(to))
                && places.stretches.len() == 1
            {
                order = (setting.track.direction_from(&from, &to)).filter(|_| stretch.is_in_order);
                let is_cut = |it: &Trouble| matches!(it, Trouble::Suspended | Trouble::Replaced);
                let is_all_cut = self.clause.role != Role::Runs && self.troubles.iter().all(is_cut);
                let ends = from.first().zip(to.first()).filter(|_| is_all_cut);
                self.cut = ends.map(|(from, to)| [from.clone(), to.clone()]);
            }
        }
        for (opener, name) in &places.stations {
            let is_only_on_the_way = *opener == Some(Mark::Via);
            match setting.find(name) {
                Named::One(stations) => self.stations.extend(stations),
                Named::Several(stations) => {
                    is_sure &= self.acts == Acts::AtStops;
                    self.stations.extend(stations);
                }
                Named::NotOnRoute => is_sure &= is_only_on_the_way || setting.is_on_any_track(name),
            }
            let is_the_place = self.acts == Acts::AtStops || self.happens_at(*opener, setting);
            is_sure &= is_the_place || (is_only_on_the_way && !places.stretches.is_empty());
        }
        let clause = self.clause;
        let names_a_place = !places.stretches.is_empty() || !places.stations.is_empty();
        self.certainty = if clause.says_everywhere() {
            Certainty::Everywhere
        } else if !is_sure || (names_a_place && self.stations.is_empty()) {
            Certainty::Unsure
        } else if names_a_place {
            Certainty::Placed
        } else {
            Certainty::Unplaced
        };
        order
    }

    /// Whether a single station is all of the track that is affected. "No trains at Elm" says so.
    /// "No trains to Elm" does not say from where, and a trip that stops at Elm goes no further.
    fn happens_at(&self, opener: Option<Mark>, setting: &Setting) -> bool {
        let lasts_beyond = [Trouble::Cancelled, Trouble::Thinned, Trouble::TurnsBack];
        opener == Some(Mark::At)
            && !setting.is_a_trip
            && !lasts_beyond.iter().any(|trouble| self.is(*trouble))
    }

    fn direction_in_words(&self, order: Option<u8>, setting: &Setting) -> Option<u8> {
        // "Board at the northbound platform" is said to those who go south.
        if self.is(Trouble::Boarding) || setting.is_a_trip || self.clause.role == Role::Runs {
            return None;
        }
        let stations = match self.stations.is_empty() {
            true => setting.listed,
            false => &self.stations,
        };
        let at = Whereabouts { stations, order };
        let direction = direction(self.clause, setting.track, &at)
            .or_else(|| self.direction_of_trains_to(setting));
        // If no trip calls there that way, the operator means something else by the word.
        direction
            .filter(|direction| stations.is_empty() || setting.track.calls_at(stations, *direction))
    }

    /// "Trains to Elm are late" is one way if Elm is an end. With no trains to it, none come back.
    fn direction_of_trains_to(&self, setting: &Setting) -> Option<u8> {
        let clause = self.clause;
        let has_heading = clause
            .tokens
            .iter()
            .any(|token| matches!(token, Token::Heading(_)));
        if self.troubles != [Trouble::Delayed]
            || has_heading
            || clause.is_both_ways
            || clause.stations().count() != 1
        {
            return None;
        }
        clause.tokens.windows(3).find_map(|tokens| match tokens {
            [
                Token::Mark(vehicle),
                Token::Mark(Mark::To),
                Token::Station(name),
            ] if vehicle.is_a_kind_of_route() => towards_an_end(name, setting.track),
            _ => None,
        })
    }
}

fn acts(trouble: Trouble, clause: &Clause, places: &Places) -> Acts {
    match trouble {
        Trouble::Delayed => Acts::AlongTheRoute,
        Trouble::Skipped | Trouble::Boarding => Acts::AtStops,
        Trouble::Closed if closes_stops(clause, places) => Acts::AtStops,
        Trouble::Cancelled | Trouble::Suspended if is_said_of_stops(clause, places) => {
            Acts::AtStops
        }
        _ => Acts::OnTheTrack,
    }
}

/// As in "Der Halt Elm entfällt", which has no word for a vehicle or a service.
fn is_said_of_stops(clause: &Clause, places: &Places) -> bool {
    let is_something_else = |token: &Token| match token {
        Token::Mark(mark) => {
            matches!(
                mark,
                Mark::Train | Mark::Mode(_) | Mark::ServiceNoun | Mark::TrackNoun
            )
        }
        _ => false,
    };
    let mut before_noun = clause
        .tokens
        .iter()
        .take_while(|token| **token != Token::Mark(Mark::StopNoun));
    let is_where = |token: &Token| {
        matches!(
            token,
            Token::Mark(Mark::At | Mark::From | Mark::To) | Token::Station(_)
        )
    };
    clause.has(Mark::StopNoun)
        && places.stretches.is_empty()
        && !before_noun.any(is_where)
        && !clause.tokens.iter().any(is_something_else)
}

/// "Elm is closed" and "the stops are closed" do. "The line is closed at Elm" does not.
fn closes_stops(clause: &Clause, places: &Places) -> bool {
    let is_at = |(opener, _): &(Option<Mark>, _)| opener.is_some();
    let is_the_subject = !places.stations.is_empty() && !places.stations.iter().any(is_at);
    let of_the_track = [Mark::TrackNoun, Mark::RouteNoun].map(Token::Mark);
    let names_the_track = clause
        .tokens
        .iter()
        .any(|token| of_the_track.contains(token));
    let noun_comes_first = || {
        let is_either =
            |token: &&Token| matches!(token, Token::Station(_) | Token::Mark(Mark::StopNoun));
        clause.tokens.iter().find(is_either) == Some(&Token::Mark(Mark::StopNoun))
    };
    places.stretches.is_empty() && !names_the_track && (is_the_subject || noun_comes_first())
}

impl Setting<'_> {
    fn find(&self, name: &Spelling) -> Named {
        self.track.find(name, self.listed)
    }

    /// The stations of the route that a clause names, namesakes included.
    pub fn named_in(&self, clause: &Clause) -> Stations {
        let each = clause.stations().map(|name| self.find(name));
        each.flat_map(Named::into_stations).collect()
    }

    fn is_on_any_track(&self, name: &Spelling) -> bool {
        let is_on = |track: &&Track| track.find(name, self.listed) != Named::NotOnRoute;
        self.all_tracks.iter().any(is_on)
    }
}

/// On a route that runs only a part of the stretch, it is the part that the route shares.
fn stretch_on_any_track(names: &[&Spelling], setting: &Setting) -> Option<Stations> {
    if let Some(stations) = stretch(names, setting.track, setting.listed) {
        return Some(stations);
    }
    if !names
        .iter()
        .any(|name| setting.find(name) == Named::NotOnRoute)
    {
        return None;
    }
    let others = setting.all_tracks.iter();
    let mut shared: Stations = others
        .filter_map(|track| stretch(names, track, setting.listed))
        .flatten()
        .collect();
    shared.retain(|station| setting.track.has(station));
    (!shared.is_empty()).then_some(shared)
}

/// `None` unless each name is one place on the track, and trips join it to another of them in
/// each direction.
fn stretch(names: &[&Spelling], track: &Track, listed: &Stations) -> Option<Stations> {
    let mut ends: Vec<Stations> = Vec::new();
    for name in names {
        match track.find(name, listed) {
            Named::One(stations) => ends.push(track.with_opposite_stops(stations)),
            _ => return None,
        }
    }
    ends.sort();
    ends.dedup();
    let is_joined = |end: &Stations| {
        ends.iter()
            .any(|other| other != end && track.joins(end, other))
    };
    let are_all_joined = ends.iter().all(is_joined);
    are_all_joined.then(|| track.between(&ends.iter().flatten().cloned().collect()))
}
