//! The protocol's messages.
//!
//! Handlers interleave at every `await`, so each changes the session before its first one. None waits on the client:
//! after `exit` the client answers nothing, and the server would never end.

use std::sync::Arc;

use medrule_generate::Cancellation;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::abilities::Abilities;
use crate::capabilities::capabilities;
use crate::document::Document;
use crate::features::completion::{self, Stem};
use crate::features::{actions, hints, hover, outline, regimen, suppress, tokens};
use crate::model::{self, Query};
use crate::session::Shared;
use crate::workspace::path_of;

pub struct Backend {
    client: Client,
    shared: Arc<Shared>,
}

impl Backend {
    pub fn new(client: Client, shared: Arc<Shared>) -> Self {
        Self { client, shared }
    }

    /// Takes up settings that have changed on disk.
    pub fn follow_settings(&self) {
        let mut session = self.shared.session();
        if !session.follow_settings() {
            return;
        }
        let (client, abilities) = (self.client.clone(), session.abilities);
        // A client that refuses only goes on showing the old tokens and hints until the next edit.
        tokio::spawn(async move {
            if abilities.refreshes_tokens {
                _ = client.semantic_tokens_refresh().await;
            }
            if abilities.refreshes_hints {
                _ = client.inlay_hint_refresh().await;
            }
        });
    }

    /// The model's continuations, made into items. Only a plain text with medicine in it gets any.
    async fn continuations<T>(
        &self,
        at: TextDocumentPositionParams,
        item: impl Fn(&Stem, String) -> T,
    ) -> Result<Vec<T>> {
        let asked = self.shared.read(&at.text_document.uri, |document| {
            document.file.checked.plain().filter(|_| document.is_clinical())?;
            let (settings, text, cursor) =
                (document.settings.clone(), document.file.text.clone(), document.offset(at.position));
            Some((Stem::at(document, cursor), Query { settings, text, cursor, cancellation: Cancellation::default() }))
        });
        let Some((stem, query)) = asked.flatten() else { return Ok(Vec::new()) };
        self.shared.session().start_decoding(at.text_document.uri, query.cancellation.clone());
        let failed = |cause: String| Error { message: cause.into(), ..Error::internal_error() };
        Ok(self.shared.model.complete(query).await.map_err(failed)?.into_iter().map(|text| item(&stem, text)).collect())
    }

    pub async fn inline_completion(&self, params: InlineCompletionParams) -> Result<InlineCompletionList> {
        Ok(InlineCompletionList { items: self.continuations(params.text_document_position, Stem::ghost_text).await? })
    }

    pub async fn regimen(&self, params: regimen::Params) -> Result<Option<regimen::Regimens>> {
        Ok(self.shared.read(&params.text_document.uri, regimen::regimens))
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut session = self.shared.session();
        session.abilities = Abilities::of(&params);
        if let Some(options) = params.initialization_options.clone().filter(LSPAny::is_object) {
            session.model = serde_json::from_value(options).map_err(|cause| Error {
                data: serde_json::to_value(InitializeError { retry: false }).ok(),
                ..Error::invalid_params(format!("initializationOptions: {cause}"))
            })?;
        }
        #[allow(deprecated, reason = "a client that knows no workspace folders sends only this")]
        let root = params.root_uri.as_ref().filter(|_| params.workspace_folders.is_none());
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        session.workspace.roots = folders.chain(root).filter_map(path_of).collect();
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: capabilities(session.abilities),
            server_info: Some(ServerInfo { name: "medrule".to_owned(), version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(model::start(self.client.clone(), self.shared.clone()));
    }

    async fn shutdown(&self) -> Result<()> {
        self.shared.session().is_shut_down = true;
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let uri = params.text_document.uri.clone();
        self.shared.change(&uri, |session| {
            let settings = session.workspace.settings_of(&uri);
            session.documents.insert(uri.clone(), Document::new(params.text_document, session.abilities, settings));
        });
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.shared.change(&uri, |session| {
            if let Some(document) = session.documents.get_mut(&uri) {
                document.edit(version, params.content_changes);
            }
        });
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.shared.change(&uri, |session| drop(session.documents.remove(&uri)));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| folders.iter().filter_map(|folder| path_of(&folder.uri)).collect();
        let (added, removed): (Vec<_>, Vec<_>) = (paths(&params.event.added), paths(&params.event.removed));
        let roots = &mut self.shared.session().workspace.roots;
        roots.retain(|root| !removed.contains(root));
        roots.extend(added);
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(self.shared.read(&params.text_document.uri, |document| actions::actions(document, &params)))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        let unknown = || Error::invalid_params("a command must be run as a code action gave it");
        let argument = params.arguments.into_iter().next().ok_or_else(unknown)?;
        let edit = match params.command.as_str() {
            actions::APPLY => serde_json::from_value(argument).map_err(|_| unknown())?,
            suppress::COMMAND => {
                let request: suppress::Request = serde_json::from_value(argument).map_err(|_| unknown())?;
                let edit = self.shared.read(&request.uri, |document| suppress::with_reason(document, &request));
                edit.unwrap_or(Err("the document is no longer open")).map_err(Error::invalid_params)?
            }
            _ => return Err(unknown()),
        };
        let client = self.client.clone();
        tokio::spawn(async move { client.apply_edit(edit).await });
        Ok(None)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        Ok(self.shared.read(&text_document.uri, |document| hover::hover(document, position)).flatten())
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        let names = self.shared.read(&at.text_document.uri, |document| completion::names(document, at.position));
        let Some(mut list) = names else { return Ok(None) };
        // Names come at once, so the model is asked only where no name fits.
        if list.items.is_empty() && !self.shared.session().abilities.shows_ghost_text {
            list.items = self.continuations(at, |stem, text| stem.menu_item(&text)).await?;
            list.is_incomplete |= !list.items.is_empty();
        }
        Ok(Some(list.into()))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        Ok(self.shared.read(&params.text_document.uri, outline::outline))
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        Ok(self.shared.read(&params.text_document.uri, tokens::tokens).map(Into::into))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        Ok(self.shared.read(&params.text_document.uri, |document| hints::hints(document, params.range)))
    }
}
