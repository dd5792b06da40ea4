//! Which subscriptions an `unsubscribe` means. Pure.

use linewatch_core::transit::text;

use super::Commute;

const FILLERS: [&str; 6] = ["from", "the", "my", "bus", "route", "line"];

/// Several, if it is not clear: "1" may be the first on the list, or bus 1. "#1" and "bus 1" are clear.
pub fn choose<'a>(which: &str, commutes: &'a [Commute]) -> Vec<&'a Commute> {
    let wanted = text::fold(which);
    let position = wanted.parse::<usize>().ok();
    let names = |commute: &Commute| {
        // The digits of a time or of a pause's date are no route's.
        let described = commute
            .description
            .split(", paused until")
            .next()
            .unwrap_or_default();
        let is_time = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_digit()) && word.contains([':', '-'])
        };
        let words: Vec<&str> = described
            .split(' ')
            .filter(|word| which.contains(':') || !is_time(word))
            .collect();
        text::fold(&format!("{} {}", commute.operator, words.join(" ")))
    };
    let is_named = |commute: &Commute| {
        let names = names(commute);
        let mut words = text::words(&wanted)
            .filter(|word| !FILLERS.contains(word))
            .peekable();
        (words.peek().is_some() || wanted.is_empty())
            && words.all(|word| text::has_phrase(&names, word))
    };
    let is_meant = |(number, commute): &(usize, &Commute)| {
        wanted == "all"
            || commute.id == wanted
            || position == Some(*number)
            || (!which.starts_with('#') && is_named(commute))
    };
    (1..)
        .zip(commutes)
        .filter(is_meant)
        .map(|(_, commute)| commute)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_a_place_on_the_list_or_a_route_and_never_a_time() {
        let commutes = [
            ("a", "Metro: Red Line, mon-fri 07:30-17:00"),
            ("b", "Metro: 1, at any time"),
            ("c", "Metro: 66, at any time"),
        ];
        let commutes = commutes.map(|(id, description)| Commute {
            id: id.into(),
            operator: "metro".into(),
            description: description.into(),
            zone: "UTC".parse().unwrap(),
            status: Vec::new(),
        });
        let cases = [
            ("66", "c"),
            ("1", "ab"),
            ("#1", "a"),
            ("bus 1", "b"),
            ("2", "b"),
            ("30", ""),
            ("from the red line", "a"),
            ("bus", ""),
            ("all", "abc"),
        ];
        for (typed, meant) in cases {
            assert_eq!(
                choose(typed, &commutes)
                    .iter()
                    .map(|each| each.id.as_str())
                    .collect::<String>(),
                meant,
                "{typed}"
            );
        }
    }
}
