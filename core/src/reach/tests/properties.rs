//! What holds for any text.

use proptest::prelude::*;

use super::network::{TIMETABLE, alert_on};
use crate::fixtures::seeded;
use crate::reach::{Place, Reach};

const PIECES: &str = "No trains|skip|closed|delays|between|from|to|and|at|via|only|not|use|\
    due to|run|towards|bound|northbound|inbound|rest of the line|good service|routes|all|8|30|-|,|\
    .|:|\n|[|]|Ashby|Brook Green|Dover Street|Exchange|Harbour|Ivy Cross|Mill Lane|Nowhere|\
    Green Line|é|ß|日本";

fn text() -> impl Strategy<Value = String> {
    let pieces = Vec::from_iter(PIECES.split('|'));
    let chosen = prop::collection::vec(prop::sample::select(pieces), 1..24);
    chosen.prop_map(|pieces| pieces.join(" "))
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn text_never_leaves_its_route_or_empties_it(text in text()) {
        let reach = Reach::of(&alert_on("green", &text), &TIMETABLE.0, None);
        prop_assert_eq!(Vec::from_iter(reach.routes()), ["green"]);
        for part in &reach.parts {
            prop_assert!(part.place == Place::Everywhere || part.place.stations().count() > 0);
        }
    }

    #[test]
    fn the_only_stop_that_the_feed_lists_is_always_touched(text in text()) {
        let reach = Reach::of(&alert_on("green@d", &text), &TIMETABLE.0, None);
        let has_it = |place: &Place| *place == Place::Everywhere || place.stations().any(|id| id == "d");
        prop_assert!(reach.parts.iter().any(|part| has_it(&part.place)));
    }

    #[test]
    fn any_text_can_be_read_and_stored(text in prop_oneof![text(), "\\PC{0,60}"]) {
        let reach = Reach::of(&alert_on("", &text), &TIMETABLE.0, None);
        let stored = serde_json::to_string(&reach).unwrap();
        prop_assert_eq!(serde_json::from_str::<Reach>(&stored).unwrap(), reach);
    }
}
