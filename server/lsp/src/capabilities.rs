//! What the server says that it can do.

use tower_lsp_server::ls_types::*;

use crate::abilities::Abilities;
use crate::features::{actions, suppress, tokens};

pub fn capabilities(abilities: Abilities) -> ServerCapabilities {
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, actions::FIX_ALL]);
    let full = Some(SemanticTokensFullOptions::Bool(true));
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let commands = [suppress::COMMAND].into_iter().chain(abilities.needs_commands.then_some(actions::APPLY));
    ServerCapabilities {
        position_encoding: Some(abilities.encoding.kind()),
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
        completion_provider: Some(CompletionOptions::default()),
        inline_completion_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        code_action_provider: Some(match abilities.needs_commands {
            true => true.into(),
            false => CodeActionOptions { code_action_kinds, ..Default::default() }.into(),
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(
            SemanticTokensOptions { legend: tokens::legend(), full, ..Default::default() }.into(),
        ),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands.map(str::to_owned).collect(),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}
