//! Real PostgreSQL, started by the program's own code for private servers.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use linewatch::private_postgres::PrivateServer;
use tokio_postgres::{Client, NoTls, SimpleQueryMessage};

use super::config::Config;
use super::wait::block_on;
use super::{SECRET, scratch};

/// Never dropped: it stops by itself when the test process has gone.
static SHARED: LazyLock<Postgres> = LazyLock::new(|| {
    let postgres = Postgres::start();
    let (_, socket_dir) = postgres
        .url
        .split_once("?host=")
        .expect("the URL should name the socket's folder");
    scratch::remove_at_exit(socket_dir);
    postgres
});

/// A cluster. Only a test that stops the database needs one of its own.
pub struct Postgres {
    pub data_dir: PathBuf,
    pub url: String,
    running: Option<PrivateServer>,
}

impl Postgres {
    pub fn shared() -> &'static Self {
        &SHARED
    }

    pub fn start() -> Self {
        let data_dir = scratch::folder().join("data");
        let cluster = PrivateServer::start(&data_dir).expect("PostgreSQL should start");
        Self {
            data_dir,
            url: cluster.url(),
            running: Some(cluster),
        }
    }

    pub fn stop(&mut self) {
        self.running = None;
    }

    /// Comes back with the same data, at the same URL.
    pub fn start_again(&mut self) {
        self.running =
            Some(PrivateServer::start(&self.data_dir).expect("PostgreSQL should start again"));
    }

    /// Creates an empty database and returns its URL, with a password that is never asked for but
    /// could leak.
    pub fn create_database(&self) -> String {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test_{}", NEXT.fetch_add(1, Ordering::Relaxed));
        execute(
            &self.url,
            &format!("CREATE DATABASE {name} TEMPLATE template0"),
        );
        format!("{}&dbname={name}&password={SECRET}", self.url)
    }
}

/// Must be called inside `block_on`, whose runtime drives the connection.
pub async fn connect(url: &str) -> Client {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}

/// Runs statements, and returns the first column of their rows.
pub fn execute(url: &str, statements: &str) -> Vec<String> {
    let messages = block_on(async { connect(url).await.simple_query(statements).await.unwrap() });
    let first_column = |message: &SimpleQueryMessage| match message {
        SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
        _ => None,
    };
    messages.iter().filter_map(first_column).collect()
}

/// The same in the database that `config` names.
pub fn sql(config: &Config, statements: &str) -> Vec<String> {
    execute(&config.database_url(), statements)
}
