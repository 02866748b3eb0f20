import type { Binding } from "../../work/store";
import { Field, type FieldProps } from "./Field";

export type TextFieldProps = FieldProps & Binding<string> & { placeholder?: string; unit?: string };

export function TextField(props: TextFieldProps & { numeric?: boolean }) {
  const unit = props.unit ?? props.spec?.unit;
  return (
    <Field
      {...props}
      renderControl={(control) => (
        <span class={props.numeric ? "control number" : "control"}>
          <input
            {...control}
            aria-describedby={`${control.id}-unit ${control["aria-describedby"] ?? ""}`}
            type="text"
            inputMode={props.numeric ? "decimal" : "text"}
            autocomplete="off"
            spellcheck={false}
            placeholder={props.placeholder}
            value={props.value}
            onInput={(event) => props.onChange(event.currentTarget.value)}
          />
          <span id={`${control.id}-unit`} class="unit">
            {unit}
          </span>
        </span>
      )}
    />
  );
}
