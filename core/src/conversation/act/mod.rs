//! Carries orders out on a copy of the list of commutes. Nothing here writes a reply by itself:
//! `read_back` does, from what has changed, so no change can go unsaid.

mod absence;
mod add;
pub mod alerts;
mod days;
mod edit;
pub mod read_back;
mod remove;
mod reroute;
mod retime;
mod settings;
pub mod submit;
mod taking;
mod times;

pub use settings::level_in_words;

use super::context::Context;
use super::grammar::{Edit, Order};
use super::session::short_id;
use super::talk::{Asking, Outcome, Stop, Talk};
use crate::commute::{MAX_SUBSCRIPTIONS, Spec, Subscription};
use crate::transit::text;

/// The list as it is to be, and what to say besides describing it.
#[derive(Default)]
pub struct Change {
    pub after: Vec<Subscription>,
    /// Sentences that come first.
    pub headlines: Vec<String>,
    /// For a channel, in words that follow a name. It shows no stops or times of day.
    pub announcement: Option<String>,
    pub notes: Vec<String>,
    /// The reply if the list is as it was.
    pub if_unchanged: Option<String>,
    /// A question that follows the change.
    pub offer: Option<Asking>,
}

impl Change {
    pub fn of(talk: Talk) -> Self {
        Self {
            after: talk.commutes.to_vec(),
            ..Self::default()
        }
    }

    /// Adds a commute to the end of the list.
    fn add(&mut self, talk: Talk, spec: Spec) {
        let id = short_id(&(talk.now, &spec, self.after.len()));
        self.after.push(Subscription::new(id, spec));
    }

    fn specs<'c>(&'c mut self, indexes: &'c [usize]) -> impl Iterator<Item = &'c mut Spec> {
        let numbered = self.after.iter_mut().enumerate();
        numbered
            .filter(|(at, _)| indexes.contains(at))
            .map(|(_, it)| &mut it.spec)
    }
}

pub fn carry_out(talk: Talk, orders: &[Order]) -> Outcome<Change> {
    let mut whole = Change::of(talk);
    for order in orders {
        let context = Context {
            commutes: &whole.after,
            ..talk.context
        };
        let change = one(Talk { context, ..talk }, order)?;
        whole = Change {
            headlines: [whole.headlines, change.headlines].concat(),
            notes: [whole.notes, change.notes].concat(),
            announcement: change.announcement.filter(|_| orders.len() == 1),
            offer: change.offer.or(whole.offer),
            ..change
        };
    }
    check(talk, &whole.after)?;
    Ok(whole)
}

fn one(talk: Talk, order: &Order) -> Outcome<Change> {
    match order {
        Order::Add(request) => add::add(talk, request),
        Order::Edit(_, _, Edit::Route(rerouting)) if talk.commutes.is_empty() => {
            add::add(talk, &rerouting.as_request())
        }
        _ if talk.commutes.is_empty() => Err(Stop::NoCommutes),
        Order::Remove(target, firmness) => remove::remove(talk, target, *firmness),
        Order::Set(target, settings) => settings::set(talk, target, settings),
        Order::Absent(target, absence) => absence::change(talk, target, absence),
        Order::Edit(target, dates, edit) => edit::edit(talk, target, dates, edit),
        Order::Take(target, train) => taking::take(talk, target, train),
    }
}

fn check(talk: Talk, after: &[Subscription]) -> Outcome<()> {
    if after.len() > MAX_SUBSCRIPTIONS.max(talk.commutes.len()) {
        let (who, prefix) = (read_back::who_is(talk), talk.speaker.prefix);
        return Err(Stop::refuse(format!(
            "{who} at the limit of {MAX_SUBSCRIPTIONS} subscriptions. Remove one with \
             {prefix}unsubscribe."
        )));
    }
    for commute in after.iter().filter(|it| !talk.commutes.contains(it)) {
        let spec = &commute.spec;
        if let Err((key, why)) = spec.check() {
            return Err(Stop::refuse(text::as_sentence(
                &format!("{key}: {why}").replace('`', "\""),
            )));
        }
        let is_a_namesake = |other: &&Subscription| {
            other.id != commute.id && other.spec.name.is_some() && other.spec.is_same_commute(spec)
        };
        if spec.name.is_some() && after.iter().any(|other| is_a_namesake(&other)) {
            return Err(Stop::refuse("Another commute here has that name.").about("name"));
        }
    }
    Ok(())
}
