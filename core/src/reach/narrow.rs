//! Places the trouble on one target, from the stops that the feed lists and what the text says.

use super::model::{Part, Place, Reach, Rule};
use super::statement::{Acts, Certainty, Setting, Statement};
use super::targets::Target;
use super::text::{Clause, Mark, Role, Token, Trouble, places};
use super::track::{Named, Stations, Track};
use crate::transit::{Effect, Id};

pub struct Narrowing<'n, 'a> {
    pub target: &'n Target,
    pub effect: Effect,
    pub clauses: &'n [Clause<'a>],
    pub setting: Setting<'n>,
    pub reach: &'n mut Reach,
    /// Where the trouble is so far: how it acts, in which direction, and at which stations.
    pub found: Vec<(Acts, Option<u8>, Stations)>,
}

impl<'n, 'a> Narrowing<'n, 'a> {
    pub fn run(mut self) {
        let statements = self.statements();
        let rest_runs_well = self.clauses.iter().find(|clause| {
            clause.role == Role::RunsWell
                && clause.has(Mark::RestOfLine)
                && !clause.has(Mark::Except)
        });
        let delay_stays = rest_runs_well.is_some();
        for statement in &statements {
            if !self.only_repeats(statement, &statements) {
                self.add(statement, delay_stays);
            }
        }
        let has_delay = statements
            .iter()
            .any(|each| each.acts == Acts::AlongTheRoute);
        match rest_runs_well {
            Some(clause) if has_delay => self.reach.note(Rule::RestRunsWell, clause.quote),
            None if self.effect == Effect::Delays && !has_delay => {
                self.add_whole(None, Rule::DelaySpreads, "");
            }
            _ => {}
        }
        if statements.is_empty() {
            self.add_as_listed();
        } else {
            self.add_other_listed_stops();
        }
        self.add_what_other_clauses_name(!statements.is_empty());
        self.finish();
    }

    fn track(&self) -> &'n Track<'n> {
        self.setting.track
    }

    /// Shuttles and extra calls are the news only when nothing else is.
    fn statements(&self) -> Vec<Statement<'n, 'a>> {
        let is_minor = |clause: &Clause| {
            clause.role == Role::Shuttle
                || clause.troubles().all(|t| t == Trouble::AlsoStops)
                    && clause.role == Role::Trouble
        };
        let is_major = |clause: &Clause| match clause.role {
            Role::Trouble => !is_minor(clause),
            Role::Runs => clause.has(Mark::Only),
            _ => false,
        };
        let has_major = self.clauses.iter().any(is_major);
        let counts = |clause: &&Clause| match has_major {
            true => is_major(clause) || (clause.is_in_header && clause.role == Role::Shuttle),
            false => is_minor(clause),
        };
        let clauses = self.clauses.iter().filter(counts);
        let mut statements: Vec<Statement> = clauses
            .map(|clause| Statement::read(clause, &self.setting))
            .collect();
        // A shuttle may start beyond the stretch that it serves.
        let is_placed_cut = |each: &Statement| {
            each.clause.role != Role::Shuttle
                && each.acts == Acts::OnTheTrack
                && each.certainty == Certainty::Placed
        };
        if statements.iter().any(is_placed_cut) {
            statements.retain(|each| each.clause.role != Role::Shuttle);
        }
        statements
    }

    /// Whether a statement with no place of its own is about the place of another.
    fn only_repeats(&self, statement: &Statement, all: &[Statement]) -> bool {
        let clause = statement.clause;
        let mut placed = all
            .iter()
            .filter(|other| other.certainty == Certainty::Placed);
        if statement.troubles == [Trouble::TurnsBack]
            && statement.certainty != Certainty::Everywhere
        {
            let cut = placed.filter(|other| other.acts == Acts::OnTheTrack);
            let cut: Stations = cut
                .flat_map(|other| other.stations.iter().cloned())
                .collect();
            let is_found =
                !statement.stations.is_empty() || statement.certainty == Certainty::Unplaced;
            return is_found && !cut.is_empty() && statement.stations.is_subset(&cut);
        }
        let has_own_subject = clause.may_have_lost_its_place
            || clause.has(Mark::All)
            || clause
                .tokens
                .iter()
                .any(|token| matches!(token, Token::Heading(_)))
            || clause
                .tokens
                .windows(2)
                .any(|pair| pair == [Token::Mark(Mark::At), Token::Name]);
        if statement.certainty != Certainty::Unplaced || has_own_subject {
            return false;
        }
        placed.any(|other| {
            let has_same_routes = other.clause.routes().next().is_none()
                || clause
                    .routes()
                    .all(|route| other.clause.routes().any(|own| own == route));
            let is_the_same = statement.troubles.iter().all(|trouble| other.is(*trouble));
            let follows = other.clause.sentence <= clause.sentence
                && other.clause.quote.as_ptr() != clause.quote.as_ptr();
            let is_its_result = statement.troubles.iter().all(|trouble| match trouble {
                Trouble::Closed | Trouble::Skipped | Trouble::Boarding => true,
                Trouble::Replaced | Trouble::Suspended => {
                    other.acts == Acts::OnTheTrack && !other.is(Trouble::Thinned)
                }
                _ => false,
            });
            let came_first = follows && std::ptr::from_ref(other) < std::ptr::from_ref(statement);
            has_same_routes
                && other.acts >= statement.acts
                && (is_the_same || (came_first && is_its_result))
        })
    }

    fn add(&mut self, statement: &Statement, delay_stays: bool) {
        let quote = statement.clause.quote;
        let direction = statement.direction;
        if direction.is_some() && self.target.whole.direction.is_none() {
            self.reach.note(Rule::Direction, quote);
        }
        let acts = match statement.acts {
            Acts::AlongTheRoute if !delay_stays => {
                return self.add_whole(direction, Rule::DelaySpreads, quote);
            }
            Acts::AtStops if self.effect != Effect::Detour => Acts::AtStops,
            _ => Acts::OnTheTrack,
        };
        let listed = self.setting.listed;
        let lists_the_place = match acts {
            Acts::AtStops => !listed.is_empty(),
            _ => {
                !listed.is_empty()
                    && !self.target.is_listed_whole
                    && !statement.is(Trouble::TurnsBack)
            }
        };
        let mut stations = statement.stations.clone();
        match statement.certainty {
            Certainty::Placed => {}
            Certainty::Unplaced if lists_the_place => stations = self.listed_as(acts),
            Certainty::Unsure if self.may_go_by_listed_stops(statement, acts) => {
                stations.extend(listed.iter().cloned());
                stations = self.track().between(&stations);
            }
            Certainty::Unsure => return self.add_whole(direction, Rule::Unsure, quote),
            _ => return self.add_whole(direction, Rule::WholeRoute, quote),
        }
        let rule = match acts {
            Acts::AtStops => Rule::AtStops,
            _ if statement.clause.role == Role::Runs => Rule::RunsOnly,
            _ => Rule::OnTheTrack,
        };
        self.reach.note(rule, quote);
        self.found.push((acts, direction, stations));
    }

    /// When the text has a name that we cannot find, the feed's stops may say the same.
    fn may_go_by_listed_stops(&self, statement: &Statement, acts: Acts) -> bool {
        let clause = statement.clause;
        let is_open_ended = clause.has(Mark::Beyond)
            || clause.has(Mark::Except)
            || clause.role == Role::Runs
            || statement.is(Trouble::TurnsBack);
        let names_streets =
            statement.troubles == [Trouble::Diverted] && !self.target.is_listed_whole;
        let needed = if acts == Acts::AtStops || names_streets {
            1
        } else {
            2
        };
        !is_open_ended && self.setting.listed.len() >= needed
    }

    fn add_whole(&mut self, direction: Option<u8>, rule: Rule, quote: &str) {
        // Where no place is named at all, the selectors say as much.
        let names_a_stop = |clause: &Clause| clause.stations().next().is_some();
        let is_said = |clause: &&Clause| matches!(clause.role, Role::Trouble | Role::Runs);
        if rule == Rule::Unsure
            || !self.setting.listed.is_empty()
            || self.clauses.iter().filter(is_said).any(names_a_stop)
        {
            self.reach.note(rule, quote);
        }
        self.found
            .push((Acts::AlongTheRoute, direction, Stations::new()));
    }

    /// Feeds often list only the ends of a stretch.
    fn listed_as(&mut self, acts: Acts) -> Stations {
        let listed = self.setting.listed;
        if acts == Acts::AtStops {
            return listed.clone();
        }
        let stations = self.track().between(listed);
        if stations.len() > listed.len() {
            self.reach.note(Rule::BetweenListedStops, "");
        }
        stations
    }

    /// The selectors as they are.
    fn add_as_listed(&mut self) {
        let is_at_stops = self.effect == Effect::StopMoved;
        if self.setting.listed.is_empty() || (self.target.is_listed_whole && !is_at_stops) {
            self.found
                .push((Acts::AlongTheRoute, None, Stations::new()));
        } else {
            let acts = if is_at_stops {
                Acts::AtStops
            } else {
                Acts::OnTheTrack
            };
            let stations = self.listed_as(acts);
            self.found.push((acts, None, stations));
        }
    }

    fn named_in(&self, clause: &Clause) -> Stations {
        let mut stations = Stations::new();
        for name in clause.stations() {
            if let Named::One(ids) | Named::Several(ids) =
                self.track().find(name, self.setting.listed)
            {
                stations.extend(ids);
            }
        }
        stations
    }

    fn is_covered(&self, station: &Id) -> bool {
        let mut found = self.found.iter();
        found.any(|(acts, _, stations)| *acts == Acts::AlongTheRoute || stations.contains(station))
    }

    /// Adds stations to what was found, as the same kind of trouble.
    fn add_more(&mut self, mut stations: Stations) {
        stations.retain(|station| !self.is_covered(station));
        let acts = self.found.iter().map(|(acts, ..)| *acts).max();
        let first = self.found.first().and_then(|(_, direction, _)| *direction);
        let direction = first.filter(|_| self.found.iter().all(|(_, other, _)| *other == first));
        if !stations.is_empty() {
            self.found
                .push((acts.unwrap_or(Acts::OnTheTrack), direction, stations));
        }
    }

    /// A stop that the feed lists is affected too, unless the text names it only as advice.
    fn add_other_listed_stops(&mut self) {
        let mut stations = self.setting.listed.clone();
        for clause in self.clauses {
            if clause.is_advice() || matches!(clause.role, Role::Runs | Role::Cause) {
                let mut unharmed = self.named_in(clause);
                unharmed.retain(|station| !self.is_covered(station) && stations.remove(station));
                if !unharmed.is_empty() {
                    self.reach.note(Rule::OnlyInAdvice, clause.quote);
                }
            }
        }
        self.add_more(stations);
    }

    /// A sentence that no rule knows may say anything of the stations that it names.
    fn add_what_other_clauses_name(&mut self, has_narrowed: bool) {
        let mut is_in_advice = false;
        for clause in self.clauses {
            is_in_advice |=
                !clause.is_in_header && matches!(clause.role, Role::Advice | Role::Shuttle);
            let is_unknown = clause.role == Role::Unknown;
            if !is_unknown && clause.role != Role::Listed {
                continue;
            }
            let mut named = self.named_in(clause);
            if !places(clause).stretches.is_empty() {
                named = self.track().between(&named);
            }
            let names_more = named.iter().any(|station| !self.is_covered(station));
            let says_everywhere = clause.has(Mark::RestOfLine) || clause.has(Mark::WholeLine);
            if says_everywhere || (is_unknown && names_more && !is_in_advice) {
                self.reach.note(Rule::Unsure, clause.quote);
                if has_narrowed {
                    self.add_as_listed();
                }
            }
            if says_everywhere && has_narrowed {
                self.found
                    .push((Acts::AlongTheRoute, None, Stations::new()));
            } else if !is_unknown || !is_in_advice {
                self.add_more(named);
            }
        }
    }

    /// The direction of the feed's platforms at these stations, if they are all one way's.
    fn platform_direction(&self, is_wanted: impl Fn(&str) -> bool) -> Option<u8> {
        let network = self.track().network;
        let stops = self
            .target
            .stops
            .iter()
            .filter(|stop| is_wanted(network.station(stop)));
        let mut directions = stops.map(|stop| {
            let is_a_platform = network.station(stop) != stop.as_str();
            let direction = self.track().route.platforms.get(stop.as_str());
            direction.copied().filter(|_| is_a_platform)
        });
        let first = directions.next()?;
        let is_both_ways = self.clauses.iter().any(|clause| clause.is_both_ways);
        first.filter(|_| !is_both_ways && directions.all(|other| other == first))
    }

    fn finish(mut self) {
        let of_all_platforms = self
            .platform_direction(|_| true)
            .filter(|_| !self.target.is_listed_whole);
        for (acts, in_words, stations) in std::mem::take(&mut self.found) {
            if acts != Acts::AtStops {
                let place = match acts {
                    Acts::OnTheTrack => self.track().place(stations),
                    _ => Place::Everywhere,
                };
                self.push(in_words, of_all_platforms, place);
                continue;
            }
            let mut by_platform = std::collections::BTreeMap::<Option<u8>, Stations>::new();
            for station in stations {
                let direction = self.platform_direction(|other| other == station);
                by_platform.entry(direction).or_default().insert(station);
            }
            for (of_platform, stations) in by_platform {
                self.push(in_words, of_platform, Place::Stops(stations));
            }
        }
    }

    /// Where the words and the platforms disagree, both ways are told.
    fn push(&mut self, in_words: Option<u8>, of_platforms: Option<u8>, place: Place) {
        let whole = &self.target.whole;
        let read = match (in_words, of_platforms) {
            (Some(one), Some(other)) if one != other => None,
            _ => in_words.or(of_platforms),
        };
        if whole.direction.is_none() && in_words.is_none() && read.is_some() {
            self.reach.note(Rule::PlatformDirection, "");
        }
        self.reach.parts.push(Part {
            direction: whole.direction.or(read),
            place,
            ..whole.clone()
        });
    }
}
