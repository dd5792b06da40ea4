//! The `--config` option that the commands share.

use std::env;
use std::path::PathBuf;

use crate::config::{self, Config, ConfigError, Part};

pub const VARIABLE: &str = "LINEWATCH_CONFIG";
pub const DEFAULT_PATH: &str = "linewatch.toml";

// clap would show a doc comment on either struct as the help of every command that has it.
#[derive(clap::Args)]
pub struct ConfigFile {
    /// The configuration file
    #[arg(long, short, value_name = "FILE", env = VARIABLE, default_value = DEFAULT_PATH)]
    pub config: PathBuf,
}

impl ConfigFile {
    pub fn load(&self) -> Result<Config, ConfigError> {
        config::load(&self.config)
    }

    pub fn load_part(&self, part: Part) -> Result<Config, ConfigError> {
        config::load_part(&self.config, part)
    }
}

// For commands that also work from the catalog alone.
#[derive(clap::Args)]
pub struct OptionalConfigFile {
    /// The configuration file [default: $LINEWATCH_CONFIG, else linewatch.toml, if there is one]
    #[arg(long, short, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl OptionalConfigFile {
    pub fn load_operators(&self) -> Result<Config, ConfigError> {
        self.load_part(Part::Operators)
    }

    pub fn load_part(&self, part: Part) -> Result<Config, ConfigError> {
        let usual = env::var_os(VARIABLE).map_or(DEFAULT_PATH.into(), PathBuf::from);
        match &self.config {
            Some(path) => config::load_part(path, part),
            // The container image sets the variable whether or not a file is mounted there.
            None if usual.exists() => config::load_part(&usual, part),
            None => Ok(config::without_file()),
        }
    }
}
