import type { Binding } from "../../work/store";
import { Field, type FieldProps } from "./Field";
import { listOptions, type Options } from "./options";

export function SelectField<T extends string>(
  props: FieldProps & Binding<T> & { options: Options<NoInfer<T>> },
) {
  return (
    <Field
      {...props}
      renderControl={(control) => (
        <select
          {...control}
          value={props.value}
          onChange={(event) => props.onChange(event.currentTarget.value as T)}
        >
          {listOptions(props.options).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    />
  );
}
