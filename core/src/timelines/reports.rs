//! The message before leaving.

use insta::assert_snapshot;

use super::harness::{Timeline, WEBHOOK, delay, shuttles};
use crate::commute::{Subject, Verdict};

const REPORTED: &str = "
    from = 'Ash'
    to = 'Elm'
    when = ['weekdays 08:00-09:00']
    report_at = '07:15'";

fn verdicts(t: &Timeline) -> Vec<Verdict> {
    let verdict = |subject: &Subject| match subject {
        Subject::Report { outlook, .. } => Some(outlook.verdict),
        _ => None,
    };
    let subjects = t.sent.iter().map(|sent| &sent.message.subject);
    subjects.filter_map(verdict).collect()
}

#[test]
fn it_says_that_all_is_well_once_on_each_day_of_travel() {
    let keys = format!("{REPORTED}\nskip = ['2026-03-09']");
    let mut t = Timeline::new("Thu 5 Mar 06:00", &keys);
    assert_snapshot!(t.until("Tue 10 Mar 12:00").received(), @"
    Thu 5 Mar 07:15 EST → me
      ✅ Ash to Elm: No disruption is reported
    Fri 6 Mar 07:15 EST → me
      ✅ Ash to Elm: No disruption is reported
    Tue 10 Mar 07:15 EDT → me
      ✅ Ash to Elm: No disruption is reported
    ");
}

#[test]
fn it_is_left_out_in_a_pause() {
    let keys = format!("{REPORTED}\npaused_until = '2026-03-04'");
    let mut t = Timeline::new("Mon 2 Mar 06:00", &keys);
    assert_eq!(verdicts(t.until("Wed 4 Mar 07:00")), []);
    assert_eq!(verdicts(t.until("Wed 4 Mar 12:00")), [Verdict::Clear]);
}

#[test]
fn it_says_what_is_wrong() {
    let mut t = Timeline::new("Mon 2 Mar 07:00", &format!("{REPORTED}\nname = 'work'"));
    assert_snapshot!(t.lists(&[delay(25)]).run(20).received(), @"
    Mon 2 Mar 07:15 EST → me
      ⛔ work: Disrupted
      ⚠️ Red Line — Delays of about 25 minutes due to a signal problem at Cedar.
    ");
}

#[test]
fn its_verdict_is_for_the_time_of_travel() {
    let verdict = |alert| {
        let mut t = Timeline::new("Mon 2 Mar 07:00", REPORTED);
        verdicts(t.lists(&[alert]).run(20))
    };
    assert_eq!(verdict(delay(10)), [Verdict::Minor]);
    let in_the_window = shuttles("Mon 2 Mar 08:30", "Mon 2 Mar 12:00");
    assert_eq!(verdict(in_the_window), [Verdict::Disrupted]);
    let after_it = shuttles("Mon 2 Mar 10:00", "Mon 2 Mar 12:00");
    assert_eq!(verdict(after_it), [Verdict::Clear]);
}

#[test]
fn it_is_never_clear_while_the_feed_is_down() {
    let mut t = Timeline::new("Mon 2 Mar 07:00", REPORTED);
    assert_snapshot!(t.run(10).fails().run(10).received(), @"
    Mon 2 Mar 07:15 EST → me
      ⚠️ Ash to Elm: I cannot be sure
      Some of its alerts are out of reach, so no news does not mean good service.
    ");
}

#[test]
fn it_is_never_clear_with_a_leg_that_is_not_watched_or_not_found() {
    for second_leg in ["operator = 'ferry'", "from = 'Cedar', to = 'Nowhere'"] {
        let legs = format!("legs = [{{ from = 'Ash', to = 'Cedar' }}, {{ {second_leg} }}]");
        let mut t = Timeline::new("Mon 2 Mar 07:00", &format!("{legs}\nreport_at = '07:15'"));
        assert_eq!(verdicts(t.run(20)), [Verdict::Unknown], "{second_leg}");
    }
}

#[test]
fn one_that_is_over_an_hour_late_is_left_out() {
    let sent = |start| verdicts(Timeline::new(start, REPORTED).run(5)).len();
    assert_eq!([sent("Mon 2 Mar 08:10"), sent("Mon 2 Mar 08:20")], [1, 0]);
}

#[test]
fn a_webhook_gets_an_event() {
    let mut t = Timeline::of("Mon 2 Mar 07:00", &[("me", WEBHOOK, REPORTED)]);
    assert_snapshot!(t.run(60).received(), @r#"
    Mon 2 Mar 07:15 EST → me
      "subscription.report"
    "#);
}
