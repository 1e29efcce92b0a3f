// Builds the widget bundle and the JupyterLab extension into the Python package.
import { execFileSync } from "node:child_process";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };
await build({
  ...common,
  entryPoints: ["src/widgets/view.ts"],
  outdir: "../src/ipyreflect/widgets/static",
  minify: true,
});
await build({
  ...common,
  entryPoints: ["src/lab/index.ts"],
  outfile: "build/lab.js",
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
