import { Field } from "./Field";
import type { TextFieldProps } from "./TextField";

export function TextArea(props: TextFieldProps & { rows?: number }) {
  return (
    <Field
      {...props}
      renderControl={(control) => (
        <textarea
          {...control}
          rows={props.rows ?? 6}
          spellcheck={false}
          placeholder={props.placeholder}
          value={props.value}
          onInput={(event) => props.onChange(event.currentTarget.value)}
        />
      )}
    />
  );
}
