import type { ComponentChildren } from "preact";

// The links are outside the tab order, which they would double. F1 follows that of the focus.
addEventListener("keydown", (event) => {
  const field = document.activeElement?.closest(".field, .check, .choice");
  const link = event.key === "F1" && field?.querySelector<HTMLElement>(".help");
  if (!link) return;
  event.preventDefault();
  link.click();
});

/** Links an input or a result to its entry in the manual's glossary. */
export function HelpLink({ label }: { label: ComponentChildren }) {
  if (typeof label !== "string") return null;
  const address = `#/manual/glossary?${new URLSearchParams({ term: label })}`;
  return (
    // biome-ignore lint/a11y/useAnchorContent: hidden, as it would lengthen the input's name
    <a class="help" href={address} title="Explain (F1)" tabIndex={-1} aria-hidden="true" />
  );
}

/** A label in a table or a list, with its help link. The glossary has it without its "(unit)". */
export function GlossaryTerm({ label }: { label: string }) {
  return (
    <span class="term">
      {label}
      <HelpLink label={label.replace(/ \(.*\)$/, "")} />
    </span>
  );
}
