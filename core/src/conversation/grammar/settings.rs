//! How a person wants to be told: how much, how early, in what language.

use super::intent::{Order, Setting, Target};
use crate::commute::{DAILY, Level, WEEKDAYS};
use crate::conversation::read::{Cue, Item, Length, Names, Sentence};

use Cue::*;

const OF_TELLING: [Cue; 18] = [
    Tell, Follow, Alerts, About, Change, MakeIt, To, Only, Also, Now, ForGood, Commute, With, If,
    Is, Trouble, Show, Vehicle,
];
const MORE_LEAD_MINUTES: i64 = 30;

pub fn read(mut sentence: Sentence) -> Option<Order> {
    let mut settings = Vec::from_iter(report(&mut sentence).or_else(|| lead(&mut sentence)));
    settings.extend(take(&mut sentence));
    if sentence.has_word(&["get", "getting"]) && settings == [Setting::Quieter] {
        sentence.take(&[Travel]);
    }
    let target = Target::take(&mut sentence);
    // "Follow the Red Line, major only" adds a commute, and "major delays on the Red Line" is news.
    let names_a_place = !target.names.is_empty() || target.operator.is_some();
    let adds = names_a_place && (sentence.has(Follow) || target.names.len() > 1);
    let asks = sentence.has_any(&[Only, Tell, Follow, Alerts, Change, MakeIt]);
    let is_news =
        sentence.has_any(&[Is, Trouble]) && !asks && !settings.contains(&Setting::Quieter);
    let is_read = !settings.is_empty() && sentence.has_only(&OF_TELLING) && !adds && !is_news;
    is_read.then_some(Order::Set(target, settings))
}

/// Takes the settings that can be said in passing, also with a new commute.
pub fn take(sentence: &mut Sentence) -> Vec<Setting> {
    let mut settings = Vec::from_iter(level(sentence));
    settings.extend(sentence.take_each(|item| match item {
        Item::Language(language) => Some(Setting::Language(Some(language.clone()))),
        Item::Zone(zone) => Some(Setting::Zone(Some(zone.clone()))),
        Item::Cue(MyZone) => Some(Setting::Zone(None)),
        _ => None,
    }));
    if settings.iter().any(|it| matches!(it, Setting::Language(_))) {
        sentence.take(&[Language]);
    }
    let denials = [Not, Remove, Unsubscribe, Skip, Except, Off];
    if let Some(is_denied) = take_with_denial(sentence, Lifts, &denials) {
        settings.push(Setting::Lifts(!is_denied));
        sentence.take(&[Travel]);
    }
    let says_more = sentence.has_any(&[Also, Tell, Travel, Follow]) || sentence.has_any(&denials);
    if says_more && let Some(is_denied) = take_with_denial(sentence, Holidays, &denials) {
        settings.push(Setting::SkipsHolidays(is_denied));
        sentence.take(&[Travel]);
    }
    settings
}

/// Removes the cue, and the one denial that leads to it, if any. `None` if the cue is not there.
fn take_with_denial(sentence: &mut Sentence, cue: Cue, denials: &[Cue]) -> Option<bool> {
    let at = sentence.items.iter().position(|item| item.is(cue))?;
    let is_between = |it: &Item| it.is_any(&[Tell, Follow, About, Alerts, Travel, With]);
    let before = sentence.items[..at].iter().rposition(|it| !is_between(it));
    let denial = before.filter(|it| sentence.items[*it].is_any(denials));
    denial.inspect(|at| drop(sentence.items.remove(*at)));
    sentence.take(&[cue]);
    Some(denial.is_some())
}

fn level(sentence: &mut Sentence) -> Option<Setting> {
    let said = [Major, Minor, Normal, Quieter, Louder, Everything];
    let is_all_alerts = sentence.has(All) && sentence.has_any(&[Alerts, Trouble]);
    let found = Vec::from_iter(said.into_iter().filter(|cue| sentence.has(*cue)));
    let setting = match found[..] {
        [Major] | [Major, Quieter] => Setting::Level(Level::Major),
        [Minor] | [Minor, Quieter] => {
            let denials = [Not, Remove, Skip, Quieter];
            match take_with_denial(sentence, Minor, &denials)? {
                true => Setting::Level(Level::Major),
                false => Setting::Level(Level::Everything),
            }
        }
        [Normal] => Setting::Level(Level::Normal),
        [Quieter] => Setting::Quieter,
        [Louder] => Setting::Louder,
        [Everything] | [Louder, Everything] | [Minor, Everything] => {
            Setting::Level(Level::Everything)
        }
        [] if is_all_alerts && sentence.take(&[All]) => Setting::Level(Level::Everything),
        _ => return None,
    };
    sentence.take(&said);
    if sentence.take(&[Level]) {
        sentence.take(&[Trouble]);
    }
    Some(setting)
}

/// "Tell me every morning at 7:15", and "stop the morning message".
fn report(sentence: &mut Sentence) -> Option<Setting> {
    let mut rest = sentence.clone();
    let hours = rest.take_each(Item::hours);
    let is_named = rest.take(&[Report]);
    let is_asked = rest.take(&[Tell])
        || rest.has_word(&["alert", "notify"])
        || (rest.has(Status) && rest.has(Every));
    let is_denied = rest.take(&[Not, Remove, Unsubscribe, Pause]);
    rest.take_each(|it| matches!(it, Item::Weekly(DAILY | WEEKDAYS)).then_some(()));
    let is_morning = rest.take(&[Morning]);
    rest.take(&[Every, At, Ask, Status, Fine, Okay, Before, Follow, Alerts]);
    let setting = match hours[..] {
        [] if is_denied && (is_named || (is_asked && is_morning)) => Setting::Report(None),
        [hours] if (is_named || is_asked) && !is_denied && hours.ends().is_none() => {
            Setting::Report(Some(hours))
        }
        _ => return None,
    };
    *sentence = rest;
    Some(setting)
}

/// "Warn me an hour before", and "tell me earlier".
fn lead(sentence: &mut Sentence) -> Option<Setting> {
    let mut rest = sentence.clone();
    let is_about_telling = rest.has_any(&[Tell, Follow, Alerts, Before]);
    let lengths = rest.take_each(Item::length);
    let is_earlier = rest.take(&[Earlier]);
    let is_before = rest.take(&[Before]);
    let setting = match lengths[..] {
        _ if !is_about_telling => return None,
        [Length::Minutes(minutes)] if is_earlier => Setting::MoreLeadMinutes(minutes),
        [Length::Minutes(minutes)] if is_before => Setting::LeadMinutes(minutes),
        [] if is_earlier => Setting::MoreLeadMinutes(MORE_LEAD_MINUTES),
        _ => return None,
    };
    rest.take(&[Out, Travel]);
    *sentence = rest;
    Some(setting)
}

/// "Call it work", alone or at the end of a new commute. The name may be any words.
pub fn with_name(whole: &Sentence, names: Names) -> Option<Vec<Order>> {
    let mut before = Sentence::read(whole.words_before(CallIt)?, names).without_filler();
    let mut name = whole.words_after(CallIt)?;
    if let Some((which, new)) = name.split_once(" to ").filter(|_| before.items.is_empty()) {
        before = Sentence::read(which, names).without_filler();
        name = new;
    }
    let name = name.trim_matches(['"', '.', '!', ' ']);
    let is_an_idiom = ["", "a day", "off", "a night"].contains(&name.to_lowercase().as_str());
    let setting = Some(Setting::Name(name.to_owned())).filter(|_| !is_an_idiom)?;
    if let Some(Order::Add(mut request)) = super::add::read(before.clone()) {
        request.settings.push(setting);
        return Some(vec![Order::Add(request)]);
    }
    let target = Target::take(&mut before);
    before
        .has_only(&[Commute])
        .then(|| vec![Order::Set(target, vec![setting])])
}
