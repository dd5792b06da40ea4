//! The bot never shows a person's name beside their stops or times.

use serde_json::json;

use super::tenant::{Tenant, button};
use crate::support::prelude::*;

#[test]
fn a_shared_conversation_is_told_of_times_without_a_name() {
    let tenant = Tenant::start();
    for conversation in ["19:commute@thread.tacv2", "19:group@thread.v2"] {
        let form = tenant.ask(
            conversation,
            "subscribe",
            "Everyone here sees what you type",
        );
        let mut submit = button(&form, "Subscribe");
        submit["data"]["operator"] = json!("metro");
        submit["data"]["when"] = json!("weekdays 7:30-9:30");
        submit["data"]["timezone"] = json!("Asia/Tokyo");
        tenant.press(conversation, &submit);
        let added = tenant.teams.wait_for(conversation, "Someone subscribed");
        let removed = tenant.ask(conversation, "unsubscribe all", "Someone unsubscribed");

        for post in [added, removed] {
            assert_says(&post.text, &["07:30-09:30"]);
            assert_lacks(&post.activity.to_string(), &["Ada *L*", "29:ada"]);
        }
    }
}
