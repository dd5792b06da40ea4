//! The formats that a feed of alerts can be in.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Auto,
    GtfsRt,
    SiriSx,
    SiriGm,
    /// RSS or Atom
    #[serde(alias = "atom")]
    #[value(alias = "atom")]
    Rss,
    Cta,
    Tfl,
    Bart,
    Wmata,
    /// Any JSON, read by the operator's mapping
    Json,
}

impl Format {
    /// As the file writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::GtfsRt => "gtfs-rt",
            Self::SiriSx => "siri-sx",
            Self::SiriGm => "siri-gm",
            Self::Rss => "rss",
            Self::Cta => "cta",
            Self::Tfl => "tfl",
            Self::Bart => "bart",
            Self::Wmata => "wmata",
            Self::Json => "json",
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn each_name_is_read_back_by_the_file_and_the_command_line() {
        for &format in Format::value_variants() {
            let in_file: Format = serde_json::from_value(format.name().into()).unwrap();
            assert_eq!(in_file, format);
            assert_eq!(Format::from_str(format.name(), false), Ok(format));
        }
    }
}
