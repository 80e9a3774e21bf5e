// Packages medrule.vsix for this platform: node package.mjs [PROGRAM], by default the release build.
import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const name = process.platform === "win32" ? "medrule.exe" : "medrule";
const program = resolve(process.argv[2] ?? join(import.meta.dirname, "../../target/release", name));
process.chdir(import.meta.dirname);

rmSync("server", { recursive: true, force: true });
mkdirSync("server");
copyFileSync(program, join("server", name));
chmodSync(join("server", name), 0o755);
copyFileSync("../../LICENSE", "LICENSE");

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["src/extension.ts"],
  outfile: "out/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
await createVSIX({
  packagePath: "medrule.vsix",
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});
