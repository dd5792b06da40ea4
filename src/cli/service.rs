//! `linewatch run`: starts the database, the actors and the server, and runs until a signal.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use actix::Actor;
use linewatch_actors::{Drain, Reload, Supervisor};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::reload::Watcher;
use super::{database, zones};
use crate::app::send_thread::SendThread;
use crate::app::wiring::{self, Outside};
use crate::app::{App, Tasks};
use crate::channels::Channels;
use crate::config::{Config, ConfigError};
use crate::net;
use crate::{slack, web};

/// From the signal on, so it runs alongside the actors' drain.
const FINISH_COMMANDS_WITHIN: Duration = Duration::from_secs(6);

/// `file` is watched for changes, and `on_listening` hears the server's address.
pub async fn run(
    file: Option<&Path>,
    load: impl FnOnce() -> anyhow::Result<Config>,
    demo: Option<Arc<web::demo::Demo>>,
    on_listening: impl FnOnce(SocketAddr),
) -> anyhow::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut stop = Box::pin(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    });
    // The watcher comes before the first read, so that no change falls between them.
    let mut watcher = Watcher::new(file)?;
    let config = Arc::new(load()?);
    zones::check_on_disk(&config).await?;
    for warning in config.warnings() {
        tracing::warn!("{warning}");
    }
    allow_many_connections();

    let listener = web::bind(config.server.listen)?;
    let address = listener.local_addr()?;
    let (db, private_server) = tokio::select! {
        started = database::start(&config) => started?,
        () = &mut stop => return Ok(()),
    };
    let client = net::client()?;
    let channels = Channels::new(client.clone());
    let (current_config, configs) = watch::channel(config.clone());
    let outside = Outside {
        client: client.clone(),
        channels: channels.clone(),
        send_thread: SendThread::start()?,
        configs: configs.clone(),
    };
    let ports = wiring::ports(db.clone(), outside, private_server.is_some())?;
    let lease = config.cluster.lease.get();
    let supervisor = Supervisor::new(ports, lease, config.database.retention());
    let mut refusal = supervisor.refusal();
    let supervisor = supervisor.start();
    let app = Arc::new(App {
        db,
        client,
        channels,
        configs,
        supervisor: supervisor.clone(),
        is_demo: demo.is_some(),
        tasks: Tasks::default(),
    });
    let socket_mode = actix_rt::spawn(slack::run_socket_mode(app.clone()));
    actix_rt::spawn(slack::track_bot_workspace(app.clone()));
    actix_rt::spawn(web::serve(listener, app.clone(), demo)?);
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        "listening on http://{address}"
    );
    on_listening(address);

    loop {
        tokio::select! {
            reloaded = watcher.next(&app) => {
                database::note_reload(&reloaded);
                current_config.send_replace(Arc::new(reloaded));
                supervisor.send(Reload).await?;
            }
            () = &mut stop => break,
            Ok(()) = refusal.changed() => break,
        }
    }
    tracing::info!("draining");
    socket_mode.abort();
    let deadline = Instant::now() + FINISH_COMMANDS_WITHIN;
    supervisor.send(Drain).await?;
    if timeout_at(deadline, app.tasks.all_finished())
        .await
        .is_err()
    {
        tracing::warn!("a chat command was still being answered");
    }
    drop(private_server);
    if let Some(why) = refusal.borrow().clone() {
        return Err(ConfigError(why).into());
    }
    tracing::info!("stopped");
    Ok(())
}

/// Each feed and each delivery takes a socket, and the usual soft limit is 1,024 or less.
fn allow_many_connections() {
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else {
        return;
    };
    // macOS refuses more than 10,240, whatever it gives as the hard limit.
    for wanted in [65_536, 10_240] {
        if setrlimit(Resource::RLIMIT_NOFILE, hard.min(wanted).max(soft), hard).is_ok() {
            return;
        }
    }
}
