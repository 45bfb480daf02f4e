//! A stand-in for the model hub, on a port of this machine.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use keyhole_model::sha256;

#[derive(Default)]
pub struct State {
    /// By the last part of the address.
    pub files: HashMap<String, Vec<u8>>,
    /// How many of the next files break off halfway.
    pub failures: usize,
}

pub struct Hub {
    pub address: String,
    pub state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let state = hub.state.clone();
        std::thread::spawn(move || {
            listener
                .incoming()
                .for_each(|stream| answer(stream.unwrap(), &mut state.lock().unwrap()))
        });
        hub
    }

    pub fn put(&self, name: &str, bytes: Vec<u8>) {
        self.state.lock().unwrap().files.insert(name.to_owned(), bytes);
    }
}

fn answer(mut stream: TcpStream, state: &mut State) {
    let lines = BufReader::new(&stream).lines().map(Result::unwrap);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let name = request[0].split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
    let (status, body) = state.files.get(name).map_or((404, &[][..]), |bytes| (200, bytes));
    let is_failing = status == 200 && state.failures > 0;
    state.failures -= usize::from(is_failing);
    let version = if is_failing { String::new() } else { sha256(body) };
    let head = format!(
        "HTTP/1.1 {status} \r\nConnection: close\r\nETag: \"{version}\"\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    let sent = if is_failing { body.len() / 2 } else { body.len() };
    // The client hangs up early when it already has this version.
    let _ = stream.write_all(&[head.as_bytes(), &body[..sent]].concat());
}
