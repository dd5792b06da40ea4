//! What is read from an operator's words where its fields say nothing.

use super::harness::*;
use crate::commute::Kind;
use crate::transit::{Alert, Effect};

fn unstated(header: &str) -> Alert {
    red("a", Effect::Unknown, header)
}

/// What notifies a reader when `first` is rewritten as `second`, and then when it leaves the feed.
fn rewritten(first: Alert, second: Alert) -> [String; 2] {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[first]).run(5).received();
    [vec![second], vec![]].map(|feed| t.lists(&feed).run(5).notified())
}

#[test]
fn a_withdrawn_all_clear_is_not_said_to_be_no_longer_reported() {
    let stale = Alert {
        description: Some("Trains are diverting.".into()),
        ..unstated("Regular service has resumed.")
    };
    let [update, end] = rewritten(unstated("Trains are diverting."), stale);
    assert!(update.contains("Update"), "{update}");
    assert!(
        end.contains("removed this alert. Its last word was: Regular service has resumed."),
        "{end}"
    );
}

#[test]
fn service_that_resumes_in_part_is_an_update_and_in_whole_an_all_clear() {
    let closed = || unstated("No service between Ash and Elm stations.");
    for part in [
        "Service has resumed between Ash and Cedar.",
        "Service has resumed northbound.",
    ] {
        let [update, end] = rewritten(closed(), unstated(part));
        assert!(
            update.contains("Update") && end.contains("Alert removed"),
            "{update}\n{end}"
        );
    }
    let [all_clear, end] = rewritten(
        closed(),
        unstated("Service has resumed between Elm and Ash."),
    );
    assert!(
        all_clear.contains("Service resumed") && end == "nothing",
        "{all_clear}\n{end}"
    );
}

#[test]
fn no_service_in_a_header_is_shown_as_a_closure_and_leads_a_briefing() {
    let [update, _] = rewritten(
        unstated("Trains are slow at Cedar."),
        unstated("No service at Cedar."),
    );
    assert!(
        update.contains("and the channel") && update.contains("⛔ Update · Red Line"),
        "{update}"
    );

    let others = [
        ("b", "Swans block Birch bridge."),
        ("c", "Police search Elm."),
        ("d", "Flooding under Ash."),
    ];
    let mut feed = others
        .map(|(id, header)| red(id, Effect::Detour, header))
        .to_vec();
    feed.push(unstated("No service at Cedar."));
    let briefing = Timeline::new("Mon 2 Mar 08:00", RED)
        .lists(&feed)
        .run(1)
        .received();
    assert!(
        briefing.find("No service").unwrap() < briefing.find("Swans").unwrap(),
        "{briefing}"
    );
}

#[test]
fn no_service_in_a_header_earns_the_morning_all_clear() {
    let mut t = Timeline::new("Mon 2 Mar 09:00", RED_MORNINGS);
    t.lists(&[unstated("No service at Cedar.")])
        .until("Mon 2 Mar 14:00")
        .lists(&[])
        .until("Tue 3 Mar 08:00");
    let all_clear = t
        .sent
        .iter()
        .find(|sent| sent.message.kind == Kind::Cleared);
    assert_eq!(
        all_clear.map(|sent| sent.message.at),
        Some(at("Tue 3 Mar 07:00"))
    );
}

#[test]
fn no_service_in_a_header_leads_the_status() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[delay(10), unstated("No service at Elm.")]).run(1);
    let stories = t.status();
    assert_eq!(stories[0].header, "No service at Elm.");
}
