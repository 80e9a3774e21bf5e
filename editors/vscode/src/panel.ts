// The panel that pictures the open note's regimen.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import { render } from "./matrix";
import type { Regimens } from "./protocol";

export class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private document: vscode.TextDocument | undefined;
  private regimens: Regimens | null = null;

  constructor(private readonly media: vscode.Uri) {}

  open(): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
      return;
    }
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [this.media] };
    this.panel = vscode.window.createWebviewPanel("medrule.regimen", "Regimen", place, options);
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.panel.webview.onDidReceiveMessage(async (message: Range | "ready") => {
      if (message === "ready") {
        this.draw();
      } else {
        await this.goTo(message);
      }
    });
    this.panel.webview.html = this.page(this.panel.webview);
  }

  show(document: vscode.TextDocument | undefined, regimens: Regimens | null): void {
    this.document = document;
    this.regimens = regimens;
    this.draw();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private draw(): void {
    void this.panel?.webview.postMessage(render(basename(this.document?.fileName ?? ""), this.regimens));
  }

  private async goTo({ start, end }: Range): Promise<void> {
    if (this.document) {
      const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === this.document);
      await vscode.window.showTextDocument(this.document, {
        viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One,
        selection: new vscode.Range(start.line, start.character, end.line, end.character),
      });
    }
  }

  private page(webview: vscode.Webview): string {
    const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.media, name)).toString();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("regimen.css")}">
        </head>
        <body><main></main><script src="${file("regimen.js")}"></script></body>
      </html>`;
  }
}
