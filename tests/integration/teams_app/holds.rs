//! An administrator's block holds those whom it refuses, as one group.

use super::tenant::Tenant;
use crate::support::prelude::*;

const BLOCKED: [&str; 3] = ["a:ada", "a:bo", "a:cai"];

fn held(alert: &Alert) -> Tenant {
    let tenant = Tenant::start();
    for conversation in [&BLOCKED[..], &["a:dee"]].concat() {
        tenant.ask(conversation, "subscribe metro", "subscribed");
    }
    tenant.teams.block_only(&BLOCKED);
    tenant.feed.publish(&[alert]);
    tenant.teams.wait_for("a:dee", &alert.header);
    eventually("three are held", || {
        tenant.count("destinations WHERE held_by IS NOT NULL") == 3
    });
    sql(
        &tenant.config,
        "UPDATE holds SET next_trial = now() + interval '1 hour'",
    );
    let status = tenant.service.command(&["status"]).success();
    assert_says(
        &status,
        &["3 held", "the Teams tenant", "BotDisabledByAdmin"],
    );
    tenant
}

#[test]
fn a_message_from_one_makes_all_due_and_whoever_is_refused_again_stays_held() {
    let [red, blue] = samples();
    let tenant = held(&red);
    tenant.feed.publish(&[&red, &blue]);
    tenant.teams.wait_for("a:dee", &blue.header);

    tenant.teams.block_only(&["a:cai"]);
    tenant.ask("a:ada", "list", "metro");
    for conversation in ["a:ada", "a:bo"] {
        tenant.teams.wait_for(conversation, &red.header);
        tenant.teams.wait_for(conversation, &blue.header);
    }
    eventually("one is held", || {
        tenant
            .service
            .command(&["status"])
            .success()
            .contains("1 held")
    });
}

#[test]
fn each_is_tried_in_turn_and_one_success_makes_all_due() {
    let [red] = samples();
    let tenant = held(&red);
    let trial = || sql(&tenant.config, "UPDATE holds SET next_trial = now()");
    let refused = |times| {
        tenant.count(&format!(
            "(SELECT FROM deliveries WHERE outcome = 'refused'
              GROUP BY destination HAVING count(*) = {times}) refused"
        ))
    };
    for tried in 1..=3 {
        trial();
        eventually("another is tried", || {
            refused(2) == tried && tenant.count("destinations WHERE replica IS NOT NULL") == 0
        });
    }
    assert_eq!(refused(3), 0);

    tenant.teams.block_only(&[]);
    trial();
    for conversation in BLOCKED {
        tenant.teams.wait_for(conversation, &red.header);
    }
}
