// Bundles editor.js, and gathers the licence of every package that went into the bundle.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const vendor = "../../src/mapfold/web/static/vendor";
const { metafile } = await build({
  entryPoints: ["editor.js"],
  outfile: `${vendor}/codemirror.js`,
  banner: { js: "// CodeMirror 6, built by tools/editor. Its licences are in codemirror.LICENSE.txt." },
  bundle: true,
  format: "esm",
  metafile: true,
  minify: true,
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `== ${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${vendor}/codemirror.LICENSE.txt`, notices.join("\n"));
