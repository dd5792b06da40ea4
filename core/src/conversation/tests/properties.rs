//! What holds for any words at all.

use proptest::prelude::*;

use super::*;
use crate::message::{describe_legs, describe_times};

const VERBS: &str = "(subscribe|follow|unsubscribe|make it|change|off|pause|wfh|add|only|drop|\
    moved to|quieter|louder|resume|tell me|call it|status|next train|skip|not|ash to cross|\
    kirk to elm|high st to cross|)";
const WORDS: &str = "(ash|cross|fort|gold|9|#1|#3|all|to|from|via|then|and|,|back|home|at|until|\
    tomorrow|friday|fridays|weekdays|next week|the 9th|2027-02-30|8am|7-9|5-6pm|7:42|0:00|24:00|\
    2 hours|99999 days|later|morning|except|instead|holidays|\"|'|\\?|é|\\PC)";

proptest! {
    #![proptest_config(crate::fixtures::seeded(500))]

    #[test]
    fn nothing_changes_without_being_read_back_and_undo_restores_it(
        typed in proptest::string::string_regex(&format!("{VERBS}( {WORDS}){{0,4}}")).unwrap(),
        presses in proptest::collection::vec(0..3usize, 2),
        has_two in any::<bool>(),
    ) {
        let given = ["ash to cross weekdays 8am and back 5pm", "follow silver on sundays"];
        let mut chat = Chat::after(&given[..1 + usize::from(has_two)]);
        let before = chat.commutes.clone();
        let mut reply = chat.say(&typed);
        for press in presses {
            if let Some(button) = reply.choices.get(press).filter(|_| chat.commutes == before) {
                reply = chat.say(&button.label.clone());
            }
        }
        let text = reply.text();
        prop_assert!(!text.trim().is_empty());
        prop_assert_eq!(reply.change.is_some(), chat.commutes != before);
        let after = chat.commutes.clone();
        let changed = after.iter().filter(|it| !before.contains(it));
        let removed = before.iter().filter(|it| after.iter().all(|own| own.id != it.id));
        for commute in changed.chain(removed) {
            prop_assert!(commute.spec.check().is_ok());
            prop_assert!(text.contains(&describe_legs(commute, chat.simulation.store.world())));
            prop_assert!(text.contains(&describe_times(&commute.spec)));
        }
        if after != before {
            prop_assert!(reply.undo.is_some());
            chat.say("undo");
            prop_assert_eq!(&chat.commutes, &before);
        }
    }
}
