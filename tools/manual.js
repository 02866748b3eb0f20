// node manual.js OUTPUT_FILE: converts the Markdown pages that the README lists to HTML sections.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { Marked } from "marked";

/** GitHub's anchor for a heading, so that the same links work in both places. */
function createAnchor(heading) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

function convertPage(id) {
  const marked = new Marked({
    renderer: {
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        const [path, anchor] = href.split("#");
        if (/^https?:/.test(href)) return `<a href="${href}" rel="noreferrer">${text}</a>`;
        if (path === "" || /^[\w-]+\.md$/.test(path)) {
          const page = path ? basename(path, ".md") : id;
          return `<a href="#/manual/${page}${anchor ? `?section=${anchor}` : ""}">${text}</a>`;
        }
        if (!path.startsWith("examples/") || !statSync(`docs/${path}`).isFile()) return text;
        const url = `data:application/octet-stream;base64,${readFileSync(`docs/${path}`, "base64")}`;
        return `<a href="${url}" download="${basename(path)}">${text}</a>`;
      },
    },
  });
  const groups = [];
  for (const token of marked.lexer(readFileSync(`docs/${id}.md`, "utf8"))) {
    if (token.type === "heading") groups.push({ heading: token, body: [] });
    else groups.at(-1).body.push(token);
  }
  const sections = groups.map(({ heading, body }) => ({
    anchor: createAnchor(heading.text),
    heading: heading.text.replaceAll("`", ""),
    depth: heading.depth,
    // A wide table or listing scrolls, so the keyboard must be able to reach it.
    html: marked.parser(body).replace(/<(table|pre)>/g, '<$1 tabindex="0">'),
  }));
  return { id, sections };
}

const parts = readFileSync("README.md", "utf8").split(/^### /m).slice(1);
const pages = parts.flatMap((part) =>
  [...part.matchAll(/^\| \[(.+?)\]\(docs\/([\w-]+)\.md\)/gm)].map(([, title, id]) => ({
    title,
    group: part.split("\n")[0],
    ...convertPage(id),
  })),
);
writeFileSync(process.argv[2], JSON.stringify(pages));
