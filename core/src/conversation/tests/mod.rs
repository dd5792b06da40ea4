//! Conversations in a small town, on Monday 4 January 2027 at 06:00.

mod answers;
mod changes;
mod live_times;
mod on_demand;
mod own_train;
mod properties;
mod set_up;

use crate::fixtures::town::Chat;

/// What a table's row says a reply is, when it is no list of commutes.
const ASKS: &str = "asks";
const STAYS: &str = "stays";

/// Each row is some turns with " | " between them, and the commutes that they leave. After `given`,
/// "asks" and "stays" are for a list that is unchanged, with and without a question.
#[track_caller]
fn assert_rows(given: &[&str], rows: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (turns, expected) in rows {
        let mut chat = Chat::after(given);
        let before = chat.summary();
        let reply = turns
            .split(" | ")
            .map(|typed| chat.say(typed))
            .last()
            .unwrap();
        let outcome = match chat.summary() {
            after if after != before || after == *expected => after,
            _ if chat.has_question() && !reply.is_refusal => ASKS.to_owned(),
            _ => STAYS.to_owned(),
        };
        if outcome != *expected {
            failures.push(format!(
                "{turns}\n  gave {outcome}\n  not  {expected}\n  {}",
                reply.text()
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[track_caller]
fn assert_says(reply: &super::Reply, phrases: &[&str]) {
    for phrase in phrases {
        assert!(
            reply.text().contains(phrase),
            "\"{phrase}\" is not in: {}",
            reply.text()
        );
    }
}
