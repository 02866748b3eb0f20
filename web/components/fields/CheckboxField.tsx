import type { Binding } from "../../work/store";
import { HelpLink } from "../HelpLink";

export function CheckboxField(
  props: Binding<boolean> & { label: string; isLabelHidden?: boolean },
) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.value}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span class={props.isLabelHidden ? "visually-hidden" : undefined}>
        {props.label}
        {!props.isLabelHidden && <HelpLink label={props.label} />}
      </span>
    </label>
  );
}
