//! What is said of a rider's own train: what is wrong, and what to do.

use jiff::{SignedDuration, Timestamp};

use super::card::{Card, Tone};
use super::when;
use crate::commute::{Prospect, ProspectLeg, TripNotice};
use crate::live::{Departure, LONGEST_WAIT, State};
use crate::transit::{Zone, text};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const SEVERE: SignedDuration = SignedDuration::from_mins(20);
const NAME_CHARS: usize = 80;

pub fn card(notice: &TripNotice, now: Timestamp) -> Card {
    let news = &notice.news;
    let prospect = &news.prospect;
    let words = Words {
        zone: &notice.zone,
        now: news.at,
    };
    let ends = prospect.legs.first().zip(prospect.legs.last());
    let ride = ends
        .map(|(first, last)| format!("{} to {}", short(&first.from.name), short(&last.to.name)));
    let subject = notice.name.clone().or(ride).unwrap_or_default();
    let is_update = notice.is_update && !notice.is_recovered;
    let prefix = if is_update { "Update · " } else { "" };
    let mut paragraphs = vec![words.sentences(prospect)];
    let mut headline = words.headline(prospect, notice.is_recovered);
    let mut tone = match prospect.trouble() {
        _ if notice.is_recovered => Tone::Resumed,
        trouble if trouble.reaches(SEVERE) => Tone::Severe,
        _ => Tone::Warning,
    };
    if let Some(since) = news.stale_since {
        let since = words.clock(since);
        paragraphs[0] = format!("The last word was: {}", paragraphs[0]);
        paragraphs.insert(
            0,
            format!("There have been no live times for it since {since}."),
        );
        headline = "No live times".to_owned();
        tone = Tone::Warning;
    }
    Card {
        tone,
        title: format!("{prefix}{subject}: {headline}"),
        paragraphs,
        facts: vec![format!(
            "as of {}",
            when::moment(news.at, &notice.zone, now)
        )],
        ..Card::default()
    }
}

/// "Your 7:42 from Elm is cancelled. The 7:31 is on time, and the 7:57 gets you to Central at 8:29."
pub fn prospect(prospect: &Prospect, zone: &Zone, now: Timestamp) -> String {
    Words { zone, now }.sentences(prospect)
}

fn short(name: &str) -> String {
    text::shorten(name, NAME_CHARS)
}

fn minutes(length: SignedDuration) -> String {
    text::count(length.as_mins().unsigned_abs() as usize, "minute")
}

struct Words<'a> {
    zone: &'a Zone,
    now: Timestamp,
}

impl Words<'_> {
    fn clock(&self, at: Timestamp) -> String {
        self.zone.local(at).strftime("%-H:%M").to_string()
    }

    /// Riders call a train by the time in the timetable.
    fn name(&self, train: &Departure) -> String {
        self.clock(train.scheduled.unwrap_or(train.leaves()))
    }

    fn headline(&self, prospect: &Prospect, is_recovered: bool) -> String {
        let own = prospect.own();
        let name = self.name(&own);
        let lost = prospect.lost();
        let leaves_early = own.expected < own.scheduled && !prospect.legs[0].keeps_its_train();
        let is_missed =
            |leg: &ProspectLeg| leg.planned.times.state.makes_the_ride() && !leg.keeps_its_train();
        match own.state {
            State::Cancelled | State::Deleted => format!("{name} cancelled"),
            State::SkipsFirstStop | State::SkipsLastStop => format!("{name} not stopping"),
            _ if is_recovered && lost < MINUTE => "Arriving on time after all".to_owned(),
            _ if is_recovered => format!("Now only {} late", minutes(lost)),
            State::Live if leaves_early => format!("{name} leaving early"),
            _ if prospect.arrival().is_none() => "No connection".to_owned(),
            _ if self.missed_leg(prospect).is_some_and(is_missed) => {
                format!("Missed connection, {} late", minutes(lost))
            }
            _ => format!("Arriving {} late", minutes(lost)),
        }
    }

    /// The first leg after a change whose train leaves before the rider can be there.
    fn missed_leg<'p>(&self, prospect: &'p Prospect) -> Option<&'p ProspectLeg> {
        let later = prospect.legs.iter().skip(1);
        later.into_iter().find(|leg| {
            let planned = &leg.planned.times;
            let taken = leg.take.as_ref().map(|it| it.times.leaves());
            !leg.keeps_its_train()
                && planned.state.makes_the_ride()
                && taken.is_none_or(|taken| taken > planned.leaves())
        })
    }

    fn sentences(&self, prospect: &Prospect) -> String {
        let whose = if prospect.is_named { "Your" } else { "The" };
        let missed = self.missed_leg(prospect);
        let mut sentences = Vec::new();
        for (index, leg) in prospect.legs.iter().enumerate() {
            let train = &leg.planned.times;
            let called = format!("{} from {}", self.name(train), short(&leg.from.name));
            let is_notable = !train.state.makes_the_ride() || self.delay(train) >= Some(MINUTE);
            if index == 0 {
                sentences.push(format!("{whose} {called} {}.", self.state(leg)));
            } else if missed.is_some_and(|missed| std::ptr::eq(missed, leg)) {
                let verb = if train.leaves() > self.now {
                    "You would miss"
                } else {
                    "You miss"
                };
                sentences.push(format!("{verb} the {called}."));
            } else if is_notable {
                sentences.push(format!("The {called} {}.", self.state(leg)));
            }
        }
        let advice = self.advice(prospect);
        let earlier = prospect.earlier.as_ref().map(|it| self.earlier(&it.times));
        let changed = prospect.legs.iter().filter(|leg| !leg.keeps_its_train());
        let changes_first_only = changed.count() == 1 && !prospect.legs[0].keeps_its_train();
        match earlier {
            Some(earlier) if changes_first_only => {
                sentences.push(format!("{}, and {advice}.", text::capitalised(&earlier)));
            }
            _ => {
                sentences.push(format!("{}.", text::capitalised(&advice)));
                sentences
                    .extend(earlier.map(|earlier| format!("If you can leave sooner, {earlier}.")));
            }
        }
        sentences.join(" ")
    }

    /// The greater of its delays at those of the rider's stops that it has not left. `None` with no live data.
    fn delay(&self, train: &Departure) -> Option<SignedDuration> {
        let by =
            |expected: Option<Timestamp>, scheduled| Some(expected?.duration_since(scheduled?));
        let leaving = by(train.expected, train.scheduled);
        let arriving = by(train.expected_arrival, train.scheduled_arrival);
        match train.leaves() > self.now {
            true => leaving.max(arriving),
            false => arriving.or(leaving),
        }
    }

    fn state(&self, leg: &ProspectLeg) -> String {
        let train = &leg.planned.times;
        let moved = self.new_departure(train);
        match (train.state, self.delay(train), moved) {
            (State::Cancelled | State::Deleted, ..) => "is cancelled".to_owned(),
            (State::SkipsFirstStop, ..) => "will not stop there".to_owned(),
            (State::SkipsLastStop, ..) => format!("will not stop at {}", short(&leg.to.name)),
            (_, None, _) => "has no live times".to_owned(),
            (_, Some(delay), Some(at)) if delay >= MINUTE => {
                format!("is running {} late, and leaves at {at}", minutes(delay))
            }
            (_, Some(delay), None) if delay >= MINUTE => {
                format!("is running {} late", minutes(delay))
            }
            (_, _, Some(at)) => format!("leaves early, so be there by {at}"),
            (State::Live, _, None)
                if train.leaves() + MINUTE < train.scheduled.unwrap_or_default() =>
            {
                format!("left early, at {}", self.clock(train.leaves()))
            }
            (_, _, None) => "is on time".to_owned(),
        }
    }

    /// When it leaves, if that is still to come and is not when it should.
    fn new_departure(&self, train: &Departure) -> Option<String> {
        let (expected, scheduled) = train.expected.zip(train.scheduled)?;
        let has_moved = expected.duration_since(scheduled).abs() >= MINUTE;
        (has_moved && expected > self.now).then(|| self.clock(expected))
    }

    /// As `advice`, it is a clause.
    fn earlier(&self, train: &Departure) -> String {
        let name = self.name(train);
        match (train.state, self.new_departure(train)) {
            (State::Added, _) => format!("an extra one leaves at {}", self.clock(train.leaves())),
            (_, Some(at)) => format!("the {name} leaves at {at}"),
            (State::Live, None) if self.delay(train) < Some(MINUTE) => {
                format!("the {name} is on time")
            }
            (State::Live, None) => format!("the {name} leaves on time"),
            _ => format!("the {name} is in the timetable"),
        }
    }

    /// It starts with a small letter, and has no full stop.
    fn advice(&self, prospect: &Prospect) -> String {
        let legs = &prospect.legs;
        let end = legs
            .last()
            .map(|leg| short(&leg.to.name))
            .unwrap_or_default();
        let Some(arrival) = prospect.arrival() else {
            let stuck = legs.iter().find(|leg| leg.take.is_none());
            let from = stuck.map(|leg| short(&leg.from.name)).unwrap_or_default();
            let hours = LONGEST_WAIT.as_hours();
            return format!("I find no other from {from} in the {hours} hours after");
        };
        let others = legs
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.keeps_its_train());
        let others = Vec::from_iter(others.map(|(index, leg)| self.other_train(leg, index > 0)));
        let subject = match others.len() {
            0 if legs.len() > 1 => "you get".to_owned(),
            0 => "it gets you".to_owned(),
            1 => format!("{} gets you", others[0]),
            _ => format!("{} get you", others.join(" and then ")),
        };
        let last = legs.last().and_then(|leg| leg.take.as_ref());
        let is_live = last.is_some_and(|it| it.times.has_live_data());
        let source = if is_live { "" } else { ", by the timetable" };
        format!("{subject} to {end} at {}{source}", self.clock(arrival))
    }

    fn other_train(&self, leg: &ProspectLeg, names_the_stop: bool) -> String {
        let train = leg.take.as_ref().map(|it| it.times).unwrap_or_default();
        let extra = if train.state == State::Added {
            "extra "
        } else {
            ""
        };
        let mut words = format!("the {extra}{}", self.name(&train));
        words.extend(leg.other_route().map(|it| format!(" {}", short(it))));
        words.extend(names_the_stop.then(|| format!(" from {}", short(&leg.from.name))));
        words.extend(self.new_departure(&train).map(|at| format!(" (now {at})")));
        words
    }
}
