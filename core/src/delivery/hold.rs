//! A service can refuse the app itself. Sending is then held, and tried now and then until it works.

use jiff::{SignedDuration, Timestamp};

use crate::commute::{Account, Service};

/// One refusal of the app, with one credential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    pub id: i64,
    pub since: Timestamp,
    /// `None` if the service has said that the app was removed, so that nothing is tried.
    pub next_trial: Option<Timestamp>,
}

/// What a hold is about. Another credential is not held.
#[derive(Clone, Debug, PartialEq)]
pub struct HoldScope {
    pub account: Account,
    /// A short digest of the token.
    pub credential: String,
}

/// Whether a destination may make a request now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Permission {
    Free,
    /// It alone may, to find out whether this hold can end.
    Trial(i64),
    Held(i64),
}

impl HoldScope {
    /// Slack refuses a token for the whole workspace. A Teams administrator can block the app for
    /// some people only, so there a hold is for those who were refused.
    pub fn holds_everyone(&self) -> bool {
        self.account.service == Service::Slack
    }

    /// `held_by` is the hold that the destination last waited for.
    pub fn permission(&self, hold: Hold, held_by: Option<i64>, now: Timestamp) -> Permission {
        if !self.holds_everyone() && held_by != Some(hold.id) {
            Permission::Free
        } else if hold.next_trial.is_some_and(|at| at <= now) {
            Permission::Trial(hold.id)
        } else {
            Permission::Held(hold.id)
        }
    }

    /// The pause is as long as the hold has lasted, so it doubles. Each limit leaves the notifier
    /// time to notice that the trial is due.
    pub fn next_trial(&self, since: Timestamp, now: Timestamp) -> Timestamp {
        let age = now.duration_since(since);
        let (shortest, longest) = match self.account.service {
            Service::Slack if age <= SignedDuration::from_mins(5) => (2, 25),
            Service::Slack => (2, 290),
            // Microsoft asks for no retries at all.
            Service::Teams => (10, 3500),
        };
        let [shortest, longest] = [shortest, longest].map(SignedDuration::from_secs);
        now + age.clamp(shortest, longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Timestamp = Timestamp::UNIX_EPOCH;

    fn scope(service: Service) -> HoldScope {
        HoldScope {
            account: Account {
                service,
                workspace: "T1".into(),
            },
            credential: String::new(),
        }
    }

    fn pauses(service: Service, count: usize) -> Vec<i64> {
        let next = |at: &Timestamp| Some(scope(service).next_trial(START, *at));
        let trials = Vec::from_iter(std::iter::successors(Some(START), next).take(count + 1));
        let pause = |pair: &[Timestamp]| pair[1].as_second() - pair[0].as_second();
        trials.windows(2).map(pause).collect()
    }

    #[test]
    fn trials_come_after_growing_pauses_and_never_stop() {
        let slack = pauses(Service::Slack, 100);
        assert_eq!(slack[..7], [2, 2, 4, 8, 16, 25, 25]);
        assert_eq!(slack[15..18], [25, 290, 290]);
        assert_eq!(slack[99], 290);
        let teams = pauses(Service::Teams, 100);
        assert_eq!(teams[..4], [10, 10, 20, 40]);
        assert_eq!(teams[99], 3500);
    }

    #[test]
    fn slack_holds_everyone_and_teams_only_those_who_were_refused() {
        let trial = START + SignedDuration::from_secs(2);
        let hold = Hold {
            id: 7,
            since: START,
            next_trial: Some(trial),
        };
        let [slack, teams] = [Service::Slack, Service::Teams].map(scope);
        assert_eq!(slack.permission(hold, None, START), Permission::Held(7));
        assert_eq!(slack.permission(hold, None, trial), Permission::Trial(7));
        assert_eq!(teams.permission(hold, None, START), Permission::Free);
        assert_eq!(teams.permission(hold, Some(6), trial), Permission::Free);
        assert_eq!(teams.permission(hold, Some(7), START), Permission::Held(7));

        let removed = Hold {
            next_trial: None,
            ..hold
        };
        let permission = slack.permission(removed, Some(7), Timestamp::MAX);
        assert_eq!(permission, Permission::Held(7));
    }
}
