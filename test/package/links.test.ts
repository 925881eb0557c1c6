import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/project.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(repository, "docs"), { recursive: true })
    .filter((file) => file.endsWith(".md"))
    .map((file) => join("docs", file)),
];

const proseOf = (page) => readFileSync(join(repository, page), "utf8").replace(/^```.*?^```/gms, "");

/** The anchors that GitHub gives a page's headings. A repeated one gains a number. */
function anchorsOf(page) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(repository, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("every relative link and anchor in %s resolves", (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?![a-z]+:)([^)]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !resolves(page, link))).toEqual([]);
});
