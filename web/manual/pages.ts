/** The manual, as tools/manual.js converts it from docs/, and its search. */

import { loadAsset } from "../runtime/assets";

export interface Section {
  anchor: string;
  heading: string;
  depth: number;
  html: string;
}

export interface Page {
  id: string;
  title: string;
  group: string;
  sections: Section[];
}

export interface Match {
  page: Page;
  section: Section;
  excerpt: string;
}

const EXCERPT_LENGTH = 200;
const HEADING_SCORE = 20;
const PHRASE_SCORE = 10;
const MAX_OCCURRENCE_SCORE = 5;

const plainTexts = new WeakMap<Section, string>();
let loadedPages: Page[] | undefined;

export async function loadPages(): Promise<Page[]> {
  loadedPages ??= (await new Response(await loadAsset("manual")).json()) as Page[];
  return loadedPages;
}

function getPlainText(section: Section): string {
  if (!plainTexts.has(section)) {
    const { body } = new DOMParser().parseFromString(section.html, "text/html");
    plainTexts.set(section, (body.textContent ?? "").replace(/\s+/g, " "));
  }
  return plainTexts.get(section) as string;
}

/** Returns the sections that hold every word of `query`, best first. */
export function searchPages(pages: Page[], query: string): Match[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  const matches = pages.flatMap((page) =>
    page.sections.flatMap((section) => {
      const text = getPlainText(section);
      const [heading, body] = [section.heading.toLowerCase(), text.toLowerCase()];
      const scores = words.map(
        (word) =>
          Number(heading.includes(word)) * HEADING_SCORE +
          Math.min(body.split(word).length - 1, MAX_OCCURRENCE_SCORE),
      );
      if (scores.includes(0)) return [];
      const hasPhrase = body.includes(phrase);
      const score = scores.reduce((sum, each) => sum + each, hasPhrase ? PHRASE_SCORE : 0);
      const position = body.indexOf(hasPhrase ? phrase : (words[0] ?? ""));
      const start = text.lastIndexOf(" ", position - EXCERPT_LENGTH / 3) + 1;
      return [{ page, section, score, excerpt: text.slice(start, start + EXCERPT_LENGTH) }];
    }),
  );
  return matches.sort((a, b) => b.score - a.score);
}
