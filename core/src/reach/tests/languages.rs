//! The same news in each language has the same reach.

use super::network::assert_reach;

#[test]
fn a_suspension_covers_its_stretch() {
    assert_reach(
        "green",
        "green via b c d",
        &[
            "No trains between Brook Green and Dover Street",
            "Green Line: service is suspended from Brook Green to Dover St due to a fire at Ashby.",
            "Because of flooding, buses replace trains between Dover Street and Brook Green stations.",
            "NO SERVICE BETWEEN BROOK GREEN AND DOVER STREET",
            "no service between brook green and dover street",
            "Line closed Brook Green - Dover Street",
            "Shuttle buses are running between Brook Green and Dover Street",
            "Service update\nTrains are not running between Brook Green and Dover Street.",
            "Le trafic est interrompu entre les stations Brook Green et Dover Street en raison d'une panne.",
            "Trafic interrompu\nLe trafic est interrompu de Brook Green à Dover Street.",
            "Suite à un incident, aucun train ne circule entre la gare de Brook Green et la gare de Dover Street",
            "Kein Zugverkehr zwischen Brook Green und Dover Street",
            "Wegen Bauarbeiten ist die Strecke zwischen Brook Green und Dover Street gesperrt.",
            "Die Züge fahren zwischen Brook Green und Dover Street nicht.",
            "Zwischen Brook Green und Dover Street fahren wegen einer Störung keine Züge.",
            "Die Züge fallen zwischen den Haltestellen Brook Green und Dover Street aus.",
            "Schienenersatzverkehr zwischen Brook Green und Dover Street",
            "Circulación interrumpida entre Brook Green y Dover Street por avería en Ashby",
            "No circulan trenes desde Brook Green hasta Dover Street",
            "Circolazione sospesa tra Brook Green e Dover Street per un guasto",
            "Servizio interrotto nella tratta Brook Green - Dover Street",
            "Geen treinen tussen Brook Green en Dover Street door een seinstoring",
            "Door werkzaamheden rijden er tussen Brook Green en Dover Street geen treinen.",
            "Circulação interrompida entre as estações Brook Green e Dover Street devido a uma avaria",
            "Não há comboios entre Brook Green e Dover Street",
        ],
    );
}

#[test]
fn a_skipped_closed_or_moved_stop_is_only_that_stop() {
    assert_reach(
        "green",
        "green at d",
        &[
            "Trains are not stopping at Dover Street",
            "Trains will not call at Dover Street station because of overcrowding.",
            "Dover Street is closed.\nUse Exchange instead.",
            "Dover Street station closed\nTrains pass through without stopping.",
            "All trains at Dover Street board from the northbound platform",
            "La station Dover Street n'est pas desservie",
            "Les trains ne marquent pas l'arrêt à Dover Street",
            "L'arrêt Dover Street est déplacé",
            "Die Züge halten nicht in Dover Street",
            "Die Züge halten heute am Bahnhof Dover Street leider nicht.",
            "Der Halt Dover Street entfällt",
            "Haltestelle Dover Street verlegt",
            "Los trenes no efectúan parada en Dover Street",
            "La estación de Dover Street permanece cerrada por obras",
            "I treni non fermano a Dover Street",
            "Fermata Dover Street soppressa",
            "Treinen stoppen niet in Dover Street",
            "Halte Dover Street vervalt",
            "Os comboios não param em Dover Street",
            "A estação Dover Street está encerrada",
        ],
    );
}

#[test]
fn a_delay_spreads() {
    assert_reach(
        "green@b",
        "green",
        &[
            "Delays between Ashby and Brook Green",
            "Trains are being held at Brook Green",
            "Retards de 20 minutes à Brook Green",
            "Trafic perturbé entre Ashby et Brook Green",
            "Zwischen Ashby und Brook Green kommt es wegen einer Störung zu Verspätungen",
            "Retrasos por una avería en Brook Green",
            "Rallentamenti tra Ashby e Brook Green",
            "Vertraging door een defecte trein bij Brook Green",
            "Atrasos devido a uma avaria em Brook Green",
        ],
    );
}

#[test]
fn a_delay_stays_where_the_rest_runs_well() {
    assert_reach(
        "green",
        "green via a b",
        &[
            "Minor delays between Ashby and Brook Green. GOOD SERVICE on the rest of the line.",
            "Delays between Ashby and Brook Green\nThe rest of the line is running normally.",
            "Trafic perturbé entre Ashby et Brook Green. Trafic normal sur le reste de la ligne.",
            "Verspätungen zwischen Ashby und Brook Green. Auf der übrigen Strecke fahren die Züge normal.",
            "Retrasos entre Ashby y Brook Green. El resto de la línea funciona con normalidad.",
            "Ritardi tra Ashby e Brook Green. Circolazione regolare sul resto della linea.",
            "Vertraging tussen Ashby en Brook Green. Op de rest van de lijn rijden de treinen normaal.",
            "Atrasos entre Ashby e Brook Green. Circulação normal no resto da linha.",
        ],
    );
}

#[test]
fn words_that_fit_one_direction_narrow_to_it() {
    assert_reach(
        "green",
        "green>1",
        &[
            "Northbound trains are delayed",
            "Ashby-bound trains are running late",
            "Uptown trains are delayed after a fault at Harbour",
            "Trains to Ashby are delayed",
            "Delays towards Ashby",
            "Retards en direction d'Ashby",
            "Verspätungen in Richtung Ashby",
            "Verspätungen in Richtung Norden",
            "Retrasos en sentido Ashby",
            "Ritardi in direzione Ashby",
            "Vertraging richting Ashby",
            "Atrasos no sentido Ashby",
        ],
    );
}

#[test]
fn where_trains_only_run_is_the_part_that_is_spared() {
    assert_reach(
        "green",
        "green via f g h i",
        &[
            "Trains run only between Ashby and Exchange",
            "Trains are running between Ashby and Exchange only",
            "Les trains ne circulent qu'entre Ashby et Exchange",
            "Die Züge fahren nur zwischen Ashby und Exchange",
            "Los trenes solo circulan entre Ashby y Exchange",
            "I treni circolano solo tra Ashby e Exchange",
            "Treinen rijden alleen tussen Ashby en Exchange",
            "Os comboios circulam apenas entre Ashby e Exchange",
        ],
    );
}

#[test]
fn a_station_named_as_advice_is_not_affected() {
    assert_reach(
        "green @g @h @a",
        "green via g h",
        &[
            "No trains between Görres and Lind and Harbour\nTrains run between Ashby and Görres & Lind.",
            "Trafic interrompu entre Gorres & Lind et Harbour\nEmpruntez le bus à Ashby.",
            "Keine Züge zwischen Görres & Lind und Harbour\nBitte nutzen Sie ab Ashby den Bus.",
            "Sin servicio entre Görres & Lind y Harbour\nUtilice el autobús desde Ashby.",
            "Servizio sospeso tra Görres & Lind e Harbour\nUtilizzare il bus da Ashby.",
            "Geen treinen tussen Görres & Lind en Harbour\nNeem vanaf Ashby de bus.",
            "Sem circulação entre Görres & Lind e Harbour\nUtilize o autocarro em Ashby.",
        ],
    );
}
