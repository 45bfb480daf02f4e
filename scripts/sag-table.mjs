// Sums up the structured attention graphs in a folder, as the tables in docs/sag-search.md do.
//
//   keyhole explain PHOTOS/* --method sag --out FOLDER
//   node scripts/sag-table.mjs FOLDER [AUTHORS.jsonl]
//
// AUTHORS.jsonl has a line per photo: { image, guide_passes, search_passes, roots }.

import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";

const SAVED = ".keyhole.json";

/** The largest group of roots, none too large, in which any two share at most one patch. */
function diverse(roots) {
  const smallest = Math.min(...roots.map((root) => root.length));
  const apart = (a, b) => a.filter((patch) => b.includes(patch)).length <= 1;
  const largest = ([first, ...rest]) =>
    first ? Math.max(largest(rest), 1 + largest(rest.filter((root) => apart(first, root)))) : 0;
  const limit = Math.max(2 * smallest, smallest + 4);
  return Math.min(3, largest(roots.filter((root) => root.length <= limit)));
}

function ours(folder, file) {
  const { passes, sag } = JSON.parse(readFileSync(join(folder, file), "utf8"));
  const roots = (sag?.nodes ?? []).filter((node) => node.root).map((node) => node.patches);
  return { stem: file.slice(0, -SAVED.length), passes, roots, first: sag?.firstRootPasses };
}

function authors(line) {
  const { image, guide_passes, search_passes, roots } = JSON.parse(line);
  return { stem: parse(image).name, passes: guide_passes + search_passes, roots };
}

const smallest = ({ roots }) => Math.min(...roots.map((root) => root.length));
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function summarise(name, results) {
  const found = results.filter(({ roots }) => roots.length > 0);
  const mean = (list, value) => list.reduce((sum, it) => sum + value(it), 0) / list.length;
  const firsts = found.map(({ first }) => first).sort((a, b) => a - b);
  const median = (firsts[firsts.length >> 1] + firsts[(firsts.length - 1) >> 1]) / 2;
  row(
    name,
    `${found.length} of ${results.length}`,
    mean(results, ({ passes }) => passes).toFixed(0),
    mean(found, smallest).toFixed(2),
    mean(results, ({ roots }) => diverse(roots)).toFixed(2),
    median || "",
  );
}

const [folder, authorsFile] = process.argv.slice(2);
const files = readdirSync(folder).filter((file) => file.endsWith(SAVED));
const results = files.sort().map((file) => ours(folder, file));
const theirs = authorsFile ? readFileSync(authorsFile, "utf8").trim().split("\n").map(authors) : [];
const theirsFor = ({ stem }) => theirs.filter((result) => result.stem === stem);

row("Images", "With a root", "Passes", "Smallest root", "Diverse roots", "Passes to first root");
row(...Array(6).fill("---"));
for (const [name, part] of [
  ["1st, 3rd…", results.filter((_, index) => index % 2 === 0)],
  ["2nd, 4th…", results.filter((_, index) => index % 2 === 1)],
  ["All", results],
]) {
  summarise(name, part);
  if (authorsFile) summarise(`${name}, authors`, part.flatMap(theirsFor));
}

console.log();
row("Image", "Passes", "Sizes of the roots shown", "Authors' smallest");
row(...Array(4).fill("---"));
for (const result of results) {
  const sizes = result.roots.map((root) => root.length).join(", ");
  row(result.stem, result.passes, sizes, theirsFor(result).map(smallest));
}
