//! The language server. It speaks the protocol and knows nothing about medicine.
//!
//! Internal to medrule, with no stable interface.

mod actions;
mod diagnostics;
mod document;
mod hover;
mod position;
mod server;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp_server::{LspService, Server};

/// Handlers interleave, and one that waits on the client holds its place. The default of four would stall a burst.
const CONCURRENT_HANDLERS: usize = 1024;

/// Serves on standard input and output. True if the client asked for a shutdown before it left.
pub fn serve() -> std::io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::new(|client| server::Backend::new(client, shut_down.clone()));
    let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).concurrency_level(CONCURRENT_HANDLERS);
    runtime.block_on(server.serve(service));
    // A read of standard input cannot be cancelled, and the client may hold it open after `exit`.
    runtime.shutdown_background();
    Ok(shut_down.load(Ordering::Relaxed))
}
