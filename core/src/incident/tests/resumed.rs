//! Which words are an all-clear, in each language.

use proptest::prelude::*;

use crate::fixtures::{alert, seeded};
use crate::incident::resumed::says_resumed;
use crate::transit::Alert;

fn described(header: &str, description: &str) -> Alert {
    Alert {
        description: Some(description.into()),
        ..alert("a", header)
    }
}

#[track_caller]
fn assert_reads(all_clears: &[&str], others: &[&str]) {
    let is_all_clear = |header: &&&str| says_resumed(&alert("a", header));
    let missed = all_clears.iter().filter(|header| !is_all_clear(header));
    let wrong: Vec<_> = missed.chain(others.iter().filter(is_all_clear)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn english() {
    assert_reads(
        &[
            "Harbour Line: Regular service has resumed between Mill and Quay.",
            "Quay: Elevator back in service between street and concourse.",
            "Normal service has resumed after earlier delays.",
            "Normal service has resumed after earlier disruption.",
            "Trains are running normally again",
            "Trains are running again after an earlier signal failure",
            "07:15 - The Harbour Line is back to normal",
            "The signal fault has been fixed and trains are running normally",
            "Service has resumed. We apologise for the delay. See https://metro.example.com/news",
            "The suspension has been lifted",
            "Service has been restored as of 7:10",
        ],
        &[
            "No service between Mill and Quay. Good service on the rest of the line.",
            "Service has resumed with residual delays.",
            "Service has resumed northbound only.",
            "Service will resume at 17:00.",
            "Buses replace trains until service is restored.",
            "Power has been restored at Quay.",
            "Elevator 4 will be back in service on Monday.",
            "Elevator 4 back in service Monday, March 9.",
            "Harbour Line back to normal from 5pm.",
            "Track work on the Harbour Line has resumed.",
            "Crews are working to get service restored.",
            "Service isn't back to normal.",
            "Service is almost back to normal.",
            "Harbour Line service has resumed. Hill Line trains are holding at Mill.",
            "Buses have resumed service on diversion via Main St.",
            "Service has resumed. Severe disruption between Mill and Quay.",
            "Service has resumed. Station closure at Mill.",
            "Service has resumed. Trains terminate at Mill.",
            "Service has resumed. Trains are being held at Mill.",
            "Service has partly resumed",
            "Service has resumed on a section of the line",
            "Service has resumed. Long waits are likely.",
            "Service has not yet resumed",
            "Service has resumed except at Quay",
            "Service is being restored",
            "Has service resumed?",
            "Trains are running normally on the rest of the line",
            "Lift broken at Quay. Trains are running normally.",
            "The mural at Quay has been restored",
            "Service has resumed after a fault, expect delays",
        ],
    );
}

#[test]
fn french() {
    assert_reads(
        &[
            "Le trafic est rétabli sur l'ensemble de la ligne",
            "Le trafic a repris normalement",
            "Fin d'incident, les trains circulent normalement",
            "Retour à la normale sur la ligne 4",
            "Incident terminé. Merci de votre patience.",
            "La circulation a repris à 7h10 après une interruption",
            "Les trams circulent de nouveau",
            "L'ascenseur est remis en service",
        ],
        &[
            "Le trafic a repris mais reste perturbé",
            "Le trafic sera rétabli vers 18h",
            "Trafic rétabli à 18h",
            "Le trafic n'est pas encore rétabli",
            "Trafic partiellement rétabli",
            "Trafic rétabli sur un tronçon",
            "Le trafic reprend progressivement",
            "Trafic rétabli sauf à Quay",
            "Trafic rétabli, des retards sont à prévoir",
            "Le trafic devrait être rétabli",
            "Le courant est rétabli sur la ligne",
            "Les travaux ont repris sur la ligne 4",
            "Fin de l'incident prévue dans la soirée",
            "Trafic rétabli uniquement vers Mill",
        ],
    );
}

#[test]
fn german() {
    assert_reads(
        &[
            "Die Störung ist behoben",
            "Es gibt keine Beeinträchtigungen mehr",
            "Die Züge fahren wieder planmäßig",
            "Der Zugverkehr wurde wieder aufgenommen",
            "Die Streckensperrung ist aufgehoben, die Züge verkehren wieder",
            "Nach einer Störung fahren die Bahnen wieder",
            "Der Betrieb läuft wieder normal. Es kommt zu keinen Verspätungen mehr.",
            "Der Aufzug ist wieder in Betrieb",
        ],
        &[
            "Die Züge fahren wieder, es kommt noch zu Verspätungen",
            "Störung behoben. Folgeverspätungen möglich.",
            "Der Verkehr wird wieder aufgenommen",
            "Ab 14 Uhr fahren die Züge wieder",
            "Die Züge fahren ab Montag wieder",
            "Die Störung ist noch nicht behoben",
            "Ab Montag gibt es keine Beeinträchtigungen mehr",
            "Die Züge fahren teilweise wieder",
            "Die Züge fahren wieder, außer nach Quay",
            "Die Strecke ist eingleisig wieder befahrbar",
            "Es fahren wieder Ersatzbusse",
            "Nach den Bauarbeiten fahren die Züge wieder",
            "Der Zugverkehr normalisiert sich",
        ],
    );
}

#[test]
fn spanish() {
    assert_reads(
        &[
            "Servicio restablecido en toda la línea",
            "Se ha restablecido la circulación",
            "Los trenes vuelven a circular con normalidad",
            "Incidencia resuelta",
            "Circulación normalizada tras una avería",
            "Se reanuda el servicio en la línea 3",
        ],
        &[
            "Servicio restablecido con retrasos",
            "El servicio se restablecerá pronto",
            "El servicio se reanuda a las 10:00",
            "El servicio quedará restablecido",
            "Servicio parcialmente restablecido",
            "Aún no se ha restablecido el servicio",
            "Servicio restablecido excepto en Quay",
            "Restablecido el suministro eléctrico en la línea",
            "Se restablece progresivamente la circulación",
            "Circulación restablecida por vía única",
        ],
    );
}

#[test]
fn italian() {
    assert_reads(
        &[
            "La circolazione è tornata regolare",
            "Servizio ripristinato su tutta la linea",
            "La circolazione è ripresa alle 7:10",
            "Guasto risolto, i treni circolano regolarmente",
            "Circolazione regolare dopo un guasto",
            "Il servizio è di nuovo regolare",
        ],
        &[
            "Circolazione ripresa con ritardi",
            "La circolazione è ripresa solo tra Mill e Quay",
            "Il servizio sarà ripristinato",
            "Circolazione in graduale ripresa",
            "Circolazione in ripresa",
            "Circolazione ripresa a rilento",
            "Ripresa della circolazione in serata",
            "La circolazione non è ancora ripresa",
            "Servizio parzialmente ripristinato",
            "Servizio ripristinato tranne a Quay",
            "Servizio ripristinato dalle 18:00",
            "Ripresi i lavori sulla linea",
            "Circolazione ripresa, permangono rallentamenti",
        ],
    );
}

#[test]
fn dutch() {
    assert_reads(
        &[
            "De treinen rijden weer volgens dienstregeling",
            "Het treinverkeer is hervat",
            "De storing is verholpen",
            "Er rijden weer trams tussen Mill en Quay",
            "Na een eerdere storing rijdt de metro weer normaal",
        ],
        &[
            "De treinen rijden weer, maar met vertraging",
            "Het treinverkeer wordt hervat",
            "De treinen rijden weer, de reistijd is langer",
            "Vanaf 10:00 rijden de treinen weer",
            "Het treinverkeer is gedeeltelijk hervat",
            "De storing is nog niet verholpen",
            "De treinen rijden weer, behalve naar Quay",
            "Er rijden weer geen treinen",
            "De storing is voorbij. Houd rekening met extra reistijd.",
            "Bussen rijden door het weer om",
            "De werkzaamheden aan de lijn zijn hervat",
        ],
    );
}

#[test]
fn portuguese() {
    assert_reads(
        &[
            "A circulação foi restabelecida",
            "Circulação normalizada em toda a linha",
            "Os comboios voltaram a circular com normalidade",
            "Serviço retomado após uma avaria",
            "A operação voltou ao normal",
        ],
        &[
            "Circulação retomada com atrasos",
            "A circulação será retomada",
            "Circulação retomada às 18h",
            "Circulação parcialmente restabelecida",
            "A circulação ainda não foi restabelecida",
            "Circulação restabelecida exceto em Quay",
            "A circulação está a ser retomada",
            "Sem previsão de retomada da circulação",
            "Energia restabelecida na linha",
            "Circulação retomada em via única",
        ],
    );
}

#[test]
fn the_description_may_say_it_under_a_label_or_take_it_back() {
    assert!(says_resumed(&described(
        "Harbour Line",
        "Service has resumed."
    )));
    assert!(!says_resumed(&described(
        "Harbour Line suspended",
        "Buses are running again."
    )));
    assert!(!says_resumed(&described(
        "Trafic rétabli",
        "La station Quay est fermée."
    )));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn no_other_text_undoes_a_caveat(before in "\\PC{0,40}", after in "\\PC{0,40}") {
        let header = format!("{before} Service has resumed. Delays remain. {after}");
        prop_assert!(!says_resumed(&alert("a", &header)));
    }
}
