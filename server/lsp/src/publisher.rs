//! The one task that sends diagnostics, so that older ones never follow newer and no handler waits on the client.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::MessageType;

use crate::features::diagnostics;
use crate::session::Shared;

const SETTINGS_POLL: Duration = Duration::from_millis(500);

pub async fn run(client: Client, shared: Arc<Shared>) {
    let mut next_poll = Instant::now() + SETTINGS_POLL;
    loop {
        // Either a change or the timeout is reason to go on.
        let _ = timeout_at(next_poll, shared.changed.notified()).await;
        if Instant::now() >= next_poll {
            if shared.session().follow_settings() {
                tokio::spawn(refresh_views(client.clone(), shared.clone()));
            }
            next_poll = Instant::now() + SETTINGS_POLL;
        }
        let complaints = take(&mut shared.session().workspace.complaints);
        for complaint in complaints {
            client.show_message(MessageType::ERROR, complaint).await;
        }
        let unpublished = take(&mut shared.session().unpublished);
        for uri in unpublished {
            let version = shared.session().documents.get(&uri).map(|document| document.version);
            // A closed document gets none, which clears it.
            let found = catch_unwind(AssertUnwindSafe(|| shared.read(&uri, diagnostics::all).unwrap_or_default()));
            let found = found.unwrap_or_else(|_| vec![diagnostics::failure()]);
            client.publish_diagnostics(uri, found, version).await;
        }
    }
}

/// A client that refuses only goes on showing the old tokens and hints until the next edit.
async fn refresh_views(client: Client, shared: Arc<Shared>) {
    let abilities = shared.session().abilities;
    if abilities.refreshes_tokens {
        let _ = client.semantic_tokens_refresh().await;
    }
    if abilities.refreshes_hints {
        let _ = client.inlay_hint_refresh().await;
    }
}
