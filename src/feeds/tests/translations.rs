use linewatch_core::transit::{Alert, Translation};
use serde_json::{Value, json};

use super::support::{first_alert, json_feed, read_with};
use crate::config::Reading;

fn texts(by_language: &[(&str, &str)]) -> Value {
    let translation = |(language, text): &(&str, &str)| json!({"language": language, "text": text});
    by_language.iter().map(translation).collect()
}

fn read(language: &str, alert: Value) -> Alert {
    let reading = Reading {
        language: Some(language.to_owned()),
        ..Reading::default()
    };
    first_alert(&read_with(reading, &json_feed(&alert)).unwrap())
}

#[test]
fn other_languages_are_kept_clean_and_without_what_repeats_the_main_text() {
    let link = "https://metro.example/";
    let alert = json!({
        "header_text": texts(&[("en", "Shut"), ("fr_CA", "<b>Fermé</b>"), ("nl", "Dicht")]),
        "description_text": texts(&[("en", "Walk."), ("nl", "Loop.")]),
        "url": texts(&[("en", link), ("fr_CA", "javascript:void(0)"), ("nl", link)]),
    });
    let read = read("nl", alert);
    assert_eq!(read.full_text(), "Dicht\nLoop.");
    let english = Translation {
        links: Vec::new(),
        language: "en".into(),
        header: Some("Shut".into()),
        description: Some("Walk.".into()),
        url: None,
    };
    let french = Translation {
        language: "fr-ca".into(),
        header: Some("Fermé".into()),
        ..Translation::default()
    };
    assert_eq!(read.translations, [english, french]);
}

#[test]
fn a_text_and_its_html_twin_are_one_language() {
    let header = texts(&[("en-html", "<p>[A] Shut</p>"), ("en", "Shut")]);
    let read = read("en", json!({"header_text": header}));
    assert_eq!(read.header, "Shut");
    assert_eq!(
        serde_json::to_value(read).unwrap().get("translations"),
        None
    );
}

#[test]
fn an_edit_to_a_translation_leaves_the_wording_alone() {
    let with_french = |french| {
        let header = texts(&[("en", "Shut"), ("fr", french)]);
        read("en", json!({"header_text": header}))
    };
    let before = with_french("Fermé");
    let after = with_french("Fermé ce soir");
    assert_ne!(before.translations, after.translations);
    assert_eq!(before.wording(), after.wording());
}

#[test]
fn translations_are_bounded_in_number_and_size() {
    let long = "word ".repeat(500);
    let mut header = vec![json!({"language": "en", "text": "Shut"})];
    header.push(json!({"language": "a".repeat(100), "text": "Shut!"}));
    header.extend((0..100).map(|n| json!({"language": format!("x-{n}"), "text": long})));
    let translations = read("en", json!({"header_text": header})).translations;
    assert_eq!(translations.len(), 15);
    for translation in translations {
        assert!(translation.language.starts_with("x-"));
        assert!(translation.header.unwrap().chars().count() <= 1_000);
    }
}
