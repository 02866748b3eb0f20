import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { Disclosure } from "../../components/layout/Disclosure";
import { Panel } from "../../components/layout/Panel";
import { InReport } from "../../components/Report";

/** A part of a result that is folded on screen, and a panel in a report. */
export function FoldedSection(props: {
  title: string;
  open?: boolean;
  children: ComponentChildren;
}) {
  return useContext(InReport) ? <Panel {...props} /> : <Disclosure {...props} />;
}
