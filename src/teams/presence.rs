//! Stores that the bot, a team or a channel has gone or come back.

use std::sync::Arc;

use super::activity::{Activity, Event};
use crate::app::App;
use crate::chat::store_event;
use crate::store::{self, Removed};

/// False if the activity says such a thing, and that is not stored yet.
pub async fn store(app: &Arc<App>, activity: &Activity) -> bool {
    let place = activity.caller.destination.clone();
    let event = |name| store::Event {
        name,
        // The welcome after an install is noted under the activity's own key.
        key: activity.key.as_ref().map(|key| format!("{key} presence")),
        at: activity.at,
    };
    match activity.event {
        Event::Removed(what, name) => {
            let event = event(name);
            store_event(app, async move |app| {
                app.db.retire(&place, what, &event).await
            })
            .await
        }
        Event::TeamGoneForGood => {
            let event = event("teamHardDeleted");
            store_event(app, async move |app| {
                app.db.delete_team(&place, &event).await
            })
            .await
        }
        Event::Restored(_) | Event::Installed => {
            let what = match activity.event {
                Event::Restored(what) => what,
                _ => Removed::App,
            };
            let event = event("restored");
            store_event(app, async move |app| {
                app.db.restore(&place, what, &event).await
            })
            .await
        }
        Event::Typed(_) | Event::Pressed(_) | Event::Other => true,
    }
}
