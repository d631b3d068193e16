// Has an independent implementation of Bases evaluate and draw the base of the vault on standard input.
import { readFileSync } from "node:fs";
import { BasesBody, BasesPage, slugifyPath } from "@quartz-community/bases-page";
import { h } from "preact";
import { render } from "preact-render-to-string";

const { vault, base, notes } = JSON.parse(readFileSync(0, "utf8"));
const allFiles = Object.entries(notes).map(([path, frontmatter]) => ({
  slug: slugifyPath(path.replace(/\.md$/, "")),
  filePath: `${vault}/${path}`,
  relativePath: path,
  frontmatter,
}));
const ctx = { allFiles: [base], allSlugs: allFiles.map((file) => file.slug), argv: { directory: vault } };
const [page] = BasesPage().generate({ content: allFiles.map((data) => [null, { data }]), ctx });
console.log(render(h(BasesBody(), { fileData: { ...page.data, slug: page.slug }, allFiles, ctx, cfg: {} })));
