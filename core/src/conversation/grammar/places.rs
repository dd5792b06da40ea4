//! Where a sentence goes: its operators, routes and stops, each with its part in the ride.

use crate::conversation::read::{Cue, Item, Name, Sentence};

/// The parts are ridden in order. With none, the sentence names nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    pub operator: Option<String>,
    /// Outside a ride, each may turn out to be a stop.
    pub routes: Vec<Name>,
    pub stops: Vec<Name>,
    pub from: Option<Name>,
    pub via: Vec<Name>,
    pub to: Option<Name>,
    pub is_walk: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    From,
    To,
    Via,
    At,
}

impl Scope {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn from(&self) -> Option<&Name> {
        self.parts.first()?.from.as_ref()
    }

    pub fn to(&self) -> Option<&Name> {
        self.parts.last()?.to.as_ref()
    }

    /// Whether it has an end of a ride, or a change.
    pub fn is_of_a_ride(&self) -> bool {
        let has_an_end = |it: &Part| it.from.is_some() || it.to.is_some() || !it.via.is_empty();
        self.parts.iter().any(has_an_end)
    }

    pub fn is_a_whole_ride(&self) -> bool {
        self.from().is_some() && self.to().is_some()
    }

    /// Takes the names out of the sentence, with the words that place them. A word that points to
    /// no name stays. `None` if they make no one scope.
    pub fn take(sentence: &mut Sentence) -> Option<Self> {
        let items = std::mem::take(&mut sentence.items);
        let mut reader = Reader::default();
        for (index, item) in items.iter().enumerate() {
            let rest = &items[index + 1..];
            if !reader.read(item, rest)? {
                sentence.items.push(item.clone());
            }
        }
        reader.end_part();
        Some(Self {
            parts: reader.parts,
        })
    }
}

#[derive(Default)]
struct Reader {
    parts: Vec<Part>,
    part: Part,
    role: Option<Role>,
    /// As in "between A and B".
    awaits_and: bool,
}

impl Reader {
    /// Whether the item was used.
    fn read(&mut self, item: &Item, rest: &[Item]) -> Option<bool> {
        let is_a_place = |it: &Item| it.name().is_some() || matches!(it, Item::Operator(_));
        let is_skipped = |it: &&Item| it.is_any(&[Cue::At, Cue::Vehicle, Cue::Is, Cue::Now]);
        let is_followed = |by: &[Cue]| {
            let next = rest.iter().find(|it| !is_skipped(it) && !it.is_any(by));
            next.is_some_and(is_a_place)
        };
        let has_end = self.part.to.is_some() && self.part.from.is_some();
        let is_under_way = has_end || (!self.parts.is_empty() && self.part.to.is_some());
        match item {
            Item::Name(name) | Item::Number(_, name) => self.place(name, rest)?,
            Item::Operator(id) => {
                let opens_a_part = rest
                    .first()
                    .is_some_and(|it| it.is_any(&[Cue::From, Cue::To]));
                if is_under_way && opens_a_part {
                    self.end_part();
                }
                self.role.take_if(|role| *role == Role::To);
                // Two operators with no ride between them are two orders.
                (self.part.operator.get_or_insert(id.clone()) == id).then_some(())?;
            }
            Item::Cue(Cue::From | Cue::HomeEnd | Cue::Out) if is_followed(&[]) => {
                self.role = Some(Role::From);
            }
            Item::Cue(Cue::Between) if is_followed(&[]) => {
                self.role = Some(Role::From);
                self.awaits_and = true;
            }
            Item::Cue(Cue::And) if std::mem::take(&mut self.awaits_and) => {
                self.role = Some(Role::To);
            }
            Item::Cue(Cue::To | Cue::WorkEnd) if is_followed(&[]) => self.role = Some(Role::To),
            Item::Dash if is_followed(&[]) && self.part.from.is_some() && !has_end => {
                self.role = Some(Role::To);
            }
            Item::Cue(Cue::Via | Cue::Through) if is_followed(&[]) => self.role = Some(Role::Via),
            Item::Cue(Cue::At) if is_followed(&[]) => drop(self.role.get_or_insert(Role::At)),
            Item::Cue(Cue::Then) => self.end_part(),
            Item::Cue(Cue::Change) if is_under_way || self.is_after_then() => self.end_part(),
            Item::Cue(Cue::Walk) if is_under_way || self.is_after_then() => {
                self.end_part();
                self.part.is_walk = true;
            }
            _ => return Some(false),
        }
        Some(true)
    }

    fn is_after_then(&self) -> bool {
        !self.parts.is_empty() && self.part == Part::default()
    }

    fn place(&mut self, name: &Name, rest: &[Item]) -> Option<()> {
        if self.part.is_walk && self.part.to.is_some() {
            let role = self.role;
            self.end_part();
            self.role = role;
        }
        let is_an_arrow = |pair: &[Item]| match pair {
            [Item::Dash, next, ..] => next.name().is_some_and(|it| it.is_station),
            [first, ..] => first.is(Cue::To) || (first.is(Cue::Via) && self.part.from.is_none()),
            [] => false,
        };
        // As in "86 St on the Orange Line to Opera".
        let says_which = |it: &&Item| {
            let is_a_route = it.name().is_some_and(Name::is_only_a_route);
            it.is(Cue::Vehicle)
                || (name.is_station && (is_a_route || matches!(it, Item::Operator(_))))
        };
        let leads_to = is_an_arrow(&rest[rest.iter().take_while(says_which).count()..]);
        let is_a_number = name.text.bytes().all(|byte| byte.is_ascii_digit());
        let is_a_route = name.is_only_a_route() || (name.is_route && is_a_number);
        let has_start = self.part.from.is_some() || !self.parts.is_empty();
        let role = match self.role {
            Some(Role::To)
                if is_a_route && (self.part.from.is_none() || self.part.to.is_some()) =>
            {
                None
            }
            Some(Role::Via | Role::From) if is_a_route && self.part.to.is_none() => None,
            Some(Role::Via) if is_a_route => None,
            None | Some(Role::At) if leads_to && !is_a_route && !(name.is_route && has_start) => {
                Some(Role::From)
            }
            role => role,
        };
        self.role = role.filter(|role| matches!(role, Role::At | Role::Via));
        match role {
            Some(Role::From) => {
                if self.part.from.is_some() {
                    self.part.to.as_ref()?;
                    self.end_part();
                }
                self.part.from = Some(name.clone());
            }
            Some(Role::To) => self.part.via.extend(self.part.to.replace(name.clone())),
            Some(Role::Via) => self.part.via.push(name.clone()),
            Some(Role::At) => self.part.stops.push(name.clone()),
            None => self.part.routes.push(name.clone()),
        }
        Some(())
    }

    /// A part with no end, as in "then the blue line", says more about the one before it.
    fn end_part(&mut self) {
        let mut part = std::mem::take(&mut self.part);
        self.role = None;
        part.find_missing_end();
        let has_no_ends = part.from.is_none() && part.to.is_none();
        match self.parts.last_mut() {
            _ if part == Part::default() => {}
            Some(last) if has_no_ends && last.from.is_some() => {
                last.routes.append(&mut part.routes);
                last.via.append(&mut part.stops);
                last.via.append(&mut part.via);
            }
            Some(last) if last.to.is_none() && part.from.is_none() && !part.is_walk => {
                last.routes.append(&mut part.routes);
                last.via.append(&mut part.via);
                last.to = part.to;
            }
            _ => self.parts.push(part),
        }
    }
}

impl Part {
    /// Davis is an end in "I board the 8:05 at Davis, to Porter", and so is Porter in "I leave
    /// Davis for Porter".
    fn find_missing_end(&mut self) {
        let is_a_stop = |name: &mut Name| name.is_station && !name.is_route;
        match (&self.from, &self.to) {
            (None, Some(_)) if self.stops.len() == 1 => self.from = self.stops.pop(),
            (Some(_), None) => self.to = self.routes.pop_if(is_a_stop),
            _ => {}
        }
    }
}
