//! The language server. It speaks the protocol and knows nothing about medicine.
//!
//! Internal to medrule, with no stable interface.

mod abilities;
mod contents;
mod dispatch;
mod document;
mod features;
mod model;
mod position;
mod publisher;
mod server;
mod session;
mod workspace;

use std::sync::Arc;

use tower_lsp_server::{LspService, Server};

use crate::dispatch::Dispatch;
use crate::server::Backend;
use crate::session::Shared;

/// A request that waits for the model holds its place among the handlers. The default of four could stall edits.
const CONCURRENT_HANDLERS: usize = 1024;

/// Serves on standard input and output. True if the client asked for a shutdown before it left.
pub fn serve() -> std::io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let shared = Arc::new(Shared::default());
    let (service, socket) = LspService::build(|client| Backend::new(client, shared.clone()))
        .custom_method("textDocument/inlineCompletion", Backend::inline_completion)
        .custom_method("medrule/regimen", Backend::regimen)
        .finish();
    let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).concurrency_level(CONCURRENT_HANDLERS);
    runtime.block_on(server.serve(Dispatch(service)));
    // A read of standard input cannot be cancelled, and the client may hold it open after `exit`.
    runtime.shutdown_background();
    Ok(shared.session().is_shut_down)
}
