//! How late a person's own train must make them before they are told.

use super::intent::{Order, Setting, Target};
use crate::conversation::read::{Cue, Item, Length, Sentence};

use Cue::*;

#[rustfmt::skip]
const IGNORED: [Cue; 22] = [
    Tell, Follow, Alerts, About, If, Is, Trouble, Vehicle, Commute, Travel, Arrive, Fine, At, To,
    Only, Also, Now, ForGood, Change, MakeIt, With, Ask,
];
const DENIALS: [Cue; 6] = [Not, Remove, Skip, Off, Pause, Mute];
const OF_LATENESS: [&str; 6] = ["late", "lateness", "delay", "delays", "delayed", "lose"];
const VEHICLES: [&str; 5] = ["train", "trains", "bus", "tram", "ferry"];

pub fn read(mut sentence: Sentence) -> Option<Order> {
    let target = Target::take(&mut sentence);
    // "Tell me about the Red Line if it is 5 minutes late" may add a commute.
    let may_add = sentence.has(Follow) && sentence.has_word(&["follow", "watch", "track"]);
    if may_add || target.names.len() > 1 {
        return None;
    }
    let setting = match sentence.take_each(Item::length)[..] {
        [Length::Minutes(minutes)] => threshold(&mut sentence, minutes)?,
        [] if target.names.is_empty() && target.operator.is_none() => switch(&mut sentence)?,
        _ => return None,
    };
    let is_read = sentence.has_only(&IGNORED);
    is_read.then(|| Order::Set(target, vec![setting]))
}

/// "Tell me if I'll be 5 minutes late", and "ignore delays under 15 minutes".
fn threshold(sentence: &mut Sentence, minutes: i64) -> Option<Setting> {
    if sentence.has_word(&["lose"]) && !sentence.has_word(&["stop"]) {
        sentence.take(&[Remove]);
    }
    let is_denied = sentence.take(&DENIALS);
    let is_under = sentence.take(&[Under]);
    sentence.take(&[Over]);
    let hedges = sentence.take_each(|it| it.is(Hedge).then_some(())).len();
    let says_unless = sentence.has_word(&["unless"]);
    if hedges > usize::from(says_unless) {
        return None;
    }
    let names_what_is_left_out = is_under || says_unless;
    // "I'm running 10 minutes late" is news.
    let is_asked = is_denied || asks_to_be_told(sentence) || opens_with_the_key(sentence);
    let is_sound = is_denied == names_what_is_left_out && sentence.has_word(&OF_LATENESS);
    (is_asked && is_sound).then_some(Setting::LateMinutes(minutes))
}

/// "Don't tell me about my train", "late off", and "tell me about my train again".
fn switch(sentence: &mut Sentence) -> Option<Setting> {
    let words = Vec::from_iter(sentence.words());
    let is_a_vehicle = |pair: &[&str], first: &str| pair[0] == first && VEHICLES.contains(&pair[1]);
    let names_own_train = words.windows(2).any(|pair| is_a_vehicle(pair, "my"));
    let names_late_trains = words.windows(2).any(|pair| is_a_vehicle(pair, "late"));
    let is_about_trains = names_late_trains
        || (names_own_train && sentence.has_any(&[About, Trouble]))
        || (sentence.has_word(&["late"]) && sentence.has_any(&[If, Alerts]));
    let is_the_key = matches!(words[..], ["late", "on" | "off" | "default" | "normal"]);
    if !(is_the_key || (is_about_trains && asks_to_be_told(sentence))) {
        return None;
    }
    let denials = sentence.take_each(|it| it.is_any(&DENIALS).then_some(()));
    let resumes = sentence.take(&[Resume, Normal]);
    // "Tell me if my train is late" asks how it is running.
    let is_lasting = is_the_key || resumes || sentence.has_word(&["again", "when", "whenever"]);
    match denials.len() {
        0 if is_lasting => Some(Setting::UsualLate),
        1 if !resumes && !sentence.has_word(&["unless"]) => Some(Setting::NeverLate),
        _ => None,
    }
}

fn asks_to_be_told(sentence: &Sentence) -> bool {
    sentence.has_any(&[Tell, Follow, Alerts, Only])
}

/// "Late 5m", and "set late to 5 minutes".
fn opens_with_the_key(sentence: &Sentence) -> bool {
    let words = Vec::from_iter(sentence.words());
    match words[..] {
        ["late", next, ..] => next.starts_with(|it: char| it.is_ascii_digit()),
        ["set" | "change" | "make", "late", ..] => true,
        _ => false,
    }
}
