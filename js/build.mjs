// Builds the widget bundle and the JupyterLab extension into the Python package.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("build", { recursive: true, force: true });
const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };
await build({
  ...common,
  entryPoints: ["src/widgets/view.ts"],
  outdir: "../src/ipyreflect/widgets/static",
  minify: true,
});
await build({
  ...common,
  entryPoints: { lab: "src/lab/index.ts" },
  outdir: "build",
  splitting: true,
  packages: "external",
});
execFileSync(
  process.execPath,
  [
    "node_modules/@jupyter/builder/lib/build-labextension.js",
    "--core-package-file",
    `${process.cwd()}/node_modules/@jupyterlab/core-meta/core.package.json`,
    process.cwd(),
  ],
  { stdio: ["ignore", "ignore", "inherit"] },
);
