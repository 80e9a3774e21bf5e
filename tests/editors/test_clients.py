"""The server before an independent client, pytest-lsp, which also checks each answer against what an editor takes."""

import os
from collections.abc import AsyncIterator

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

URI = "untitled:note"
DOCUMENT = types.TextDocumentIdentifier(URI)
NOTE = "Medications:\n- Coumadin 5 mg daily\n\nPlan:\n- Start fluconazole 200 mg daily.\n- Start ibup"

pytestmark = [pytest.mark.asyncio, pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")]


@pytest_lsp.fixture(
    params=["visual-studio-code", "neovim", "emacs"],
    config=ClientServerConfig(server_command=[os.environ["MEDRULE"], "server"]),
)
async def client(request: pytest.FixtureRequest, lsp_client: LanguageClient) -> AsyncIterator[None]:
    capabilities = client_capabilities(request.param)
    await lsp_client.initialize_session(
        types.InitializeParams(capabilities, initialization_options={"ghostText": False})
    )
    yield
    await lsp_client.shutdown_session()


async def test_every_feature_gives_a_well_formed_answer(client: LanguageClient) -> None:
    item = types.TextDocumentItem(URI, "clinical-note", 1, NOTE)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [found] = [each for each in client.diagnostics[URI] if each.severity == types.DiagnosticSeverity.Warning]
    assert found.range == types.Range(types.Position(4, 8), types.Position(4, 19))

    context = types.CodeActionContext([found])
    actions = await client.text_document_code_action_async(types.CodeActionParams(DOCUMENT, found.range, context))
    assert actions[0].is_preferred

    hover = await client.text_document_hover_async(types.HoverParams(DOCUMENT, found.range.start))
    assert "inhibitor of CYP" in hover.contents.value

    end = types.Position(5, 12)
    names = await client.text_document_completion_async(types.CompletionParams(DOCUMENT, end))
    assert "warfarin" in next(name for name in names.items if name.label == "ibuprofen").detail

    outline = await client.text_document_document_symbol_async(types.DocumentSymbolParams(DOCUMENT))
    assert [section.name for section in outline] == ["Medications", "Plan"]

    whole = types.Range(types.Position(0, 0), end)
    [hint] = await client.text_document_inlay_hint_async(types.InlayHintParams(DOCUMENT, whole))
    assert hint.label == "warfarin"

    tokens = await client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(DOCUMENT))
    assert list(tokens.data[:3]) == [1, 2, len("Coumadin")]
