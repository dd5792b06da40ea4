//! Finds the host that takes writes, and finds it again after a failover.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use tokio::net::lookup_host;
use tokio::runtime::Handle;
use tokio::time::timeout;
use tokio_postgres::Client;

use super::dial::{Connection, Login, Role, dial};
use super::settings::{Host, Settings, Wanted};

/// Makes the connections of all of a process's pools.
#[derive(Clone)]
pub struct Hosts {
    settings: Arc<Settings>,
    /// For each address, with TLS and the login.
    timeout: Duration,
    state: Arc<Mutex<State>>,
    /// Drives every connection, so that a busy HTTP thread delays no query of the actors.
    runtime: Option<Handle>,
}

#[derive(Default)]
struct State {
    /// Rises when the server is lost. No connection of an earlier round is used again.
    round: u64,
    /// Where writes were last taken.
    writable: Option<Place>,
    /// The round in which `writable` was found. In that round it is tried first, so that a host
    /// that hangs delays one connection and not each.
    found_in: u64,
    has_warned_of_clear_text: bool,
}

type Place = (Host, Option<IpAddr>);

pub struct Pooled {
    connection: Connection,
    /// `None` if the server takes no writes. The hosts are then tried again for the next use.
    round: Option<u64>,
    hosts: Hosts,
}

impl Pooled {
    pub fn client(&self) -> &Client {
        &self.connection.client
    }

    /// The server has gone, hangs or has turned read-only, so its other connections are no better.
    pub fn report_server_lost(&self) {
        let mut state = self.hosts.state();
        if self.round == Some(state.round) {
            state.round += 1;
        }
    }
}

impl Hosts {
    pub fn new(settings: Settings, default_timeout: Duration) -> Self {
        Self {
            timeout: settings.connect_timeout.unwrap_or(default_timeout),
            settings: Arc::new(settings),
            state: Arc::default(),
            runtime: Handle::try_current().ok(),
        }
    }

    pub fn time_for_all(&self) -> Duration {
        self.timeout * self.settings.hosts.len() as u32
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first host that takes writes, or else the first that `target_session_attrs` allows.
    async fn search(&self) -> Result<(Login, Place)> {
        let mut hosts = self.settings.hosts.clone();
        if self.settings.shuffles_hosts {
            fastrand::shuffle(&mut hosts);
        }
        let mut read_only = None;
        let mut failures = Vec::new();
        for host in hosts {
            let addresses = self.addresses(&host).await;
            let addresses = addresses.inspect_err(|why| failures.push(format!("{host}: {why:#}")));
            for address in addresses.unwrap_or_default() {
                let place = (host.clone(), address);
                match self.log_in(&place).await {
                    Ok(login) if login.role == Role::Writable => return Ok((login, place)),
                    Ok(login) => read_only = read_only.or(Some((login, place))),
                    Err(why) => failures.push(format!("{host}: {why:#}")),
                }
            }
        }
        failures.dedup();
        read_only.ok_or_else(|| anyhow!(failures.join("; ")))
    }

    async fn addresses(&self, host: &Host) -> Result<Vec<Option<IpAddr>>> {
        if host.is_socket() || host.address.is_some() {
            return Ok(vec![host.address]);
        }
        let lookup = timeout(self.timeout, lookup_host((host.name.as_str(), host.port))).await;
        let found = lookup.ok().and_then(Result::ok);
        let found = found.context("the host name could not be resolved")?;
        Ok(found.map(|address| Some(address.ip())).collect())
    }

    async fn log_in(&self, (host, address): &Place) -> Result<Login> {
        let attempt = Box::pin(dial(&self.settings, host, *address));
        let login = timeout(self.timeout, attempt).await;
        let login = login.map_err(|_| anyhow!("timed out after {:?}", self.timeout))??;
        let what = match (login.role, self.settings.wanted) {
            (Role::Standby, Wanted::Primary | Wanted::ReadWrite) => "a read-only standby",
            (Role::ReadOnly, Wanted::ReadWrite) => "read-only",
            _ => return Ok(login),
        };
        Err(anyhow!(
            "the server is {what}, which `target_session_attrs` rules out"
        ))
    }

    async fn log_in_as_before(&self) -> Option<(Login, Place)> {
        let (place, round) = {
            let state = self.state();
            let is_current = state.found_in == state.round;
            (state.writable.clone().filter(|_| is_current)?, state.round)
        };
        // With one host, the search that follows a failure would only repeat it.
        if self.settings.hosts.len() == 1 {
            return None;
        }
        let login = self.log_in(&place).await.ok();
        let login = login.filter(|login| login.role == Role::Writable);
        let mut state = self.state();
        if login.is_none() && state.round == round {
            state.round += 1;
        }
        Some((login?, place))
    }

    async fn connect(self) -> Result<Pooled> {
        let (login, place) = match self.log_in_as_before().await {
            Some(found) => found,
            None => self.search().await?,
        };
        Ok(self.admit(login, place))
    }

    fn admit(&self, login: Login, place: Place) -> Pooled {
        let mut state = self.state();
        let host = &place.0;
        if login.gave_up_tls && !state.has_warned_of_clear_text {
            state.has_warned_of_clear_text = true;
            tracing::warn!("the database at {host} refuses a login over TLS, so none is used");
        }
        let is_writable = login.role == Role::Writable;
        if is_writable {
            if state.writable.as_ref().is_some_and(|last| last.0 != *host) {
                tracing::warn!("the database is now at {host}");
                state.round += 1;
            }
            state.writable = Some(place);
            state.found_in = state.round;
        }
        Pooled {
            connection: login.connection,
            round: is_writable.then_some(state.round),
            hosts: self.clone(),
        }
    }
}

impl Manager for Hosts {
    type Type = Pooled;
    type Error = anyhow::Error;

    async fn create(&self) -> Result<Pooled> {
        let runtime = self.runtime.clone().unwrap_or_else(Handle::current);
        runtime.spawn(self.clone().connect()).await?
    }

    async fn recycle(&self, pooled: &mut Pooled, _: &Metrics) -> RecycleResult<Self::Error> {
        if pooled.client().is_closed() {
            pooled.report_server_lost();
        }
        if pooled.round != Some(self.state().round) {
            return Err(RecycleError::message("its server may have been replaced"));
        }
        Ok(())
    }
}
