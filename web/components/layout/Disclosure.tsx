import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

interface Props {
  title: ComponentChildren;
  children: ComponentChildren;
  open?: boolean;
}

/** A collapsible section. Its children are not rendered, or computed, while it is closed. */
export function Disclosure({ title, open = false, children }: Props) {
  const [isOpen, setOpen] = useState(open);
  // Inputs that a link or a work file has just filled in must not stay hidden.
  useEffect(() => setOpen((wasOpen) => wasOpen || open), [open]);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && <div class="stack">{children}</div>}
    </details>
  );
}
