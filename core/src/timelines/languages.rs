//! Each subscriber is shown their own language, while the main text decides what is news.

use super::harness::*;
use crate::transit::{Alert, Effect, Translation};

const FRENCH: &str = "routes = ['Red']\nlanguage = 'fr-CA'";

fn with(mut alert: Alert, language: &str, header: &str) -> Alert {
    alert.language = "en".into();
    alert.translations.push(Translation {
        language: language.into(),
        header: Some(header.into()),
        ..Translation::default()
    });
    alert
}

#[test]
fn the_first_message_updates_and_the_all_clear_are_in_the_readers_language() {
    let late = |minutes| {
        with(
            delay(minutes),
            "fr",
            &format!("Retards de {minutes} minutes."),
        )
    };
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, FRENCH)]);
    t.lists(&[late(20)]).run(20).lists(&[late(45)]).run(20);
    let received = t.lists(&[]).run(20).received();
    for expected in [
        "Red Line: Delays\n  Retards de 20 minutes.",
        "delays now 45 min (was 20)\n  Retards de 45 minutes.\n  Was: Retards de 20 minutes.",
        "no longer reports this: Retards de 45 minutes.",
    ] {
        assert!(received.contains(expected), "{received}");
    }
    assert!(!received.contains("signal problem"), "{received}");
}

#[test]
fn a_change_of_the_translation_alone_is_no_news() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", FRENCH);
    t.lists(&[with(delay(20), "fr", "Retards.")])
        .run(5)
        .received();
    t.lists(&[with(delay(20), "fr", "Trains en retard.")])
        .run(20);
    assert_eq!(t.received(), "nothing");
}

#[test]
fn the_nearest_tag_is_shown_and_else_the_main_text() {
    let mut alert = red("a", Effect::Delays, "[en]");
    for tag in ["en-gb", "fr", "fr-be", "no", "pt-br"] {
        alert = with(alert, tag, &format!("[{tag}]"));
    }
    for (wanted, shown) in [
        ("fr_BE", "[fr-be]"),
        ("fr-CA", "[fr]"),
        ("pt", "[pt-br]"),
        ("nb", "[no]"),
        ("en-US", "[en]"),
        ("de", "[en]"),
    ] {
        let language = wanted.parse().unwrap();
        assert_eq!(alert.text_in(Some(&language)).header, shown, "{wanted}");
    }
}
