import type { ComponentChildren } from "preact";
import { Panel } from "../../components/layout/Panel";
import type { Binding } from "../../work/store";

interface Props extends Binding<boolean> {
  title: string;
  /** The button's label while the panel is collapsed. */
  label: string;
  children: ComponentChildren;
}

/** A panel whose contents are drawn only while `value` is true. */
export function TogglePanel({ title, label, value: isOpen, onChange, children }: Props) {
  const toggle = (
    <button type="button" aria-expanded={isOpen} onClick={() => onChange(!isOpen)}>
      {isOpen ? "Hide" : label}
    </button>
  );
  return (
    <Panel title={title} actions={toggle}>
      {isOpen && children}
    </Panel>
  );
}
