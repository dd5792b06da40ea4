//! The keys of a subscription.

    use super::Spec;
use crate::transit::Zone;

    fn spec(keys: &str) -> Spec {
        toml::from_str(&format!("destination = 'me'\noperator = 'metro'\n{keys}")).unwrap()
    }

    fn key(keys: &str) -> String {
        spec(keys).content_key()
    }

    #[test]
    fn a_default_that_is_written_out_keeps_the_content_key() {
        for keys in [
            "lead = '30m'",
            "lead = '1800s'",
            "operator_wide = true",
            "briefing_at = '16:00'",
        ] {
            assert_eq!(key(keys), key(""), "{keys}");
        }
        for keys in [
            "lead = '0s'",
            "operator_wide = false",
            "briefing_at = '17:00'",
            "language = 'fr'",
            "level = 'major'",
        ] {
            assert_ne!(key(keys), key(""), "{keys}");
        }
    }

    #[test]
    fn every_key_counts_towards_the_content_key_which_stays_the_same_between_releases() {
        let every_key = "
            routes = ['Red']
            stops = ['Cedar']
            from = 'Ash'
            to = 'Elm'
            direction = 1
            when = ['weekdays 07:30-09:30', '2027-01-09']
            lead = '90m'
            timezone = 'America/New_York'
            briefing_at = '17:15'
            accessibility = true
            include = ['parking']
            operator_wide = false
            min_effect = 'delays'
            min_severity = 'warning'
            exclude = ['ball game']
            paused_until = '2027-01-11'
            mute = ['7k2m9qd41xfe']";
        for line in every_key.lines().skip(1) {
            assert_ne!(key(line), key(""), "{line}");
        }
        assert_eq!(key(every_key), "2f37dd3308153788");
    }

    #[test]
    fn it_is_over_once_its_last_dated_window_has_closed_in_its_own_zone() {
        let is_over = |keys: &str| spec(keys).is_over(Some(&Zone::UTC), crate::fixtures::minute(0));
        assert!(is_over("when = ['2025-03-02', '2026-03-02 07:00-08:00']"));
        assert!(!is_over(
            "when = ['2026-03-02 07:00-08:00']\ntimezone = 'America/New_York'"
        ));
        for keys in ["", "when = ['2026-03-02']", "when = ['2025-03-02', 'sun']"] {
            assert!(!is_over(keys), "{keys}");
        }
    }

    #[test]
    fn values_that_choose_nothing_are_refused() {
        for (key, value) in [
            ("include", "['parking', 'service']"),
            ("min_effect", "'unknown'"),
            ("min_effect", "'other-effect'"),
            ("min_severity", "'unknown'"),
        ] {
            assert_eq!(
                spec(&format!("{key} = {value}"))
                    .check()
                    .map_err(|(key, _)| key),
                Err(key.to_owned())
            );
        }
        assert_eq!(
            spec("include = ['bikes']\nmin_effect = 'no-effect'\nmin_severity = 'info'").check(),
            Ok(())
        );
    }
