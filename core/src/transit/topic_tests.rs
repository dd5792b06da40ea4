//! Topics and importance, on invented notices in each language.

use proptest::prelude::*;

use super::{Alert, Effect, Importance, Severity, Topic};
use crate::fixtures::{alert, seeded};

/// " // " parts the header from the description.
fn judged(effect: Effect, text: &str) -> Alert {
    let (header, description) = text.split_once(" // ").unwrap_or((text, ""));
    let alert = Alert {
        description: Some(description.to_owned()),
        ..alert("1", header).with_effect(effect)
    };
    alert.judged(None)
}

/// Each line of `texts` is one notice.
#[track_caller]
fn assert_all<T: PartialEq + std::fmt::Debug>(texts: &str, expected: T, of: impl Fn(&str) -> T) {
    let results = texts.lines().map(str::trim).map(|text| (text, of(text)));
    let wrong: Vec<_> = results.filter(|(_, found)| *found != expected).collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
}

#[track_caller]
fn assert_topic(topic: Topic, effects: &[Effect], texts: &str) {
    for effect in effects {
        assert_all(texts, topic, |text| judged(*effect, text).topic);
    }
}

#[track_caller]
fn assert_importance(importance: Importance, texts: &str) {
    assert_all(texts, importance, |text| {
        judged(Effect::Unknown, text).importance
    });
}

#[test]
fn notices_of_access_are_known_whatever_their_effect() {
    assert_topic(
        Topic::Accessibility,
        &[Effect::Unknown, Effect::NoService, Effect::ModifiedService],
        "Quay: Elevator out of service
        The lift at Quay station is closed until May
        No lift service at Quay // Call us if you need help.
        Quay: No step-free access to the northbound trains due to a faulty lift
        Line 1 platform escalator at St. Mary is closed due to flooding
        Due to works the lift at Quay is closed
        Lift at Quay, platform 2: closed until Friday
        Quay is closed to wheelchair users
        Lift out of order at Quay // Trains are not affected. Shuttle buses are available.
        Ascenseur de la voie 2 en panne en gare de Quay
        Fermeture temporaire de l'ascenseur sur la voie B
        Équipement en gare hors service // L'escalier mécanique du quai 1 est à l'arrêt.
        Gare non accessible aux personnes en fauteuil roulant
        Aufzug zu Gleis 3 außer Betrieb
        Wegen Bauarbeiten ist der Personenaufzug in Quay gesperrt
        Kein barrierefreier Zugang zum Bahnsteig
        Quay: Rolltreppe defekt
        El ascensor de la vía 1 no presta servicio. Disculpen las molestias
        Sin servicio el ascensor de acceso a los andenes
        Por obras de mejora, las escaleras mecánicas permanecerán cerradas
        Por avería del ascensor, la estación de Quay no es accesible
        Estación de Quay // Por causas técnicas, el ascensor se encuentra fuera de servicio.
        Estación temporalmente no accesible para PMR
        Rampa mecánica parada por mantenimiento
        Itinerario accesible interrumpido en Quay
        Quay: ascensore fuori servizio al binario 2
        Scale mobili ferme per manutenzione
        Stazione non accessibile alle persone a ridotta mobilità
        De lift naar spoor 5 is buiten gebruik
        Station Quay is niet toegankelijk met een rolstoel
        Roltrap afgesloten wegens onderhoud
        Elevador avariado na estação de Quay
        Escadas rolantes encerradas para manutenção
        Acesso condicionado a pessoas com mobilidade reduzida
        Elevator service is suspended at Quay
        Lift closed at Quay. Trains are running normally
        Der Aufzug zur U2 fährt nicht
        Ascenseur bloqué à Quay
        Se suspende temporalmente el servicio de ascensores
        Interrupción del servicio de escaleras mecánicas
        El ascensor no presta servicio entre el vestíbulo y el andén
        El ascensor en vía 2 (trenes sentido Quay) no funciona
        Ascensor fuera de servicio, servicio alternativo para PMR desde Quay
        Ascensor fuera de servicio. En caso de emergencia use el interfono
        Acceso para P.M.R. no disponible
        Escales mecàniques fora de servei",
    );
}

#[test]
fn a_facility_makes_no_topic_when_service_may_be_affected() {
    assert_topic(
        Topic::Service,
        &[Effect::Unknown, Effect::NoService],
        "Bicycle on the tracks, no trains
        Bicycle on the tracks at Quay
        Bicycle incident at Quay // Trains are being held.
        Problems at Quay because of a bike
        Bike race: stop moved to Mill Street
        Trains bypass Union after an escalator fire
        Escalator fire at Quay
        Quay is closed because its lifts have failed
        Due to a lift failure, Quay is closed
        Lift failure: Quay station closed
        The lifts have failed and Quay is closed
        Quay station closed for escalator replacement
        Lift failure at Quay // The station is closed.
        The Park and Ride stop is closed
        Wheelchair on the track at Quay
        North entrance closed, use the lift in Mill Street
        Works on the Red Line // Wheelchair users should call us.
        No service on Sundays in March // The line operates weekdays only.
        Extra buses replace trains
        No overnight 5 north of Quay // Take a bus. Change at Quay accessibility icon.
        No trains north of Quay, Monday to Friday only
        Bis Betriebsschluss keine Züge
        Vélo sur les voies : trafic interrompu
        Station fermée pour travaux de mise en accessibilité
        Stationnement gênant rue du Port
        Fahrrad im Gleis bei Quay
        Wegen einer Aufzugsstörung ist der Bahnhof Quay gesperrt
        Aufzug defekt: Züge halten nicht in Quay
        Bicicleta en la vía, circulación interrumpida
        Estación cerrada por obras en los ascensores
        Por avería del ascensor los trenes no efectúan parada en Quay
        Bicicletta sui binari, treni in ritardo
        Stazione chiusa per guasto alle scale mobili
        Fiets op het spoor: geen treinen
        Door een defecte lift stoppen de treinen niet in Quay
        Bicicleta na via, circulação suspensa
        Estação encerrada devido a avaria nos elevadores
        Lift failure: no service between Quay and Mill
        Bicycle at Quay: suspended between Quay and Mill
        Lift work means trains run through Quay
        Bike stuck in the doors, trains waiting at Quay
        Elevator work: trains will board on the opposite side
        Aufzugseinbau: Züge fahren in Quay durch
        Obras en ascensores: no habrá servicio entre Quay y Mill
        Obras en Quay // Los autobuses no son accesibles para PMR.
        Avería en la infraestructura // Las personas con movilidad reducida deben avisarnos.
        Patinete incendiado en un tren",
    );
    let effects = [Effect::NoService, Effect::Delays, Effect::Detour];
    assert_topic(Topic::Service, &effects, "Bicycle at Quay");
    let effects = [Effect::AccessibilityIssue, Effect::AdditionalService];
    assert_topic(Topic::Service, &effects, "Trains do not stop at Quay");
}

#[test]
fn a_lift_may_be_named_only_in_the_description() {
    assert_topic(
        Topic::Accessibility,
        &[Effect::Unknown],
        "Línea C1 // El ascensor de la estación de Quay no funciona.
        Aviso // Estimados viajeros. Hay una incidencia en Quay. El ascensor no funciona.
        Obras en Quay // La estación no es accesible para PMR.",
    );
}

#[test]
fn parking_bikes_and_timetable_notices_are_known() {
    let any_effect = [Effect::Unknown, Effect::NoService];
    assert_topic(
        Topic::Parking,
        &any_effect,
        "The car park at Quay station is closed for resurfacing
        Fermeture du parking de la gare
        Parkhaus am Bahnhof Quay gesperrt
        Aparcamiento de Quay cerrado por obras
        Parcheggio di Quay chiuso
        Parkeerterrein Quay afgesloten
        Parque de estacionamento encerrado",
    );
    assert_topic(
        Topic::Bikes,
        &any_effect,
        "Bikes are not allowed on trains this weekend
        Réservation vélo obligatoire
        Fahrradmitnahme nicht möglich
        No se admiten bicicletas
        Trasporto biciclette non consentito
        Fietsenstalling Quay gesloten
        Transporte de bicicletas proibido",
    );
    assert_topic(
        Topic::Timetable,
        &[Effect::Unknown],
        "Extra trains for the match on Saturday
        The Dock line runs Monday to Friday only. There is no service on Sundays
        Take the 4 instead // The 5 operates rush hours only.
        Trains supplémentaires pour le festival
        La ligne circule uniquement en semaine
        Sonderzüge zum Stadtfest
        Refuerzo del servicio por el partido
        Treni straordinari per il concerto
        Extra treinen op Koningsdag
        Comboios especiais para o concerto",
    );
}

#[test]
fn what_stops_a_ride_or_costs_twenty_minutes_is_major() {
    assert_importance(
        Importance::Major,
        "No trains between Quay and Mill
        Quay station is closed
        Severe delays
        Delays of 15-20 minutes
        Signal fault // Trains are running up to 25 min late.
        Delays of up to an hour
        Lift out of order at Quay
        Fares are waived while the Red Line is down
        Retard estimé à 1h30
        Retards de 30mn
        Verspätungen von bis zu 40 Minuten
        Der Zug fällt heute aus
        Demoras de veinte minutos
        Ritardi fino a 60 minuti
        De extra reistijd is 30 minuten
        Atrasos de cerca de 25 minutos",
    );
}

#[test]
fn lesser_changes_are_moderate_or_slight() {
    assert_importance(
        Importance::Moderate,
        "Delays due to a signal fault
        Delays of about 10 minutes. Trains run every 30 minutes
        Trains leave from platform 2
        The stop has moved 50 metres
        Escalator out of order at Quay
        Retards de 15 minutes jusqu'à 18 heures
        Gleiswechsel in Quay
        Retrasos de 12 minutos
        Circolazione rallentata
        Er rijden minder treinen
        Circulação com perturbações",
    );
    assert_importance(
        Importance::Slight,
        "Minor delays due to train cancellations
        Delays of up to five minutes
        Retard de 5 min
        Geringfügige Verspätungen
        Leves retrasos
        Lievi ritardi
        Enkele minuten vertraging
        Atrasos de 5 minutos",
    );
}

#[test]
fn advice_needs_words_for_it_and_none_for_a_disruption() {
    assert_importance(
        Importance::Advice,
        "Take our survey and win a prize
        Please keep your belongings with you
        The ticket office at Quay is closed
        Téléchargez notre application
        Vorsicht vor Taschendieben
        Descubre los nuevos descuentos
        Scopri le nuove offerte
        Vergeet niet uit te checken
        Boas festas
        All buses are free on election day
        Red Line service is free to ride during the Harbour Tunnel closure
        Ticket prices change in January
        Le réseau est gratuit ce samedi
        Am Samstag fahren Sie kostenlos
        Nuevos precios de los billetes
        Mezzi gratis domenica
        Gratis reizen op zaterdag
        Novos preços dos bilhetes",
    );
    assert_importance(
        Importance::Unclear,
        "Incident at Quay
        Signal failure at Quay
        Strike on Monday: fares will be refunded
        Works this weekend: download our app
        Navette gratuite entre Quay et Mill
        Il 5 deve fare un altro giro
        Something odd // Download our app.",
    );
}

#[test]
fn a_stated_effect_and_severity_count_where_the_words_do_not_say() {
    let importance = |effect, severity, header| {
        let alert = alert("1", header).with_effect(effect);
        alert.with_severity(severity).judged(None).importance
    };
    for (effect, severity, header, expected) in [
        (
            Effect::NoService,
            Severity::Info,
            "Fares",
            Importance::Major,
        ),
        (Effect::Delays, Severity::Severe, "Fault", Importance::Major),
        (Effect::Delays, Severity::Info, "25 min", Importance::Major),
        (
            Effect::Delays,
            Severity::Info,
            "Fault",
            Importance::Moderate,
        ),
        (Effect::Nothing, Severity::Info, "Hello", Importance::Advice),
        (
            Effect::Nothing,
            Severity::Info,
            "No trains",
            Importance::Major,
        ),
    ] {
        assert_eq!(importance(effect, severity, header), expected, "{header}");
    }
}

#[test]
fn a_change_of_service_is_advice_only_if_it_is_about_fares_alone() {
    let is_advice =
        |text: &str| judged(Effect::ModifiedService, text).importance == Importance::Advice;
    assert!(is_advice("The Red Line is free to ride in August"));
    assert!(!is_advice("New fares and new timetables from Monday"));
    assert!(!is_advice("Discover your Red Line"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_other_words_hide_that_trains_have_stopped(
        words in prop::collection::vec(
            prop::sample::select(vec![
                "lift", "bike", "car park", "closed", "due to", "the", ",", "extra trains",
                "survey", "ascensor", "minor delays", "entrance", "5 min", "4294967295 h",
            ]),
            0..8,
        ),
        stoppage in prop::sample::select(vec!["No trains", "Trafic interrompu", "Zugausfall"]),
    ) {
        let alert = judged(Effect::Unknown, &format!("{} // {stoppage}", words.join(" ")));
        prop_assert_eq!((alert.topic, alert.importance), (Topic::Service, Importance::Major));
    }
}
