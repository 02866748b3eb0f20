import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Binding } from "../../work/store";
import { HelpLink } from "../HelpLink";
import { listOptions, type Options } from "./options";

/** A few choices side by side. `renderPicture` draws one above its label. */
export function RadioField<T extends string>(
  props: Binding<T> & {
    label: string;
    options: Options<NoInfer<T>>;
    renderPicture?(value: T): ComponentChildren;
  },
) {
  const name = useId();
  return (
    <div
      class={props.renderPicture ? "choice pictures" : "choice"}
      role="radiogroup"
      aria-label={props.label}
    >
      {listOptions(props.options).map(([value, label]) => (
        <label key={value}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {props.renderPicture?.(value)}
          <span>{label}</span>
        </label>
      ))}
      <HelpLink label={props.label} />
    </div>
  );
}
