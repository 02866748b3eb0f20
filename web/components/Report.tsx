import { type ComponentChildren, createContext, createPortal } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { VERSION } from "../generated/api";
import { PropertyList } from "./layout/PropertyList";

export const RESEARCH_ONLY = "DoseDesk is a research tool, not a medical device.";

/** True inside a report, where nothing may be folded, paged or left to a click. */
export const InReport = createContext(false);

interface Props {
  title: string;
  label?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button that shows its children as a dated page, ready to print or to save as PDF. */
export function Report({ label = "Report", disabled, ...sheet }: Props) {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const closeReport = () => {
    setOpen(false);
    setTimeout(() => opener.current?.focus());
  };
  return (
    <>
      <button ref={opener} type="button" disabled={disabled} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && createPortal(<Sheet {...sheet} onClose={closeReport} />, document.body)}
    </>
  );
}

function Sheet({ title, children, onClose }: Props & { onClose(): void }) {
  const [createdAt] = useState(() => new Date());
  const printButton = useRef<HTMLButtonElement>(null);
  // Not a plain effect, whose late clean-up would leave the opener hidden when focus returns to it.
  useLayoutEffect(() => {
    const closeOnEscape = (event: KeyboardEvent) => event.key === "Escape" && onClose();
    document.body.classList.add("reporting");
    addEventListener("keydown", closeOnEscape);
    printButton.current?.focus();
    return () => {
      document.body.classList.remove("reporting");
      removeEventListener("keydown", closeOnEscape);
    };
  }, []);

  return (
    <main class="report" aria-label={title}>
      <div class="row report-bar">
        <button ref={printButton} type="button" class="primary" onClick={() => print()}>
          Print or save as PDF
        </button>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <article class="stack">
        <h1>{title}</h1>
        <PropertyList
          items={[
            [
              "Created",
              createdAt.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "long" }),
            ],
            ["Software", `DoseDesk ${VERSION}`],
          ]}
        />
        <InReport.Provider value={true}>{children}</InReport.Provider>
        <footer>
          <p>{RESEARCH_ONLY}</p>
          <p class="signature">
            <span>Checked by</span>
            <span>Date</span>
          </p>
        </footer>
      </article>
    </main>
  );
}
