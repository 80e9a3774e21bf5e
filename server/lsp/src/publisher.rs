//! Sends the diagnostics of the documents that changed, and the complaints about settings.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tower_lsp_server::ls_types::notification::{PublishDiagnostics, ShowMessage};
use tower_lsp_server::ls_types::{MessageType, PublishDiagnosticsParams, ShowMessageParams};

use crate::features::diagnostics;
use crate::session::Shared;
use crate::wire;

pub fn publish(shared: &Shared) {
    let complaints = take(&mut shared.session().workspace.complaints);
    for message in complaints {
        wire::notify::<ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message });
    }
    let unpublished = take(&mut shared.session().unpublished);
    for uri in unpublished {
        let version = shared.session().documents.get(&uri).map(|document| document.version);
        // A closed document gets none, which clears it.
        let found = catch_unwind(AssertUnwindSafe(|| shared.read(&uri, diagnostics::all).unwrap_or_default()));
        let found = found.unwrap_or_else(|_| vec![diagnostics::failure()]);
        wire::notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, found, version));
    }
}
