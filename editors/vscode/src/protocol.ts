// What medrule's server adds to the Language Server Protocol.

import { NotificationType, type Range, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

export interface ModelStatus {
  state: "loading" | "ready" | "missing" | "failed" | "off";
  message: string;
}

export interface Drug {
  name: string;
  range: Range;
  taken: boolean;
  hasFacts: boolean;
}

export interface Finding {
  drugs: string[];
  code: string;
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  range: Range;
}

export interface Patient {
  drugs: Drug[];
  findings: Finding[];
}

export interface Regimens {
  version: number;
  /** Why some or all of the document was not checked. */
  unchecked: string | null;
  patients: Patient[];
}

export const modelStatus = new NotificationType<ModelStatus>("medrule/status");
export const regimen = new RequestType<{ textDocument: TextDocumentIdentifier }, Regimens | null, void>(
  "medrule/regimen",
);
