// The extension's settings, and the program that they name.

import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import * as vscode from "vscode";

interface Settings {
  path: string;
  languages: string[];
  ghostText: boolean;
  model: string;
  device: string;
}

/** package.json gives every setting a default. */
export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  return vscode.workspace.getConfiguration("medrule").get(name) as Settings[Name];
}

/**
 * The program to run. VS Code leaves out an untrusted workspace's `medrule.path`, which package.json restricts. The
 * path must be absolute, so that no workspace can supply a file of that name either.
 */
export async function findProgram(context: vscode.ExtensionContext): Promise<string> {
  const packaged = context.asAbsolutePath(process.platform === "win32" ? "server/medrule.exe" : "server/medrule");
  const program = setting("path") || packaged;
  if (!isAbsolute(program)) {
    throw new Error(`${program} is not an absolute path`);
  }
  try {
    await access(program, constants.X_OK);
  } catch {
    throw new Error(`${program} is missing or cannot be run`);
  }
  if (!(await stat(program)).isFile()) {
    throw new Error(`${program} is a folder`);
  }
  return program;
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
