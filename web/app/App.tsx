import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { ALPHA_VIEWS } from "../alpha/views";
import { BEAM_VIEWS } from "../beam/views";
import { Notice } from "../components/Notice";
import { MANUAL_VIEWS } from "../manual/views";
import { VALIDATION_VIEWS } from "../validation/views";
import { WorkMenu, WorkNotices } from "../work/WorkMenu";
import { Footer } from "./Footer";
import { PythonNotices, PythonStatus } from "./PythonStatus";
import { route, type View } from "./router";

interface Link {
  id: string;
  label: string;
}

const SECTIONS: Array<Link & { views: View[] }> = [
  { id: "alpha", label: "Cells", views: ALPHA_VIEWS },
  { id: "beam", label: "Beam", views: BEAM_VIEWS },
  { id: "validation", label: "Validation", views: VALIDATION_VIEWS },
  { id: "manual", label: "Manual", views: MANUAL_VIEWS },
];

function selectLink<T extends Link>(links: T[], id: string | undefined): T {
  return links.find((link) => link.id === id) ?? (links[0] as T);
}

export function App() {
  const section = selectLink(SECTIONS, route.value.section);
  const view = selectLink(section.views, route.value.view);
  const title = [section.label, view.label].filter(Boolean).join(": ");
  useEffect(() => {
    document.title = `${title} · DoseDesk`;
    scrollTo(0, 0);
  }, [title]);

  return (
    <>
      <header class="masthead">
        <span class="brand">DoseDesk</span>
        <Links label="Sections" prefix="#/" links={SECTIONS} current={section} />
        <PythonStatus />
        <WorkMenu />
      </header>
      {section.views.length > 1 && (
        <Links
          label={section.label}
          prefix={`#/${section.id}/`}
          links={section.views}
          current={view}
        />
      )}
      <main class="stack">
        <h1 class="visually-hidden">{title}</h1>
        <PythonNotices />
        <WorkNotices />
        <ErrorBoundary key={title}>
          <view.Content />
        </ErrorBoundary>
      </main>
      <Footer />
    </>
  );
}

function Links(props: { label: string; prefix: string; links: Link[]; current: Link }) {
  return (
    <nav aria-label={props.label}>
      {props.links.map((link) => (
        <a
          key={link.id}
          href={props.prefix + link.id}
          aria-current={link === props.current ? "page" : undefined}
        >
          {link.label}
        </a>
      ))}
    </nav>
  );
}

/** Keeps an error in one view from taking the menu, and with it Save work, off the screen. */
function ErrorBoundary({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary((caught) => console.error(caught));
  if (!error) return <>{children}</>;
  return (
    <Notice kind="error" action={["Try again", retry]}>
      This view could not be drawn ({String(error)}). Your work is kept; if the error persists, use
      Save work and then Clear all.
    </Notice>
  );
}
