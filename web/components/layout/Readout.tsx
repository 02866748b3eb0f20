import type { ComponentChildren } from "preact";
import { HelpLink } from "../HelpLink";

/** A headline number. Put several in a `div.readouts`. */
export function Readout(props: {
  label: ComponentChildren;
  value: string;
  unit?: string;
  note?: ComponentChildren;
}) {
  const [value, error] = props.value.split(" ± ");
  return (
    <dl class="readout">
      <dt>
        {props.label}
        <HelpLink label={props.label} />
      </dt>
      <dd class="value">
        {value}{" "}
        <span class="unit">
          {error && `± ${error} `}
          {props.unit}
        </span>
      </dd>
      {props.note && <dd class="hint">{props.note}</dd>}
    </dl>
  );
}
