//! The protocol's messages.
//!
//! Handlers interleave at every `await`, so each changes the state before its first one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use medrule_document::{Settings, SettingsError, SettingsStore};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::document::Document;
use crate::position::Encoding;
use crate::{actions, diagnostics, hover};

pub struct Backend {
    client: Client,
    state: Mutex<State>,
    /// Held from reading a document's diagnostics until they are sent, so that older ones never follow newer.
    publishing: tokio::sync::Mutex<()>,
    shut_down: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    encoding: Encoding,
    /// Where the settings of an unsaved buffer are looked for.
    root: Option<PathBuf>,
    settings: SettingsStore,
    documents: HashMap<Uri, Document>,
}

fn path_of(uri: &Uri) -> Option<PathBuf> {
    (uri.scheme().as_str() == "file").then(|| uri.to_file_path()).flatten().map(|path| path.into_owned())
}

impl State {
    /// A document's settings, or the defaults and why its own could not be read.
    fn settings_of(&mut self, uri: &Uri) -> (Option<Arc<Settings>>, Option<SettingsError>) {
        let path = path_of(uri);
        match self.settings.for_folder(path.as_deref().and_then(Path::parent).or(self.root.as_deref())) {
            Ok(settings) => (Some(settings), None),
            Err(error) => (self.settings.for_folder(None).ok(), Some(error)),
        }
    }
}

impl Backend {
    pub fn new(client: Client, shut_down: Arc<AtomicBool>) -> Self {
        Self { client, state: Mutex::default(), publishing: tokio::sync::Mutex::default(), shut_down }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_document<T>(&self, uri: &Uri, read: impl FnOnce(&Document) -> T) -> Option<T> {
        let mut state = self.state();
        let document = state.documents.get_mut(uri)?;
        document.refresh();
        Some(read(document))
    }

    /// Publishes the diagnostics of `version`, unless a later edit has come in the meantime.
    async fn publish(&self, uri: Uri, version: i32) {
        tokio::task::yield_now().await;
        let _turn = self.publishing.lock().await;
        if self.state().documents.get(&uri).is_none_or(|document| document.version != version) {
            return;
        }
        let found = |document: &Document| {
            document.findings().map(|finding| diagnostics::diagnostic(document, finding)).collect()
        };
        if let Some(diagnostics) = self.with_document(&uri, found) {
            self.client.publish_diagnostics(uri, diagnostics, Some(version)).await;
        }
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let offered = params.capabilities.general.and_then(|general| general.position_encodings).unwrap_or_default();
        let mut state = self.state();
        state.encoding = Encoding::negotiate(&offered);
        state.root = params.workspace_folders.iter().flatten().find_map(|folder| path_of(&folder.uri));
        let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, actions::FIX_ALL]);
        Ok(InitializeResult {
            capabilities: ServerCapabilities {
                position_encoding: Some(state.encoding.kind()),
                text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
                hover_provider: Some(true.into()),
                code_action_provider: Some(CodeActionOptions { code_action_kinds, ..Default::default() }.into()),
                ..Default::default()
            },
            server_info: Some(ServerInfo {
                name: "medrule".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
            ..Default::default()
        })
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let error = {
            let mut state = self.state();
            let (settings, error) = state.settings_of(&uri);
            let document =
                settings.map(|settings| Document::new(uri.clone(), version, &text, state.encoding, settings));
            state.documents.extend(document.map(|document| (uri.clone(), document)));
            error
        };
        if let Some(error) = error {
            self.client
                .show_message(MessageType::ERROR, format!("medrule is using its default settings: {error}"))
                .await;
        }
        self.publish(uri, version).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        if let Some(document) = self.state().documents.get_mut(&uri) {
            document.edit(version, params.content_changes);
        }
        self.publish(uri, version).await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.state().documents.remove(&uri);
        let _turn = self.publishing.lock().await;
        if !self.state().documents.contains_key(&uri) {
            self.client.publish_diagnostics(uri, Vec::new(), None).await;
        }
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(self.with_document(&params.text_document.uri, |document| actions::actions(document, &params)))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        Ok(self.with_document(&text_document.uri, |document| hover::hover(document, position)).flatten())
    }
}
