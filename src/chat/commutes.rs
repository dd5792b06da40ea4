//! A caller's subscriptions as they stand now, for commands and for Slack's Home tab.

use std::cmp::Reverse;

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{self, OperatorView, Story, Subscription};
use linewatch_core::message;
use linewatch_core::polling::Condition;
use linewatch_core::transit::{Zone, text};

use super::exchange::Caller;
use crate::app::App;

pub const LISTED_INCIDENTS: usize = 5;
/// How many incidents one `status` quotes, shared among its subscriptions.
const QUOTED_IN_ALL: usize = 30;
/// How many characters of the operators' text one `status` holds. It fits Slack and Teams.
const CHARS_IN_ALL: usize = 5_000;

pub const UNWATCHED: &str = "⚠️ I no longer watch this operator, so I cannot say how it is \
    running, and no alerts will come. Ask whoever runs linewatch.";

/// One subscription, as it stands now.
#[derive(Clone, Debug)]
pub struct Commute {
    /// The subscription's id.
    pub id: String,
    pub operator: String,
    pub description: String,
    /// With no clock times or dates, whose digits could be taken for a route's number.
    pub description_without_times: String,
    pub has_stops_or_times: bool,
    /// `None` if neither it nor its operator has one.
    pub zone: Option<Zone>,
    /// What is wrong on it now, and then whether the feed can be believed.
    pub status: Vec<String>,
}

/// Those that were made in this conversation.
pub async fn own_commutes(app: &App, caller: &Caller) -> Result<Vec<Commute>, StoreError> {
    let subscriptions = app.db.subscriptions_of(&caller.destination.id).await?;
    assess(app, &subscriptions).await
}

pub async fn managed_commutes(app: &App, caller: &Caller) -> Result<Vec<Commute>, StoreError> {
    let subscriptions = managed_subscriptions(app, caller).await?;
    assess(app, &subscriptions).await
}

/// Those from the file or the API that post in this conversation. Chat cannot change them.
async fn managed_subscriptions(
    app: &App,
    caller: &Caller,
) -> Result<Vec<Subscription>, StoreError> {
    let mut subscriptions = Vec::new();
    for destination in app.db.destinations_at(&caller.destination).await? {
        if destination != caller.destination.id {
            subscriptions.extend(app.db.subscriptions_of(&destination).await?);
        }
    }
    Ok(subscriptions)
}

async fn assess(app: &App, subscriptions: &[Subscription]) -> Result<Vec<Commute>, StoreError> {
    let operators: Vec<String> = subscriptions
        .iter()
        .map(|subscription| subscription.spec.operator.clone())
        .collect();
    let healths = app.db.health_of(operators.clone()).await?;
    let hidden = app.db.hidden_incidents().await?;
    let world = app.db.load_world(operators).await?;
    let now = Timestamp::now();

    let quoted = (QUOTED_IN_ALL / subscriptions.len().max(1)).max(LISTED_INCIDENTS);

    let room = CHARS_IN_ALL / subscriptions.len().max(1);

    let mut commutes = Vec::new();
    for subscription in subscriptions {
        let spec = &subscription.spec;
        let operator = world.get(&spec.operator).map(AsRef::as_ref);
        let health = healths.get(&spec.operator).filter(|it| !it.is_unwatched);
        let Some((operator, health)) = operator.zip(health) else {
            // It still counts towards the limit, so it is listed.
            let status = vec![UNWATCHED.into()];
            commutes.push(describe(subscription, operator, status, now));
            continue;
        };
        let mut stories = commute::status(subscription, operator, now);
        stories.retain(|story| !hidden.contains(&story.incident));
        let name_warnings = name_warnings(subscription, operator);
        let is_healthy = health.condition(now) == Condition::Healthy;
        // A name that does not resolve matches nothing, which is no proof of good service.
        // Neither is a feed with an alert that cannot be read.
        let is_sure = is_healthy && name_warnings.is_empty() && health.unreadable_entries == 0;

        let mut status = status_lines(&stories, quoted, room, is_sure, now);
        status.extend(name_warnings);
        let symbol = if is_healthy { "" } else { "⚠️ " };
        status.push(format!("{symbol}The feed {}.", health.describe(now)));
        commutes.push(describe(subscription, Some(operator), status, now));
    }
    Ok(commutes)
}

fn describe(
    subscription: &Subscription,
    operator: Option<&OperatorView>,
    status: Vec<String>,
    now: Timestamp,
) -> Commute {
    let mut shown = subscription.clone();
    let spec = &subscription.spec;
    let zone = operator.map_or(spec.timezone.as_ref(), |operator| operator.zone_of(spec));
    shown
        .spec
        .paused_until
        .take_if(|day| commute::end_of_pause(*day, zone) <= Some(now));
    let description = message::describe_stored(&shown, operator);

    shown.spec.when.clear();
    shown.spec.paused_until = None;
    Commute {
        description,
        description_without_times: message::describe_stored(&shown, operator),
        has_stops_or_times: subscription.spec.has_stops_or_times(),
        id: shown.id,
        operator: shown.spec.operator,
        zone: zone.cloned(),
        status,
    }
}

fn name_warnings(subscription: &Subscription, operator: &OperatorView) -> Vec<String> {
    let filter = operator.filter(subscription);
    let problems = filter.problems.iter().map(|(_, why)| why.clone());
    let doubts = message::unchecked_names(&subscription.spec, &filter, operator);
    let warning = |why| format!("⚠️ {why}");
    problems.chain(doubts).map(warning).collect()
}

fn status_lines(
    stories: &[Story],
    quoted: usize,
    room: usize,
    is_sure: bool,
    now: Timestamp,
) -> Vec<String> {
    let has_started = |story: &&Story| story.impact.is_some_and(|period| period.has_started(now));
    let (mut current, planned): (Vec<_>, Vec<_>) = stories.iter().partition(has_started);
    current.sort_by_key(|story| Reverse(story.shown_effect()));

    let entries = current.len().min(quoted) + planned.len().min(1);
    let summary = |story| message::status_entry(story, room / entries.max(1), now);

    let mut lines = Vec::new();
    for story in current.iter().take(quoted) {
        lines.push(format!("• {}: {}", story.headline.kind(), summary(story)));
    }
    match current.len() {
        0 if is_sure => lines.push("No disruption is reported.".into()),
        0 => lines.push("I know of no disruption, but I cannot be sure.".into()),
        count if count <= quoted => {}
        count => {
            lines.push(format!("…and {} more:", count - quoted));
            let rest = message::by_effect(&current[quoted..]);
            lines.extend(rest.iter().map(|line| format!("• {line}")));
        }
    }
    if let Some(next) = planned.first() {
        let changes = text::count(planned.len(), "planned change");
        lines.push(format!("Next of {changes}: {}", summary(next)));
    }
    lines
}
