//! libpq's connection options. Each comes from the connection string, or else from its variable.

use std::collections::HashMap;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};
use linewatch_core::transit::text;

use super::connection_string::{is_name, split};

/// Looks a variable up.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Each option with its variable, if it has one.
const HONOURED: [(&str, &str); 32] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("dbname", "PGDATABASE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("fallback_application_name", ""),
    ("client_encoding", ""),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("sslmode", "PGSSLMODE"),
    ("requiressl", "PGREQUIRESSL"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslsni", "PGSSLSNI"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslcompression", "PGSSLCOMPRESSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    ("keepalives_retries", ""),
    ("tcp_user_timeout", ""),
];

/// To ignore one of these could mean another server, or less security, than was asked for.
const REFUSED: [(&str, &str); 10] = [
    ("service", "PGSERVICE"),
    ("passfile", "PGPASSFILE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslpassword", ""),
    ("requirepeer", "PGREQUIREPEER"),
    ("require_auth", "PGREQUIREAUTH"),
    ("krbsrvname", "PGKRBSRVNAME"),
    ("gsslib", "PGGSSLIB"),
    ("replication", ""),
];

fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    HONOURED.into_iter().chain(REFUSED)
}

pub fn is_option(name: &str) -> bool {
    all().any(|(known, _)| known == name)
}

pub struct Options {
    given: HashMap<&'static str, Given>,
    home: Option<PathBuf>,
}

struct Given {
    value: String,
    /// `None` if it came from the connection string.
    variable: Option<&'static str>,
}

impl Options {
    pub fn read(written: &str, variables: Variables) -> Result<Self> {
        let lookup = |name: &str| variables(name).filter(|value| !value.is_empty());
        let mut given = HashMap::new();
        for (name, variable) in all().filter(|(_, variable)| !variable.is_empty()) {
            if let Some(value) = lookup(variable) {
                let variable = Some(variable);
                given.insert(name, Given { value, variable });
            }
        }
        for (name, value) in split(written)? {
            let variable = None;
            given.insert(known_name(&name)?, Given { value, variable });
        }
        let home = lookup("HOME").map(PathBuf::from);
        let options = Self { given, home };
        for (name, _) in REFUSED {
            let label = options.label(name);
            ensure!(options.get(name).is_none(), "{label} is not supported");
        }
        Ok(options)
    }

    /// An empty value stands for the default.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.given.get(name)?.value.as_str();
        (!value.is_empty()).then_some(value)
    }

    /// How an error names the option.
    pub fn label(&self, name: &str) -> String {
        match self.given.get(name).and_then(|given| given.variable) {
            Some(variable) => format!("`{name}`, from {variable},"),
            None => format!("`{name}`"),
        }
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        let items = self.get(name).into_iter().flat_map(|it| it.split(','));
        items.map(str::trim).collect()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let number = self.get(name).map(|value| value.trim().parse());
        let invalid = |_| anyhow!("{} must be a whole number", self.label(name));
        number.transpose().map_err(invalid)
    }

    /// Refuses any value but those `allowed`.
    pub fn one_of(&self, name: &str, allowed: &[&str]) -> Result<Option<&str>> {
        let Some(given) = self.given.get(name) else {
            return Ok(None);
        };
        if !allowed.contains(&given.value.as_str()) {
            let allowed = allowed.join(", ");
            bail!("{} takes only these values: {allowed}", self.label(name));
        }
        Ok(Some(&given.value))
    }

    /// The file that the option names, or else `~/.postgresql/DEFAULT` if that exists.
    pub fn file(&self, name: &str, default: &str) -> Option<PathBuf> {
        if let Some(path) = self.get(name) {
            return Some(path.into());
        }
        let path = self.home.as_ref()?.join(".postgresql").join(default);
        path.exists().then_some(path)
    }
}

fn known_name(written: &str) -> Result<&'static str> {
    if let Some((name, _)) = all().find(|(name, _)| *name == written) {
        return Ok(name);
    }
    ensure!(is_name(written), "a parameter's name is not valid");
    let hint = text::did_you_mean(written, HONOURED.map(|(name, _)| name));
    bail!("there is no option `{written}`{hint}")
}
