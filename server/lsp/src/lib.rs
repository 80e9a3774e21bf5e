//! The language server. It speaks the protocol and knows nothing about medicine.
//!
//! Internal to medrule, with no stable interface.

mod abilities;
mod capabilities;
mod dispatch;
mod document;
mod features;
mod model;
mod position;
mod publisher;
mod server;
mod session;
mod wire;
mod workspace;

use std::sync::Arc;
use std::time::Duration;
use std::{io, iter, thread};

use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, timeout_at};
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::{Id, Response};

use crate::server::Backend;
use crate::session::Shared;
use crate::wire::Incoming;

const SETTINGS_POLL: Duration = Duration::from_millis(500);

/// Serves on standard input and output. True if the client asked for a shutdown before it left.
pub fn serve() -> io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    // The input is always drained, so that a client that writes before it reads is never blocked.
    let (sender, incoming) = unbounded_channel();
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        _ = iter::from_fn(|| wire::receive(&mut input)).try_for_each(|message| sender.send(message).map_err(drop));
    })?;
    let shared = Arc::new(Shared::default());
    runtime.block_on(main_loop(incoming, &shared));
    // A model that is still loading cannot be cancelled.
    runtime.shutdown_background();
    Ok(shared.session().is_shut_down)
}

async fn main_loop(mut incoming: UnboundedReceiver<Incoming>, shared: &Arc<Shared>) {
    let (mut service, socket) = LspService::build(|client| Backend::new(client, shared.clone()))
        .custom_method("textDocument/inlineCompletion", Backend::inline_completion)
        .custom_method("medrule/regimen", Backend::regimen)
        .finish();
    let (requests, mut responses) = socket.split();
    tokio::spawn(requests.for_each(async |request| wire::send(&request)));
    let mut next_poll = Instant::now() + SETTINGS_POLL;
    loop {
        if Instant::now() >= next_poll {
            service.inner().follow_settings();
            next_poll = Instant::now() + SETTINGS_POLL;
        }
        // Edits that have queued up are checked once, but before any request that follows them.
        if incoming.is_empty() {
            publisher::publish(shared);
        }
        match timeout_at(next_poll, incoming.recv()).await {
            Ok(Some(Incoming::Request(request))) if request.method() == "exit" => return,
            Ok(Some(Incoming::Request(request))) => {
                if request.id().is_some() {
                    publisher::publish(shared);
                }
                dispatch::start(&mut service, request);
            }
            Ok(Some(Incoming::Response(response))) => _ = responses.send(response).await,
            Ok(Some(Incoming::Invalid(error))) => wire::send(&Response::from_error(Id::Null, error)),
            Ok(None) => return,
            Err(_time_to_poll) => {}
        }
    }
}
