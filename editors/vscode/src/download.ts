// Downloads the model through `medrule model pull`, with its progress in a notification.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { causeOf, findProgram, setting } from "./settings";

/** True if the model is ready. */
export async function downloadModel(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<boolean> {
  const options = { location: vscode.ProgressLocation.Notification, title: "medrule", cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    try {
      const report = (message: string) => {
        progress.report({ message });
      };
      await pull(await findProgram(context), report, cancellation);
      return true;
    } catch (error) {
      if (!cancellation.isCancellationRequested) {
        log.error(causeOf(error));
        void vscode.window.showErrorMessage(`The model was not downloaded. ${causeOf(error)}`);
      }
      return false;
    }
  });
}

async function pull(program: string, report: (step: string) => void, cancellation: vscode.CancellationToken) {
  const model = setting("model");
  // A folder needs no download, but it still needs the runtime that comes with one.
  const name = model && !isAbsolute(model) ? ["--", model] : [];
  const child = spawn(program, ["model", "pull", `--device=${setting("device")}`, ...name], {
    cwd: homedir(),
    stdio: ["ignore", "ignore", "pipe"],
  });
  cancellation.onCancellationRequested(() => child.kill());
  const complaints: string[] = [];
  createInterface(child.stderr).on("line", (line) => {
    try {
      const { message, percent } = JSON.parse(line) as { message: string; percent: number | null };
      report(percent === null ? message : `${message} (${percent}%)`);
    } catch {
      complaints.push(line);
    }
  });
  const [status] = (await once(child, "close")) as [number | null];
  if (status !== 0) {
    throw new Error(complaints.join(" ") || "medrule model pull was stopped");
  }
}
