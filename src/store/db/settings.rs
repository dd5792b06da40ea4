//! What the connection options mean: which servers to try, and how to log in.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::unistd::{User, geteuid};
use tokio_postgres::config::ChannelBinding;

use super::options::{Options, Variables};
use super::tls::Tls;

const DEFAULT_PORT: u16 = 5432;
const SHORTEST_TIMEOUT: i32 = 2;

pub struct Settings {
    pub hosts: Vec<Host>,
    /// All that is the same for every host.
    pub login: tokio_postgres::Config,
    /// `None` with `sslmode=disable`, or if every host is a socket.
    pub tls: Option<Tls>,
    /// For each address. Unset, it is the lease, kept within 2 to 10 seconds.
    pub connect_timeout: Option<Duration>,
    pub wanted: Wanted,
    pub shuffles_hosts: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    /// A name, an address, or the folder of a socket.
    pub name: String,
    /// What to dial. With one, `name` is only for TLS.
    pub address: Option<IpAddr>,
    pub port: u16,
}

/// The values of `target_session_attrs` that can lead to a server that takes writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Any,
    Primary,
    ReadWrite,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.address.is_none() && self.name.starts_with('/')
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", self.name, self.port)
    }
}

impl Settings {
    pub fn read(written: &str, variables: Variables) -> Result<Self> {
        let options = Options::read(written, variables)?;
        // There is no GSSAPI to prefer, no TLS compression, and no text but UTF-8.
        options.one_of("gssencmode", &["disable", "prefer"])?;
        options.one_of("sslcompression", &["0", "1"])?;
        options.one_of(
            "client_encoding",
            &["UTF8", "utf8", "UTF-8", "utf-8", "auto"],
        )?;

        let hosts = hosts(&options)?;
        let attributes = ["any", "read-write", "primary"];
        let wanted = match options.one_of("target_session_attrs", &attributes)? {
            Some("read-write") => Wanted::ReadWrite,
            Some("primary") => Wanted::Primary,
            _ => Wanted::Any,
        };
        let seconds = options.number::<i32>("connect_timeout")?;
        let seconds = seconds.filter(|seconds| *seconds > 0);
        let order = options.one_of("load_balance_hosts", &["disable", "random"])?;
        Ok(Self {
            login: login(&options)?,
            tls: Tls::read(&options, &hosts)?,
            hosts,
            connect_timeout: seconds.map(|it| Duration::from_secs(it.max(SHORTEST_TIMEOUT) as u64)),
            wanted,
            shuffles_hosts: order == Some("random"),
        })
    }
}

fn hosts(options: &Options) -> Result<Vec<Host>> {
    let names = options.list("host");
    let addresses = options.list("hostaddr");
    let ports = options.list("port");
    let count = names.len().max(addresses.len()).max(1);
    ensure!(
        names.is_empty() || addresses.is_empty() || names.len() == addresses.len(),
        "{} must list one address for each `host`",
        options.label("hostaddr")
    );
    ensure!(
        ports.len() <= 1 || ports.len() == count,
        "{} must list one port, or one for each `host`",
        options.label("port")
    );

    let bad_address = || format!("{} must be an IP address", options.label("hostaddr"));
    let bad_port = || format!("{} must be from 1 to 65535", options.label("port"));
    let mut hosts = Vec::new();
    for index in 0..count {
        let address = item(&addresses, index);
        let name = item(&names, index).or(address);
        let name = name.unwrap_or_else(|| default_socket_folder());
        ensure!(
            name.starts_with('/') || !name.contains('@'),
            "`host` holds an `@`; in a password, write it as %40"
        );
        let address = address.map(|it| it.parse().ok().with_context(bad_address));
        let port = item(&ports, if ports.len() == 1 { 0 } else { index });
        let port = port.map_or(Some(DEFAULT_PORT), |port| port.parse().ok());
        hosts.push(Host {
            name: name.to_owned(),
            address: address.transpose()?,
            port: port.filter(|port| *port > 0).with_context(bad_port)?,
        });
    }
    Ok(hosts)
}

fn item<'a>(list: &[&'a str], index: usize) -> Option<&'a str> {
    list.get(index).copied().filter(|item| !item.is_empty())
}

/// That of Linux's packages, or else PostgreSQL's own.
fn default_socket_folder() -> &'static str {
    let packaged = "/var/run/postgresql";
    if Path::new(packaged).is_dir() {
        packaged
    } else {
        "/tmp"
    }
}

fn login(options: &Options) -> Result<tokio_postgres::Config> {
    let mut login = tokio_postgres::Config::new();
    let user = options.get("user").map(String::from);
    let user = user.or_else(|| Some(User::from_uid(geteuid()).ok()??.name));
    let user = user.context("there is no `user`, and this process's own has no name")?;
    login.dbname(options.get("dbname").unwrap_or(&user));
    login.user(user);
    if let Some(password) = options.get("password") {
        login.password(password);
    }
    if let Some(for_server) = options.get("options") {
        login.options(for_server);
    }
    let name = options.get("application_name");
    let name = name.or(options.get("fallback_application_name"));
    login.application_name(name.unwrap_or("linewatch"));
    let binding = options.one_of("channel_binding", &["disable", "prefer", "require"])?;
    login.channel_binding(match binding {
        Some("disable") => ChannelBinding::Disable,
        Some("require") => ChannelBinding::Require,
        _ => ChannelBinding::Prefer,
    });
    set_tcp_options(options, &mut login)?;
    Ok(login)
}

fn set_tcp_options(options: &Options, login: &mut tokio_postgres::Config) -> Result<()> {
    // Zero stands for the default.
    let positive = |name| anyhow::Ok(options.number::<u32>(name)?.filter(|number| *number > 0));
    login.keepalives(options.number::<u32>("keepalives")? != Some(0));
    if let Some(seconds) = positive("keepalives_idle")? {
        login.keepalives_idle(Duration::from_secs(seconds.into()));
    }
    if let Some(seconds) = positive("keepalives_interval")? {
        login.keepalives_interval(Duration::from_secs(seconds.into()));
    }
    if let Some(count) = positive("keepalives_count")?.or(positive("keepalives_retries")?) {
        login.keepalives_retries(count);
    }
    if let Some(milliseconds) = positive("tcp_user_timeout")? {
        login.tcp_user_timeout(Duration::from_millis(milliseconds.into()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(written: &str, variables: &[(&str, &str)]) -> Result<Settings> {
        let find = |name: &str| variables.iter().find(|it| it.0 == name);
        Settings::read(written, &|name| Some(find(name)?.1.to_owned()))
    }

    #[test]
    fn each_option_is_settled_by_itself() {
        let variables = [
            ("PGHOST", "other"),
            ("PGPORT", "6432"),
            ("PGUSER", "ann"),
            ("PGSSLMODE", "disable"),
            ("PGCONNECT_TIMEOUT", "1"),
        ];
        let settings = read("postgres://a,b?sslmode=require", &variables).unwrap();
        let hosts = Vec::from_iter(settings.hosts.iter().map(Host::to_string));
        assert_eq!(hosts, ["a port 6432", "b port 6432"]);
        assert_eq!(settings.login.get_dbname(), Some("ann"));
        assert_eq!(settings.connect_timeout, Some(Duration::from_secs(2)));
        assert!(settings.tls.is_some());
        assert!(read("host=a", &variables).unwrap().tls.is_none());
    }

    #[test]
    fn tcp_options_have_the_names_and_units_of_libpq() {
        let written = "host=a keepalives_count=3 keepalives_idle=7 tcp_user_timeout=1500";
        let login = read(written, &[]).unwrap().login;
        assert_eq!(login.get_keepalives_retries(), Some(3));
        assert_eq!(login.get_keepalives_idle(), Duration::from_secs(7));
        let timeout = Duration::from_millis(1500);
        assert_eq!(login.get_tcp_user_timeout(), Some(&timeout));
    }

    #[test]
    fn a_wrong_value_is_refused_by_its_name_and_not_repeated() {
        let names = "port hostaddr sslmode gssencmode channel_binding connect_timeout keepalives \
                     target_session_attrs sslcrl service ssl_min_protocol_version sslmod";
        for name in names.split(' ') {
            let error = read(&format!("host=a {name}=hunter2"), &[]).err().unwrap();
            let error = format!("{error:#}");
            assert!(error.contains(name) && !error.contains("hunter"), "{error}");
        }
        assert!(read("host=a,b,c port=1,2", &[]).is_err());
        assert!(read("host=a,b hostaddr=127.0.0.1", &[]).is_err());
    }
}
