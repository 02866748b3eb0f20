import { Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { route } from "../app/router";
import { TextField } from "../components/fields/TextField";
import { Notice } from "../components/Notice";
import { formatCount } from "../formatting/numbers";
import { appendRemedy } from "../runtime/runtimeErrors";
import { findGlossaryRow } from "./glossary";
import { loadPages, type Page, searchPages } from "./pages";

const MAX_MATCHES = 30;
const HEADING_TAGS = ["h2", "h3", "h4"] as const;

export function ManualView() {
  const [pages, setPages] = useState<Page[] | Error | null>(null);
  const [query, setQuery] = useState("");
  useEffect(() => void loadPages().then(setPages, (error) => setPages(appendRemedy(error))), []);
  useEffect(() => setQuery(""), [route.value]);
  if (pages instanceof Error) return <Notice kind="error">{pages.message}</Notice>;
  if (!pages) return <p class="empty">Loading the manual…</p>;

  const page = pages.find(({ id }) => id === route.value.view) ?? (pages[0] as Page);
  return (
    <div class="manual">
      <div class="inputs">
        <TextField
          isLabelHidden
          label="Search the manual"
          placeholder="Search"
          value={query}
          onChange={setQuery}
        />
        <nav aria-label="Manual pages">
          {pages.map(({ id, title, group }, index) => (
            <Fragment key={id}>
              {group !== pages[index - 1]?.group && <strong>{group}</strong>}
              <a href={`#/manual/${id}`} aria-current={id === page.id ? "page" : undefined}>
                {title}
              </a>
            </Fragment>
          ))}
        </nav>
      </div>
      {query.trim() ? (
        <SearchResults pages={pages} query={query} onOpen={() => setQuery("")} />
      ) : (
        <Article page={page} onUnknownTerm={setQuery} />
      )}
    </div>
  );
}

function Article({ page, onUnknownTerm }: { page: Page; onUnknownTerm(term: string): void }) {
  const article = useRef<HTMLElement>(null);
  const { query } = route.value;
  useEffect(() => {
    const [term, anchor] = [query.get("term"), query.get("section")];
    const target = term
      ? findGlossaryRow(article.current as HTMLElement, term)
      : document.getElementById(`manual-${anchor}`);
    if (term && !target) onUnknownTerm(term);
    if (!target) return scrollTo(0, 0);
    target.classList.add("highlighted");
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: term ? "center" : "start" });
    return () => target.classList.remove("highlighted");
  }, [page, query]);

  return (
    <article class="panel" ref={article}>
      {page.sections.map(({ anchor, heading, depth, html }, index) => {
        const Heading = HEADING_TAGS[depth - 1] ?? "h5";
        return (
          <section key={`${page.id} ${index}`}>
            <Heading id={`manual-${anchor}`}>{heading}</Heading>
            <div dangerouslySetInnerHTML={{ __html: html }} />
          </section>
        );
      })}
    </article>
  );
}

function SearchResults(props: { pages: Page[]; query: string; onOpen(): void }) {
  const matches = searchPages(props.pages, props.query);
  return (
    <section class="panel" aria-label="Search results">
      <p role="status">{formatCount(matches.length, "section")} found</p>
      {matches.slice(0, MAX_MATCHES).map(({ page, section, excerpt }, index) => (
        <p key={index}>
          <a href={`#/manual/${page.id}?section=${section.anchor}`} onClick={props.onOpen}>
            {page.title} › {section.heading}
          </a>
          <br />
          <span class="hint">{excerpt}…</span>
        </p>
      ))}
    </section>
  );
}
