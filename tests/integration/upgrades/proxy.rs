//! An HTTP proxy that gives stand-ins URLs that are the same in each run.
//!
//! A dump knows a webhook, a feed and a timetable by its URL, and a stand-in's port varies. So each
//! gets a host that does not exist, and this leads there.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// By host, the address of its stand-in.
type Hosts = Arc<Mutex<HashMap<String, String>>>;

pub struct Proxy {
    pub url: String,
    hosts: Hosts,
}

impl Proxy {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let hosts = Hosts::default();
        let shared = hosts.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let hosts = shared.clone();
                thread::spawn(move || forward(client, &hosts));
            }
        });
        Self { url, hosts }
    }

    /// Gives a stand-in's `url` with the host `NAME.invalid`.
    pub fn name(&self, name: &str, url: &str) -> String {
        let host = format!("{name}.invalid");
        let address = authority(url);
        let mut hosts = self.hosts.lock().unwrap();
        hosts.insert(host.clone(), address.to_owned());
        url.replacen(address, &host, 1)
    }
}

/// Of a URL, or of a request line that has one.
fn authority(text: &str) -> &str {
    text.split('/').nth(2).unwrap_or_default()
}

/// A client keeps a connection for each host, so its first line says where all of it goes.
fn forward(mut client: TcpStream, hosts: &Hosts) -> io::Result<()> {
    let mut requests = BufReader::new(client.try_clone()?);
    let mut first_line = String::new();
    requests.read_line(&mut first_line)?;
    let address = hosts.lock().unwrap().get(authority(&first_line)).cloned();
    let mut server = TcpStream::connect(address.ok_or(io::ErrorKind::NotFound)?)?;
    server.write_all(first_line.as_bytes())?;

    let mut answers = server.try_clone()?;
    thread::spawn(move || {
        let _ = io::copy(&mut answers, &mut client);
        client.shutdown(Shutdown::Both)
    });
    let _ = io::copy(&mut requests, &mut server);
    server.shutdown(Shutdown::Both)
}
