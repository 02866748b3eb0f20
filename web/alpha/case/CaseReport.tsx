import type { ComponentChildren } from "preact";
import type { Property } from "../../components/layout/PropertyList";
import { PropertyList } from "../../components/layout/PropertyList";
import { Report } from "../../components/Report";

interface Props {
  title: string;
  disabled: boolean;
  inputs: Property[];
  method: ComponentChildren;
  children: ComponentChildren;
}

/** The Report button of a tab: the inputs, then `children` as the results, then the method. */
export function CaseReport({ title, disabled, inputs, method, children }: Props) {
  return (
    <Report title={title} disabled={disabled}>
      <h2>Inputs</h2>
      <PropertyList items={inputs} />
      <h2>Results</h2>
      {children}
      <h2>Method</h2>
      <p>{method}</p>
    </Report>
  );
}
