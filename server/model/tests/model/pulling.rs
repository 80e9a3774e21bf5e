//! Pulls from a hub of our own on the loopback interface, which serves a tiny model.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use medrule_model::{Cache, Device, Engine, Error, LoadOptions, Progress, PullOptions, Pulled, Request, Result, pull};
use tempfile::TempDir;

use crate::{PULLED, tiny};

const WEIGHTS: &str = "model.safetensors";

#[derive(Default)]
struct Behaviour {
    /// The connection drops when the weights reach this offset.
    cut_at: Option<usize>,
    /// The connection drops after this many bytes.
    cut_after: Option<usize>,
    ignores_ranges: bool,
    corrupts: bool,
    seed: u64,
    requests: usize,
    /// Where each request for the weights asked to start.
    starts: Vec<usize>,
}

struct Hub {
    behaviour: Arc<Mutex<Behaviour>>,
    options: PullOptions,
    _cache: TempDir,
}

impl Hub {
    fn start(behaviour: Behaviour) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        let behaviour = Arc::new(Mutex::new(behaviour));
        let shared = behaviour.clone();
        std::thread::spawn(move || listener.incoming().for_each(|s| answer(s.unwrap(), &mut shared.lock().unwrap())));

        let cache = TempDir::new().unwrap();
        let libraries = cache.path().join("runtime/cpu/onnxruntime/capi");
        fs::create_dir_all(&libraries).unwrap();
        fs::copy(&PULLED.runtime, libraries.join(PULLED.runtime.file_name().unwrap())).unwrap();
        let options = PullOptions { cache: Cache::at(cache.path()), model: None, device: Device::Cpu, endpoint };
        Self { behaviour, options, _cache: cache }
    }

    fn pull(&self) -> Result<Pulled> {
        pull(&self.options, &mut |_| {})
    }

    fn change<T>(&self, change: impl FnOnce(&mut Behaviour) -> T) -> T {
        change(&mut self.behaviour.lock().unwrap())
    }

    #[track_caller]
    fn assert_pulls_whole_weights(&self) {
        let pulled = fs::read(self.pull().unwrap().folder.join(WEIGHTS)).unwrap();
        assert!(pulled == tiny::file(WEIGHTS, self.change(|hub| hub.seed)));
    }
}

/// Like the real hub, it redirects to storage and gives the checksum only with the redirect.
fn answer(mut stream: TcpStream, hub: &mut Behaviour) {
    let lines: Vec<_> = BufReader::new(&stream).lines().map_while(|l| l.ok()).take_while(|l| !l.is_empty()).collect();
    let path = lines[0].split(' ').nth(1).unwrap();
    let name = path.rsplit('/').next().unwrap();
    let mut body = tiny::file(name, hub.seed);
    hub.requests += 1;
    let (mut start, mut end) = (0, body.len());
    let head = if !path.starts_with("/storage/") {
        let digest = ring::digest::digest(&ring::digest::SHA256, &body);
        let checksum: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        end = 0;
        format!("302 Found\r\nlocation: /storage/{name}\r\nx-linked-etag: \"{checksum}\"\r\ncontent-length: 0")
    } else {
        if name == WEIGHTS {
            let range = lines.iter().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-'));
            let asked = range.map_or(0, |offset| offset.parse().unwrap());
            hub.starts.push(asked);
            start = if hub.ignores_ranges { 0 } else { asked };
            end = hub.cut_at.or(hub.cut_after.map(|count| start + count)).unwrap_or(end).min(end);
            body[end - 1] ^= u8::from(hub.corrupts);
        }
        let status = if start > 0 { "206 Partial Content" } else { "200 OK" };
        format!("{status}\r\ncontent-length: {}", body.len() - start)
    };
    write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n").unwrap();
    stream.write_all(&body[start..end]).unwrap();
}

fn interrupted() -> Hub {
    let hub = Hub::start(Behaviour { cut_at: Some(5000), ..Behaviour::default() });
    assert!(hub.pull().unwrap_err().to_string().contains("pull again to resume"));
    hub.change(|hub| *hub = Behaviour::default());
    hub
}

#[test]
fn a_second_pull_resumes_and_a_third_needs_no_network() {
    let hub = interrupted();
    let mut reported = Vec::new();
    pull(&hub.options, &mut |progress| {
        if let Progress::Download { file, done, total } = progress {
            reported.push((file.to_owned(), done, total));
        }
    })
    .unwrap();
    let size = tiny::file(WEIGHTS, 0).len() as u64;
    assert_eq!(reported.first(), Some(&(WEIGHTS.into(), 5000, Some(size))));
    assert_eq!(reported.last(), Some(&(WEIGHTS.into(), size, Some(size))));
    assert_eq!(hub.change(std::mem::take).starts, [5000]);

    hub.assert_pulls_whole_weights();
    let engine = Engine::load(&LoadOptions { device: Device::Cpu, ..LoadOptions::new(hub.options.cache.clone()) });
    assert_eq!(engine.unwrap().generate(Request::new(vec![1, 2], 3)).unwrap().tokens.len(), 3);
    assert_eq!(hub.change(|hub| hub.requests), 0);
}

#[test]
fn one_pull_outlasts_dropped_connections() {
    let hub = Hub::start(Behaviour { cut_after: Some(9000), ..Behaviour::default() });
    hub.assert_pulls_whole_weights();
    assert!(hub.change(|hub| hub.starts.starts_with(&[0, 9000, 18_000, 27_000])));
}

#[test]
fn starts_over_if_the_server_ignores_ranges() {
    let hub = interrupted();
    hub.change(|hub| hub.ignores_ranges = true);
    hub.assert_pulls_whole_weights();
}

#[test]
fn starts_over_if_the_file_changed() {
    let hub = interrupted();
    hub.change(|hub| hub.seed = 1);
    hub.assert_pulls_whole_weights();
    assert_eq!(hub.change(std::mem::take).starts, [0]);
}

#[test]
fn discards_a_corrupt_download() {
    let hub = Hub::start(Behaviour { corrupts: true, ..Behaviour::default() });
    assert!(matches!(hub.pull(), Err(Error::Download { cause, .. }) if cause.contains("checksum")));
    hub.change(|hub| hub.corrupts = false);
    hub.assert_pulls_whole_weights();
}
