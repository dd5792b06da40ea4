use proptest::prelude::*;

use super::*;
use crate::transit::Extent;

#[track_caller]
fn assert_extent(expected: Extent, headers: &[&str]) {
    let wrong = headers.iter().map(|header| (header, extent(header, None)));
    let wrong: Vec<_> = wrong.filter(|(_, found)| *found != expected).collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
}

#[test]
fn a_cause_or_a_time_does_not_narrow_a_suspension() {
    assert_extent(
        Extent::Unsaid,
        &[
            "No trains because of an escalator fire at Cedar station",
            "Trains are suspended after a landslip between Ash and Elm",
            "No service between 10:00 and 14:00",
            "No service between 10 PM and 5 AM from Monday to Friday",
            "All trains are cancelled",
            "Route 12 is cancelled today",
            "The Red Line is closed",
            "No trains until power has been restored",
            "No trains while power is restored",
            "Northbound and southbound trains are suspended",
            "Trafic interrompu sur toute la ligne entre Ash et Elm",
            "Aucun train ne circule en raison d'un incident à Elm",
            "Kein Zugverkehr zwischen 22 Uhr und 4 Uhr",
            "Sin servicio entre las 10:00 y las 12:00 por obras en la estación",
            "Circolazione sospesa per un guasto",
            "Geen treinen door een defecte trein",
            "Circulação interrompida devido a avaria",
        ],
    );
}

#[test]
fn lifts_and_amenities() {
    assert_extent(
        Extent::Lift,
        &[
            "Elm station: the elevator between the street and platform 2 is closed",
            "Lift service suspended at Elm",
            "Ascenseur en panne à la gare de Elm",
            "Wegen Bauarbeiten ist der Aufzug außer Betrieb",
            "Escalera mecánica fuera de servicio",
            "Ascensore fuori servizio",
            "De roltrap is buiten gebruik",
            "Elevador avariado",
        ],
    );
    assert_extent(
        Extent::Amenity,
        &["The ticket office is closed", "Parkhaus Elm gesperrt"],
    );
}

#[test]
fn single_trips() {
    assert_extent(
        Extent::Trips,
        &[
            "The 8:15am from Ash to Elm will not run",
            "Train 511 and 3 others are cancelled",
            "Some trains are cancelled",
            "Le train de 8h15 est supprimé",
            "Die Fahrt um 8:15 Uhr ab Ash fällt aus",
            "El tren de las 8:15 queda cancelado",
            "La corsa delle 8:15 è soppressa",
            "De rit van 8:15 vervalt",
            "O comboio das 8:15 foi suprimido",
        ],
    );
}

#[test]
fn stops_and_stretches() {
    assert_extent(
        Extent::Stops,
        &[
            "The Mill stop is closed for paving",
            "Trains are not stopping at Elm",
            "L'arrêt Mill n'est pas desservi",
            "Die Haltestelle Mill entfällt",
            "Estación de Elm cerrada por obras",
            "Fermata Mill sospesa",
            "Halte Mill vervalt",
            "Paragem Mill desativada",
        ],
    );
    assert_extent(
        Extent::Part,
        &[
            "No trains between 14 St and Elm",
            "No service from Ash to Elm",
            "No service in Brooklyn",
            "Inbound service is suspended",
            "Trafic interrompu entre Ash et Elm",
            "Wegen Bauarbeiten kein Verkehr zwischen Ash und Elm",
            "Circolazione sospesa tra Ash e Elm",
            "Geen treinen tussen Ash en Elm",
        ],
    );
    assert_extent(Extent::Place, &["Wollaston closed"]);
}

#[test]
fn service_that_runs_again() {
    assert_extent(
        Extent::Resumed,
        &[
            "Regular service has resumed",
            "After an earlier suspension, trains are running again with delays",
            "Le trafic reprend progressivement",
            "Die Züge fahren wieder",
            "Servicio restablecido",
            "Circolazione ripresa con ritardi",
            "De treinen rijden weer",
            "Circulação retomada",
        ],
    );
}

#[test]
fn the_description_counts_only_where_it_reports_the_trouble() {
    let described = |header, description| extent(header, Some(description));
    assert_eq!(described("Elm", "The lift is out of order."), Extent::Lift);
    assert_eq!(
        described("Track work", "No trains between Ash and Elm."),
        Extent::Part
    );
    for advice in ["Buses run between Ash and Elm.", "The lift is closed too."] {
        assert_eq!(described("No trains", advice), Extent::Unsaid, "{advice}");
    }
}

#[test]
fn icon_names_go_unless_the_sentence_needs_the_word() {
    for (written, shown) in [
        ("[shuttle bus icon] Free buses run.", "Free buses run."),
        ("Change at Elm accessibility icon.", "Change at Elm."),
        ("Walk. accessibility icon It is flat.", "Walk. It is flat."),
        ("Take a shuttle bus icon bus.", "Take a bus."),
        (
            "Take the shuttle bus icon instead.",
            "Take the shuttle bus instead.",
        ),
        ("[snowflake icon] Ice [icon: sun] melts", "Ice melts"),
        ("Elm [ad] and Ash", "Elm and Ash"),
        ("[Icône ascenseur] En panne", "En panne"),
        ("Rollstuhl-Symbol Stufenfrei", "Stufenfrei"),
        ("icono de accesibilidad Con rampa", "Con rampa"),
    ] {
        assert_eq!(without_icons(written), shown);
    }
}

#[test]
fn text_that_only_looks_like_an_icon_stays() {
    for text in [
        "Take the [12] from the Icon Theatre [Icon Square].",
        "Go by bus. Icon Street is shut, so the bus Icon Park stop has moved.",
        "Look for the wheelchair icon.",
        "The bridge is an icon [Repair]",
    ] {
        assert_eq!(without_icons(text), text);
    }
}

#[test]
fn a_title_of_a_route_and_a_date_is_known_by_its_words() {
    for (title, route) in [
        ("BUS 123 - Jan 04, 2027 07:05:00 AM", Some("BUS 123")),
        ("Jan 4, 2027 7:05:12 AM", Some("")),
        ("2027-01-04T07:05:00Z", Some("")),
        ("Update 07:05", Some("")),
        ("Red Line - 01/04/2027", Some("Red Line")),
        ("12 - 4 January", Some("12")),
        ("Ligne 3 : lundi 4 janvier 2027 à 07h05", Some("Ligne 3")),
        ("Linie U2, 04.01.2027 07:05 Uhr", Some("Linie U2")),
        ("Red Line closed 4 January", None),
        ("Route 12 diverted on Monday", None),
        ("Strike on 4 January", None),
        ("17 Hurontario", None),
    ] {
        assert_eq!(route_of_dated_title(title), route, "{title}");
    }
}

#[test]
fn a_text_is_cut_between_sentences_and_abridged_around_its_advice() {
    let text = "A rail broke at Park St. Bridge. We are very sorry about all of this. \
        Take bus 12. The crane has a long way to come to us. Thank you.";
    assert_eq!(
        cut_at_sentence(text, 60),
        "A rail broke at Park St. Bridge. […]"
    );
    assert_eq!(
        abridge(text, 80),
        "A rail broke at Park St. Bridge. […] Take bus 12. […] Thank you."
    );
}

proptest! {
    #![proptest_config(crate::fixtures::seeded(256))]

    #[test]
    fn any_text_is_read_and_keeps_to_its_limit(
        text in "(icon|icône|bus|Use|7:05|Jan|due to|[\\[\\]().é駅。 \n-]| ){0,60}",
        limit in 1..80usize,
    ) {
        prop_assert!(cut_at_sentence(&text, limit).chars().count() <= limit);
        prop_assert!(abridge(&text, limit).chars().count() <= limit);
        prop_assert!(without_icons(&text).len() <= text.len());
        prop_assert!(route_of_dated_title(&text).is_none_or(|route| text.contains(route)));
        extent(&text, Some(&text));
    }
}

#[test]
fn lines_of_a_header_do_not_run_together() {
    for (written, joined) in [
        (
            "Trains skip Elm\nAll board at Ash",
            "Trains skip Elm. All board at Ash",
        ),
        (
            "No trains between\nElm and Ash",
            "No trains between Elm and Ash",
        ),
        (
            "Trains are late\nafter a fault.\nSorry",
            "Trains are late after a fault. Sorry",
        ),
    ] {
        assert_eq!(super::join_lines(written), joined);
    }
}

#[test]
fn a_closed_stop_in_one_direction_is_a_stop_and_a_district_is_a_part() {
    let of = |header| super::extent(header, None);
    assert_eq!(of("This stop is closed: Elm St (westbound)"), Extent::Stops);
    assert_eq!(of("No [4] service in Uptown Heights"), Extent::Part);
    let skips = Some("Buses skip Elm.");
    assert_eq!(super::extent("[3] is suspended", skips), Extent::Unsaid);
}
