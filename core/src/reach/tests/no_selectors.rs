//! Feeds whose text is all that says what is affected.

use super::network::{alert_on, assert_reach};
use crate::reach::Reach;
use crate::transit::Network;

#[test]
fn a_list_names_each_of_its_routes() {
    assert_reach(
        "",
        "b30; b8; b9",
        &[
            "Routes 8, 9 and 30 are diverted",
            "Routes 8, 9, and 30: delays of 4 minutes",
            "The 8, 9 & 30 buses are diverted on 4 January",
            "Route 8 and route 9 and bus no. 30 are late",
            "8/9/30: diversion until 4:30",
            "Buses 8-30 are suspended",
            "Lignes 8, 9 et 30 : déviation",
            "Lignes de bus 8 à 30 déviées",
            "Umleitung der Linien 8, 9 und 30",
            "Buslinien 8 bis 30: Verspätungen von 4 bis 5 Minuten",
            "Desvío de las líneas 8, 9 y 30",
            "Deviate le linee 8, 9 e 30",
            "Omleiding lijnen 8, 9 en 30",
            "Lijn 8 t/m 30 rijdt om",
            "Desvio das carreiras 8, 9 e 30",
        ],
    );
}

#[test]
fn lines_are_known_by_name_or_by_code() {
    assert_reach(
        "",
        "gold; green",
        &[
            "Delays on the Green and Gold lines",
            "Green Line and U2 delayed",
            "Retards sur les lignes Green et Gold",
        ],
    );
    assert_reach("", "n1", &["Tonight the N1 is diverted"]);
}

#[test]
fn a_mode_tells_routes_with_one_number_apart() {
    assert_reach(
        "",
        "t4",
        &["Tram 4 is suspended", "Straßenbahn 4 fällt aus"],
    );
    assert_reach("", "b4; t4", &["Line 4 is suspended"]);
}

#[test]
fn a_mode_names_its_routes() {
    assert_reach(
        "",
        "Bus",
        &[
            "All buses are suspended",
            "All bus routes are diverted after a fire at Exchange",
            "Buses are running late",
            "Toutes les lignes de bus sont à l'arrêt",
            "Alle Buslinien fallen wegen Glatteis aus",
            "Todos los autobuses están suspendidos",
            "Tutti gli autobus sono sospesi",
            "Alle bussen zijn vertraagd",
            "Todos os autocarros estão suspensos",
        ],
    );
    assert_reach("", "green; Bus", &["Green Line and all buses suspended"]);
    assert_reach("", "b8", &["Route 8: all buses are diverted"]);
}

#[test]
fn all_services_name_everything() {
    assert_reach(
        "",
        "all",
        &[
            "All services are suspended",
            "Strike: no service today",
            "Network-wide delays",
            "Trafic perturbé sur l'ensemble du réseau",
            "Alle Linien sind vom Streik betroffen",
            "Huelga en toda la red",
            "Sciopero su tutte le linee",
            "Staking op alle lijnen",
            "Greve em todas as linhas",
        ],
    );
}

#[test]
fn what_is_named_as_advice_is_not_affected() {
    assert_reach(
        "",
        "green via a b",
        &[
            "Green Line: no trains between Ashby and Brook Green\nTake the Gold Line or bus 8.",
            "No trains between Ashby and Brook Green\nTickets are accepted on routes 8 and 9.",
            "Green Line: no trains between Ashby and Brook Green. Good service on all other lines.",
        ],
    );
}

#[test]
fn what_the_timetable_lacks_touches_none_of_its_routes() {
    assert_reach("", "77", &["Route 77 is diverted", "77 Moorside: detour"]);
    assert_reach("", "", &["Our new app is out", "Purple Line: no trains"]);
}

#[test]
fn with_no_timetable_labels_stand_for_themselves() {
    let alert = alert_on("", "Routes N1-N3 and 7 are diverted\nTake the Gold Line.");
    let reach = Reach::of(&alert, &Network::default(), None);
    assert_eq!(Vec::from_iter(reach.routes()), ["7", "N1", "N2", "N3"]);
    assert!(!reach.unplaced_text.unwrap().contains("Gold"));
}

#[test]
fn with_no_timetable_one_train_is_not_every_route() {
    let parts = |text: &str| Reach::of(&alert_on("", text), &Network::default(), None).parts;
    assert_eq!(parts("A train has broken down").len(), 0);
    assert_ne!(parts("All trains are suspended").len(), 0);
}

#[test]
fn a_street_that_is_named_like_a_route_is_no_route() {
    assert_reach("", "b8", &["Route 8: detour via Gold Avenue"]);
    assert_reach("", "gold", &["Detour on Gold today"]);
}

#[test]
fn all_but_some_routes_is_all_the_others() {
    let others = "b30; b4; b9; n1";
    assert_reach("", others, &["All buses are suspended except route 8"]);
    assert_reach(
        "",
        "b8; Bus",
        &["All buses are suspended, including route 8"],
    );
    assert_reach("", "all; gold", &["Strike: only the U2 is running"]);
    assert_reach(
        "",
        "Bus",
        &["Strike: no bus services. Trams are running normally."],
    );
}

#[test]
fn a_route_is_found_with_another_letter_before_its_number() {
    assert_reach(
        "",
        "gold",
        &["Metro line 2 suspended", "Ligne 2 : trafic interrompu"],
    );
    assert_reach("", "b8", &["L8: servicio interrumpido"]);
}

#[test]
fn a_list_goes_on_past_a_heading_a_remark_and_small_words() {
    assert_reach(
        "",
        "b8; b9",
        &[
            "Routes affected: 8, 9",
            "Líneas desviadas: 8 y 9",
            "Routes 8 (evenings) and 9 are diverted",
            "Les lignes n°8 et n°9 sont déviées",
            "Líneas de la 8 a la 9 sin servicio",
            "Route 8 diverted\nThe 9 is also diverted.",
        ],
    );
}
