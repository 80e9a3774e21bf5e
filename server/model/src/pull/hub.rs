//! Downloads a model's files from the hub, resuming and verifying them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ring::digest;
use ureq::Agent;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Error, Result};

/// Attempts in a row that may bring no new byte.
const FRUITLESS_ATTEMPTS: u32 = 3;
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A mirror may fetch a whole file before it answers.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(300);
/// Ends a stalled transfer. One that is merely slow goes on in the next attempt.
const BODY_TIMEOUT: Duration = Duration::from_secs(300);
const CHUNK: usize = 1 << 18;

type Report<'a> = &'a mut dyn FnMut(u64, Option<u64>);

pub(super) struct Hub {
    agent: Agent,
    base: String,
}

/// Why an attempt ended early.
enum Failure {
    Network(ureq::Error),
    Disk(io::Error),
}

impl Hub {
    // Rustls prefers aws-lc for its post-quantum key exchange. That takes minutes to build, and these files are public.
    #[allow(deprecated)]
    pub fn new(endpoint: &str, repository: &str) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("medrule/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(ANSWER_TIMEOUT))
            .timeout_recv_body(Some(BODY_TIMEOUT));
        let base = format!("{}/{repository}/resolve/main", endpoint.trim_end_matches('/'));
        Self { agent: config.build().into(), base }
    }

    /// The file gets its name only once it is whole.
    pub fn download(&self, file: &str, folder: &Path, report: Report) -> Result<()> {
        let url = format!("{}/{file}", self.base);
        let failed = |cause: String| Error::Download { url: url.clone(), cause };
        let version = self.version(&url).map_err(|cause| failed(cause.to_string()))?;
        // With the version in the name, bytes of an older file are never continued.
        let partial = folder.join(format!("{file}.{version}.part"));
        remove_partials(folder, file, (!version.is_empty()).then_some(&partial));

        let (mut longest, mut fruitless) = (length(&partial), 0);
        while let Err(failure) = self.attempt(&url, &partial, report) {
            let cause = match failure {
                Failure::Disk(cause) => return Err(Error::io(&partial)(cause)),
                Failure::Network(cause) => cause,
            };
            fruitless = if length(&partial) > longest { 0 } else { fruitless + 1 };
            longest = longest.max(length(&partial));
            if fruitless == FRUITLESS_ATTEMPTS || matches!(cause, ureq::Error::StatusCode(400..=428)) {
                return Err(failed(cause.to_string()));
            }
            std::thread::sleep(RETRY_PAUSE * fruitless);
        }
        // The hub's version of a large file is its SHA-256.
        if version.len() == 64 && sha256(&partial).map_err(Error::io(&partial))? != version {
            remove_partials(folder, file, None);
            return Err(failed("its checksum is wrong, so it was discarded".into()));
        }
        fs::rename(&partial, folder.join(file)).map_err(Error::io(&partial))
    }

    /// Names the file's content, or is empty. The hub gives it before it redirects to its storage.
    fn version(&self, url: &str) -> Result<String, ureq::Error> {
        let response = self.agent.head(url).config().max_redirects(0).build().call()?;
        let own = || header(&response, "etag").filter(|_| response.status().is_success());
        let tag = header(&response, "x-linked-etag").or_else(own).unwrap_or_default();
        Ok(tag.trim_start_matches("W/").chars().filter(char::is_ascii_alphanumeric).take(100).collect())
    }

    fn attempt(&self, url: &str, partial: &Path, report: Report) -> Result<(), Failure> {
        let mut done = length(partial);
        let request = self.agent.get(url);
        let request = if done > 0 { request.header("range", format!("bytes={done}-")) } else { request };
        let response = match request.call() {
            // Nothing is left to fetch: the last run ended between the last byte and the renaming.
            Err(ureq::Error::StatusCode(416)) if done > 0 => return Ok(()),
            response => response.map_err(Failure::Network)?,
        };
        let mut file = File::options().create(true).append(true).open(partial).map_err(Failure::Disk)?;
        if response.status() != StatusCode::PARTIAL_CONTENT && done > 0 {
            file = File::create(partial).map_err(Failure::Disk)?;
            done = 0;
        }
        let total = response.body().content_length().map(|rest| done.saturating_add(rest));
        let mut body = response.into_body().into_reader();
        let mut chunk = vec![0; CHUNK];
        loop {
            report(done, total);
            match body.read(&mut chunk).map_err(|cause| Failure::Network(cause.into()))? {
                0 => return file.sync_all().map_err(Failure::Disk),
                count => {
                    file.write_all(&chunk[..count]).map_err(Failure::Disk)?;
                    done += count as u64;
                }
            }
        }
    }
}

fn header<'a, T>(response: &'a Response<T>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

fn remove_partials(folder: &Path, file: &str, keep: Option<&Path>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(file) && name.ends_with(".part") && Some(&*entry.path()) != keep {
            // A leftover that cannot be removed only takes space.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut chunk) = (File::open(path)?, vec![0; CHUNK]);
    let mut context = digest::Context::new(&digest::SHA256);
    loop {
        match file.read(&mut chunk)? {
            0 => return Ok(context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()),
            count => context.update(&chunk[..count]),
        }
    }
}
