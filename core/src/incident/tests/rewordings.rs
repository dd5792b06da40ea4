//! One disruption in each language, as operators reword it, reissue it and take it back.

use super::*;
use crate::incident::Event;

struct Texts {
    suspended: &'static str,
    reworded: &'static str,
    elsewhere: &'static str,
    ticket_office: &'static str,
    /// With `{}` for the minutes.
    delayed: &'static str,
    resumed: &'static str,
    partly_resumed: &'static str,
    resumed_one_way: &'static str,
}

const LANGUAGES: [Texts; 7] = [
    Texts {
        suspended: "No trains between Mill and Quay because of a signal failure",
        reworded: "Service is suspended from Mill to Quay while engineers repair equipment",
        elsewhere: "No trains between Heath and Ford because of a fallen tree",
        ticket_office: "The ticket office at Mill is closed today",
        delayed: "Delays of about {} minutes due to a faulty train at Abbey",
        resumed: "Trains are running normally again",
        partly_resumed: "Service has resumed between Mill and Abbey",
        resumed_one_way: "Service has resumed towards Heath",
    },
    Texts {
        suspended: "Trafic interrompu entre Mill et Quay en raison d'une panne de signalisation",
        reworded: "Aucun train ne circule de Mill à Quay, nos équipes interviennent",
        elsewhere: "Trafic interrompu entre Heath et Ford : arbre sur la voie",
        ticket_office: "Le guichet de Mill est fermé aujourd'hui",
        delayed: "Retards d'environ {} mn suite à un train en panne à Abbey",
        resumed: "Le trafic est rétabli",
        partly_resumed: "Le trafic a repris entre Mill et Abbey",
        resumed_one_way: "Trafic rétabli en direction de Heath",
    },
    Texts {
        suspended: "Kein Zugverkehr zwischen Mill und Quay wegen einer Signalstörung",
        reworded: "Die Strecke von Mill bis Quay ist gesperrt, Techniker sind vor Ort",
        elsewhere: "Kein Zugverkehr zwischen Heath und Ford wegen eines Baumes im Gleis",
        ticket_office: "Das Reisezentrum in Mill ist heute geschlossen",
        delayed: "Verspätungen von bis zu {} Min. wegen eines defekten Zuges in Abbey",
        resumed: "Die Störung ist behoben, die Züge fahren wieder planmäßig",
        partly_resumed: "Die Züge fahren wieder zwischen Mill und Abbey",
        resumed_one_way: "Die Züge fahren wieder in Richtung Heath",
    },
    Texts {
        suspended: "Circulación interrumpida entre Mill y Quay por una avería",
        reworded: "No hay trenes de Mill a Quay mientras se repara la señalización",
        elsewhere: "Circulación interrumpida entre Heath y Ford por caída de un árbol",
        ticket_office: "La taquilla de Mill está cerrada hoy",
        delayed: "Demoras de unos {} minutos por un tren averiado en Abbey",
        resumed: "Servicio restablecido",
        partly_resumed: "Restablecida la circulación entre Mill y Abbey",
        resumed_one_way: "Servicio restablecido en sentido Heath",
    },
    Texts {
        suspended: "Circolazione sospesa tra Mill e Quay per un guasto",
        reworded: "Nessun treno da Mill a Quay, tecnici al lavoro",
        elsewhere: "Circolazione sospesa tra Heath e Ford per un albero sui binari",
        ticket_office: "La biglietteria di Mill è chiusa oggi",
        delayed: "Ritardi fino a {}' per un treno guasto a Abbey",
        resumed: "La circolazione è tornata regolare",
        partly_resumed: "Circolazione ripresa tra Mill e Abbey",
        resumed_one_way: "Circolazione ripresa in direzione Heath",
    },
    Texts {
        suspended: "Geen treinen tussen Mill en Quay door een seinstoring",
        reworded: "Het treinverkeer van Mill naar Quay is gestremd, monteurs zijn onderweg",
        elsewhere: "Geen treinen tussen Heath en Ford door een boom op het spoor",
        ticket_office: "Het loket op Mill is vandaag gesloten",
        delayed: "Ongeveer {} minuten vertraging door een defecte trein bij Abbey",
        resumed: "De storing is verholpen",
        partly_resumed: "Er rijden weer treinen tussen Mill en Abbey",
        resumed_one_way: "De treinen rijden weer richting Heath",
    },
    Texts {
        suspended: "Circulação interrompida entre Mill e Quay devido a avaria",
        reworded: "Não há comboios de Mill a Quay enquanto decorre a reparação",
        elsewhere: "Circulação interrompida entre Heath e Ford por queda de árvore",
        ticket_office: "A bilheteira de Mill está fechada hoje",
        delayed: "Atrasos de cerca de {} minutos devido a comboio avariado em Abbey",
        resumed: "A circulação foi restabelecida",
        partly_resumed: "Circulação retomada entre Mill e Abbey",
        resumed_one_way: "Circulação retomada no sentido Heath",
    },
];

/// The minute in which the first alert leaves the feed, and that in which the second comes.
const AT_ONCE: (i64, i64) = (10, 10);
const HANDOVERS: [(i64, i64); 4] = [AT_ONCE, (10, 11), (10, 12), (14, 10)];

/// The second has a new id. Gives the events of each kind of feed: with selectors, and without.
fn events(first: &str, second: &str, (leaves, comes): (i64, i64)) -> [Vec<EventKind>; 2] {
    let with_selectors = |id: &str, text: &str| alert(id, text).on_route("red");
    let without = |id: &str, text: &str| alert(id, &format!("Red Line: {text}"));
    [with_selectors as fn(&str, &str) -> Alert, without].map(|publish| {
        let mut timeline = Timeline::of(&[publish("a", first)]);
        let mut kinds = Vec::new();
        for at in 1..=20 {
            let mut listed = Vec::new();
            listed.extend((at < leaves).then(|| publish("a", first)));
            listed.extend((at >= comes).then(|| publish("b", second)));
            kinds.extend(timeline.poll(at, &listed).events.iter().map(Event::kind));
        }
        kinds
    })
}

#[track_caller]
fn assert_events(first: &str, second: &str, handover: (i64, i64), expected: &[EventKind]) {
    for kinds in events(first, second, handover) {
        assert_eq!(kinds, expected, "{first} / {second} / {handover:?}");
    }
}

#[test]
fn other_words_for_the_same_suspension_are_an_update() {
    for texts in LANGUAGES {
        for handover in HANDOVERS {
            assert_events(texts.suspended, texts.reworded, handover, &[Updated]);
        }
    }
}

#[test]
fn a_longer_delay_is_an_update() {
    for texts in LANGUAGES {
        let [short, long] = ["10", "25"].map(|minutes| texts.delayed.replace("{}", minutes));
        for handover in HANDOVERS {
            assert_events(&short, &long, handover, &[Updated]);
        }
    }
}

#[test]
fn a_later_end_is_an_update() {
    for text in [
        "No trains between Mill and Quay until {}",
        "Kein Zugverkehr zwischen Mill und Quay bis {} Uhr",
        "Circolazione sospesa tra Mill e Quay fino alle ore {}",
    ] {
        let [early, late] = ["08:00", "09:45"].map(|time| text.replace("{}", time));
        for handover in HANDOVERS {
            assert_events(&early, &late, handover, &[Updated]);
        }
    }
}

#[test]
fn an_alert_still_ends_when_other_news_takes_its_place() {
    for texts in LANGUAGES {
        for news in [texts.elsewhere, texts.ticket_office] {
            assert_events(texts.suspended, news, AT_ONCE, &[Opened, Ended]);
        }
    }
}

#[test]
fn a_bare_all_clear_under_a_new_id_ends_the_suspension() {
    for texts in LANGUAGES {
        assert_events(texts.suspended, texts.resumed, (21, 10), &[Ended]);
    }
}

#[test]
fn an_all_clear_for_a_part_stands_for_the_rest() {
    for texts in LANGUAGES {
        for partial in [texts.partly_resumed, texts.resumed_one_way] {
            for handover in HANDOVERS {
                assert_events(texts.suspended, partial, handover, &[Updated]);
            }
        }
    }
}

#[test]
fn one_stretch_does_not_clear_a_whole_line() {
    let saying = |header: &str| [delay().with_header(header)];
    let mut timeline = Timeline::of(&saying("Circolazione sospesa per un guasto"));
    let partial = saying("La circolazione è ripresa tra Mill e Quay");
    assert_eq!(timeline.polls(1..=5, &partial), [(1, Updated)]);
}

#[test]
fn a_return_with_a_caveat_under_a_new_id_is_an_update() {
    for caveat in [
        "Service will resume at 08:00",
        "Service has resumed with delays",
        "Le trafic reprend progressivement",
        "Die Störung ist noch nicht behoben",
        "El servicio se restablecerá pronto",
        "La circolazione non è ancora ripresa",
        "Het treinverkeer wordt hervat",
        "A circulação será retomada",
    ] {
        for handover in HANDOVERS {
            assert_events(LANGUAGES[0].suspended, caveat, handover, &[Updated]);
        }
    }
}

#[test]
fn numbers_in_the_detail_do_not_part_two_texts_for_one_stretch() {
    let first = "No trains between Mill and Quay after a fault at 07:02";
    let second = "Service is suspended from Mill to Quay. Take coach 12.";
    assert_events(first, second, AT_ONCE, &[Updated]);
}
