//! Removes the names of icons, which some feeds leave where their website has a picture.

use std::ops::Range;
use std::sync::LazyLock;

use crate::language::{self, Found, Phrases, Word};

/// The MTA's older code for its wheelchair icon.
const ACCESSIBILITY_CODE: &str = "[ad]";
const MOST_WORDS_IN_BRACKETS: usize = 5;
/// An icon of a bus says nothing if the word for it follows this closely.
const NEARBY_WORDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Picture {
    Vehicle,
    Sign,
}

static ICON: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.icon"));
static ARTICLE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.article"));
static PICTURES: LazyLock<Phrases<Picture>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("wording.vehicle_icon", Picture::Vehicle),
        ("wording.sign_icon", Picture::Sign),
    ])
});

struct Icon {
    /// Indexes of its words.
    words: Range<usize>,
    /// In bytes, with its brackets.
    span: Range<usize>,
    picture: Option<Found<Picture>>,
}

pub fn without_icons(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(line_without_icons).collect();
    lines.join("\n").trim().to_owned()
}

fn line_without_icons(line: &str) -> String {
    let line = line.replace(ACCESSIBILITY_CODE, "");
    let words = language::read(&line);
    let mut kept = String::with_capacity(line.len());
    let mut copied = 0;
    for found in ICON.find(&words) {
        let at = found.words.start;
        let icon = in_brackets(&line, &words, at).or_else(|| bare(&line, &words, at));
        let Some(icon) = icon.filter(|icon| icon.span.start >= copied) else {
            continue;
        };
        kept.push_str(&line[copied..icon.span.start]);
        copied = icon.span.end;
        match word_it_stands_for(&icon, &words, &kept) {
            Some(span) => kept.push_str(&line[span]),
            None if line[copied..].starts_with([' ', '.', ',', ';', ':', ')']) => {
                kept.truncate(kept.trim_end().len());
            }
            None => {}
        }
    }
    kept.push_str(&line[copied..]);
    let pieces: Vec<&str> = kept.split(' ').filter(|piece| !piece.is_empty()).collect();
    pieces.join(" ")
}

/// "[any name icon]", "[icon: any name]" or "[icône ascenseur]", but not "[Icon Theatre]".
fn in_brackets(line: &str, words: &[Word], at: usize) -> Option<Icon> {
    let opens = |index: &usize| line[..words[*index].span.start].ends_with(['[', '(', '{']);
    let closes = |index: &usize| line[words[*index].span.end..].starts_with([']', ')', '}']);
    let first = (0..=at).rev().take(MOST_WORDS_IN_BRACKETS).find(opens)?;
    let last = (first..words.len())
        .take(MOST_WORDS_IN_BRACKETS)
        .find(closes)?;
    let span = words[first].span.start - 1..words[last].span.end + 1;
    let picture = (first..=last).find_map(|index| PICTURES.at(&words[..=last], index));
    let is_square = line[span.start..].starts_with('[');
    let is_lower_case = line[words[at].span.start..].starts_with(char::is_lowercase);
    let has_colon = line[words[at].span.end..].starts_with(':');
    let is_named_after = at == first && (is_lower_case || has_colon || picture.is_some());
    let is_icon = (at == last || is_named_after) && (is_square || picture.is_some());
    // "(see the wheelchair icon)" speaks of one.
    let is_sentence = last >= at && ARTICLE.is_in(&words[first..at]);
    (is_icon && !is_sentence).then_some(Icon {
        words: first..last + 1,
        span,
        picture,
    })
}

/// "shuttle bus icon" or "icono de ascensor". With no brackets, only known pictures count.
fn bare(line: &str, words: &[Word], at: usize) -> Option<Icon> {
    let named_before = (at.saturating_sub(3)..at)
        .filter_map(|index| PICTURES.at(&words[..at], index))
        .find(|picture| picture.words.end == at);
    // English puts the name first. Other languages may put it last, after a word such as "de".
    let named_after = || {
        let has_link_word = words.get(at + 1)?.plain.len() <= 2;
        let start = at + 1 + usize::from(has_link_word);
        PICTURES
            .at(words, start)
            .filter(|_| words[at].plain != "icon")
    };
    let picture = named_before.or_else(named_after)?;
    let first = picture.words.start.min(at);
    let last = (picture.words.end - 1).max(at);
    let span = words[first].span.start..words[last].span.end;

    let is_one_phrase = !line[span.clone()].contains(['.', ',', ':', ';', '[', ']', '(', ')']);
    let is_capitalised =
        |index: usize| line[words[index].span.start..].starts_with(char::is_uppercase);
    let is_a_place = is_capitalised(at) && !is_capitalised(first);
    let is_spoken_of = picture.meaning == Picture::Sign && follows_article(line, words, first);
    (is_one_phrase && !is_a_place && !is_spoken_of).then_some(Icon {
        words: first..last + 1,
        span,
        picture: Some(picture),
    })
}

/// "Look for the wheelchair icon". The "A" of "stand A" and "[A]" is no article.
fn follows_article(line: &str, words: &[Word], index: usize) -> bool {
    let Some(before) = index.checked_sub(1) else {
        return false;
    };
    let written = &line[words[before].span.start..words[index].span.start];
    let is_a_letter = written.len() == 2 && written.starts_with(char::is_uppercase);
    let is_joined = !written.contains(['.', ',', ']', ')', ':']);
    is_joined && !is_a_letter && ARTICLE.at(words, before).is_some()
}

/// In "take the [shuttle bus icon] instead", the sentence needs the name of the vehicle.
fn word_it_stands_for(icon: &Icon, words: &[Word], before: &str) -> Option<Range<usize>> {
    let picture = icon.picture.as_ref()?;
    let name = &words[picture.words.clone()];
    let noun = &name.last()?.plain;
    let mut following = words[icon.words.end..].iter().take(NEARBY_WORDS);
    let is_said_anyway = following.any(|word| word.plain.starts_with(noun.as_str()));
    let is_within_sentence = before.trim_end().ends_with(char::is_alphanumeric);
    let is_needed = picture.meaning == Picture::Vehicle && is_within_sentence && !is_said_anyway;
    is_needed.then_some(name.first()?.span.start..name.last()?.span.end)
}
