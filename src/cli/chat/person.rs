//! All that the service would store about the one person at the terminal.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{Audience, Destination, Level, Subscription};
use linewatch_core::conversation::{
    self, Case, Context, Errand, Fetched, Input, Mute, Need, Offer, Reply, Session, Speaker, Turn,
};
use linewatch_core::incident::Incident;
use linewatch_core::transit::Zone;

use super::operators::Operators;
use crate::chat::{MOST_FETCHES, TOO_MANY_FETCHES};

const DESTINATION: &str = "terminal";
const SENDS_NOTHING: &str = "This terminal sends nothing. In Slack or Teams, a test message comes.";

pub struct Person {
    speaker: Speaker,
    session: Session,
    commutes: Vec<Subscription>,
    /// By commute.
    created_at: HashMap<String, Timestamp>,
    /// A commute's id.
    changed_last: Option<String>,
    muted: Vec<Arc<Incident>>,
}

impl Person {
    pub fn new(zone: Option<Zone>) -> Self {
        Self {
            speaker: Speaker {
                is_personal: true,
                zone,
                ..Speaker::default()
            },
            session: Session::default(),
            commutes: Vec::new(),
            created_at: HashMap::new(),
            changed_last: None,
            muted: Vec::new(),
        }
    }

    /// Someone who answers the questions of `linewatch init`.
    pub fn guided() -> Self {
        let mut person = Self::new(None);
        person.speaker.is_guided = true;
        person
    }

    pub async fn say(
        &mut self,
        typed: String,
        operators: &mut Operators<'_>,
        now: Timestamp,
    ) -> Reply {
        let offer = Offer {
            operators: &operators.names(),
            directory: operators.directory(),
            speaker: &self.speaker,
        };
        if let Some(reply) = conversation::answer_without_store(&typed, offer) {
            return reply;
        }
        let input = Input::Typed(typed);
        let mut fetched = Fetched::default();
        for _ in 0..=MOST_FETCHES {
            let context = Context {
                speaker: &self.speaker,
                destination: DESTINATION,
                commutes: &self.commutes,
                managed: &[],
                muted: &self.muted,
                session: &self.session,
                operators: &operators.names(),
                directory: operators.directory(),
                world: operators.world(),
                health: &operators.health(),
                fetched: &fetched,
                // Loading an operator may have taken minutes.
                now: now.max(Timestamp::now()),
            };
            match conversation::converse(&input, context) {
                Ok(turn) => return self.keep(turn, operators, now),
                Err(need) => self.fetch(need, operators, &mut fetched).await,
            }
        }
        Reply::refusal(TOO_MANY_FETCHES)
    }

    /// Each with the time at which it was made.
    pub fn commutes(&self) -> impl Iterator<Item = (&Subscription, Timestamp)> {
        let created_at = |id| self.created_at.get(id).copied().unwrap_or_default();
        self.commutes.iter().map(move |it| (it, created_at(&it.id)))
    }

    pub fn open_question(&self) -> Option<Reply> {
        self.session.open_question()
    }

    /// That of the commute changed last.
    pub fn level(&self) -> Level {
        let is_changed_last = |it: &&Subscription| self.changed_last.as_ref() == Some(&it.id);
        let changed_last = self.commutes.iter().find(is_changed_last);
        let commute = changed_last.or(self.commutes.last());
        commute
            .and_then(|it| it.spec.level)
            .unwrap_or(Level::Normal)
    }

    async fn fetch(&self, need: Need, operators: &mut Operators<'_>, fetched: &mut Fetched) {
        match need {
            Need::Operators(ids) => {
                for id in ids {
                    match operators.start(&id, Timestamp::now()).await {
                        Ok(()) => fetched.started.push(id),
                        Err(why) => drop(fetched.not_started.insert(id, why)),
                    }
                }
            }
            Need::LiveTimes(ids) => fetched.live = Some(operators.live_times(&ids).await),
            Need::TrainCases => fetched.train_cases = Some(vec![self.case(None, operators)]),
            Need::Ended(ids, since) => fetched.ended = Some(operators.ended_since(&ids, since)),
            // There is no history to search, and the conversation looks among the open ones itself.
            Need::Search(..) => fetched.found = Some(Vec::new()),
            Need::Cases(incidents) => {
                let cases = incidents.iter().map(|it| self.case(Some(it), operators));
                fetched.cases = Some(cases.collect());
            }
        }
    }

    fn case(&self, incident: Option<&Arc<Incident>>, operators: &Operators) -> Case {
        let mut world = operators.world().clone();
        if let Some(incident) = incident
            && let Some(view) = world.get_mut(&incident.operator)
        {
            let incidents = &mut Arc::make_mut(view).incidents;
            incidents.insert(incident.id.clone(), incident.clone());
        }
        let destination = Destination {
            id: DESTINATION.to_owned(),
            audience: Audience::Threaded,
            subscriptions: self.commutes.clone(),
            muted: self.muted.iter().map(|it| it.id.clone()).collect(),
            ..Destination::default()
        };
        Case {
            incident: incident.map(|it| it.id.clone()),
            destination,
            world,
            suspended: None,
        }
    }

    fn keep(&mut self, turn: Turn, operators: &Operators, now: Timestamp) -> Reply {
        let mut reply = turn.reply;
        self.session = turn.session;
        if let Some(commutes) = turn.commutes {
            self.replace_commutes(commutes, now);
        }
        if let Some(mute) = turn.mute {
            self.set_muted(&mute, operators);
        }
        match turn.errand {
            Some(Errand::Forget) => *self = Self::new(self.speaker.zone.take()),
            Some(Errand::SendTest) => reply.notes.push(SENDS_NOTHING.to_owned()),
            Some(Errand::Resume) | None => {}
        }
        reply
    }

    fn replace_commutes(&mut self, commutes: Vec<Subscription>, now: Timestamp) {
        for commute in commutes.iter().filter(|it| !self.commutes.contains(it)) {
            self.created_at.entry(commute.id.clone()).or_insert(now);
            self.changed_last = Some(commute.id.clone());
        }
        if commutes.is_empty() {
            self.muted.clear();
        }
        self.commutes = commutes;
    }

    fn set_muted(&mut self, mute: &Mute, operators: &Operators) {
        self.muted.retain(|incident| incident.id != mute.incident);
        if mute.is_muted {
            let mut views = operators.world().values();
            let incident = views.find_map(|view| view.incidents.get(&mute.incident));
            self.muted.extend(incident.cloned());
        }
    }
}
