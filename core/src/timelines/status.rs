//! What the pages say of a line or a ride, minute by minute.

use std::sync::Arc;

use super::harness::*;
use super::ways_round::{cut, red_line};
use crate::commute::{Leg, Verdict};
use crate::fixtures::TimetableBuilder;
use crate::live::{Predictor, Published, Relationship, TripUpdate};
use crate::status::{self, Known, RideStatus};

/// Beside the Red Line, one bus 7 to Market and one bus 9 from there.
fn with_two_buses() -> TimetableBuilder {
    red_line()
        .trip("seven", "7", 0, "ash 8:10, market 8:15")
        .trip("nine", "9", 0, "market 8:20, elm 8:30")
}

fn at_eight(timetable: TimetableBuilder) -> Timeline {
    Timeline::new("Mon 2 Mar 08:00", RED).runs_on(timetable, |_| {})
}

fn ash_to_elm() -> Leg {
    Leg {
        from: Some("Ash".into()),
        to: Some("Elm".into()),
        ..Leg::on("metro")
    }
}

fn line(route: &str) -> Leg {
    Leg {
        routes: vec![route.into()],
        ..Leg::on("metro")
    }
}

impl Timeline {
    /// One poll of the trip feed, which names only these trips.
    fn cancels(&mut self, trips: &[&str]) -> &mut Self {
        let network = self.situation("me").world["metro"].network.clone();
        let schedule = self.simulation.live_times()["metro"].schedule.clone();
        let mut predictor = Predictor::new(&network, &schedule, &zone(), self.now);
        for trip_id in trips {
            predictor.add(&TripUpdate {
                trip_id,
                relationship: Relationship::Cancelled,
                ..TripUpdate::default()
            });
        }
        let published = Published {
            as_of: self.now,
            predictions: Arc::new(predictor.finish().0),
        };
        self.simulation
            .poll_trips("metro", vec![published], self.now);
        self
    }

    fn page(&self, leg: Leg) -> RideStatus {
        let known = Known {
            operator: &self.situation("me").world["metro"],
            health: &self.simulation.health()["metro"],
            live: &self.simulation.live_times(),
            ended: &[],
        };
        status::ride(leg, known, self.now).unwrap()
    }

    fn on_the_board(&self, route: &str) -> Verdict {
        let operator = &self.situation("me").world["metro"];
        let is_fresh = self.simulation.health()["metro"].can_be_believed(self.now);
        let lines = status::lines(operator, &self.simulation.live_times(), is_fresh, self.now);
        lines.iter().find(|it| it.id == route).unwrap().verdict
    }

    /// Those of every way round on the page of the ride from Ash to Elm.
    fn routes_round(&self) -> Vec<String> {
        let stories = self.page(ash_to_elm()).present;
        let ways = stories.into_iter().flat_map(|story| story.ways_round);
        ways.flat_map(|way| way.rides)
            .map(|it| it.route.id)
            .collect()
    }
}

#[test]
fn a_way_round_is_not_shown_while_its_only_train_is_cancelled() {
    let mut t = at_eight(red_line().trip("direct", "X", 0, "ash 8:10, elm 8:30"));
    t.lists(&[cut()]).run(2).cancels(&[]);
    assert_eq!(t.routes_round(), ["X"]);
    assert!(t.run(1).cancels(&["direct"]).routes_round().is_empty());
    assert_eq!(t.run(1).cancels(&[]).routes_round(), ["X"]);
}

#[test]
fn a_way_round_with_a_change_is_not_shown_if_either_train_is_cancelled() {
    let mut timetable = red_line();
    for hour in 7..12 {
        for tens in 0..6 {
            let at = format!("{hour}:{tens}");
            let seven = format!("ash {at}0, market {at}5");
            let nine = format!("market {at}0, elm {at}9");
            timetable = timetable.trip(&format!("7 at {at}0"), "7", 0, &seven);
            timetable = timetable.trip(&format!("9 at {at}0"), "9", 0, &nine);
        }
    }
    let mut t = at_eight(timetable);
    t.lists(&[cut()]).run(2);
    assert_eq!(t.cancels(&["7 at 11:10"]).routes_round(), ["7", "9"]);
    for trip in ["7 at 8:10", "9 at 8:20"] {
        assert!(t.cancels(&[trip]).routes_round().is_empty(), "{trip}");
    }
}

#[test]
fn nothing_is_clear_while_the_feed_fails() {
    let mut t = at_eight(red_line());
    let verdicts = |t: &Timeline| {
        let [of_line, of_ride] = [line("Red"), ash_to_elm()].map(|leg| t.page(leg).verdict);
        [t.on_the_board("Red"), of_line, of_ride]
    };
    assert_eq!(verdicts(t.run(2)), [Verdict::Clear; 3]);
    assert_eq!(verdicts(t.fails().run(1)), [Verdict::Unknown; 3]);
    assert_eq!(verdicts(t.run(60)), [Verdict::Unknown; 3]);
    assert_eq!(verdicts(t.lists(&[]).run(1)), [Verdict::Clear; 3]);
}

#[test]
fn a_suspension_stands_while_the_feed_fails_and_other_lines_are_unknown() {
    let mut t = at_eight(with_two_buses());
    t.lists(&[cut()]).run(2).fails().run(2);
    assert_eq!(t.on_the_board("Red"), Verdict::Disrupted);
    assert_eq!(t.on_the_board("7"), Verdict::Unknown);
}

#[test]
fn a_cancelled_trip_counts_against_its_line_until_it_would_have_arrived() {
    let mut t = at_eight(with_two_buses());
    t.run(2).cancels(&["seven"]);
    assert_eq!(t.on_the_board("7"), Verdict::Disrupted);
    assert_eq!(t.page(line("7")).verdict, Verdict::Disrupted);
    assert_eq!(t.on_the_board("9"), Verdict::Clear);

    t.until("Mon 2 Mar 08:16").cancels(&["seven"]);
    assert_eq!(t.on_the_board("7"), Verdict::Clear);
}
