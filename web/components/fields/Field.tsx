import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { HelpLink } from "../HelpLink";
import { useFieldError } from "./fieldErrors";

/** An entry of `FIELDS`: what Python says of one input. */
export interface FieldSpec {
  name: string;
  label?: string;
  unit?: string;
}

export interface FieldProps {
  spec?: FieldSpec;
  label?: string;
  /** The end of the input's path in the request, where that is not `spec.name`. */
  path?: string;
  hint?: ComponentChildren;
  /** For table cells: the label is for screen readers alone. */
  isLabelHidden?: boolean;
}

interface ControlProps {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
}

export function Field(
  props: FieldProps & { renderControl(props: ControlProps): ComponentChildren },
) {
  const id = useId();
  const error = useFieldError(props.path ?? props.spec?.name, props.spec);
  const note = error ?? props.hint;
  return (
    <div class={props.isLabelHidden ? "field unlabelled" : "field"}>
      <label for={id} class={props.isLabelHidden ? "visually-hidden" : undefined}>
        {props.label ?? props.spec?.label}
        {!props.isLabelHidden && <HelpLink label={props.label ?? props.spec?.label} />}
      </label>
      {props.renderControl({
        id,
        "aria-invalid": Boolean(error),
        "aria-describedby": note ? `${id}-note` : undefined,
      })}
      {note && (
        <p
          id={`${id}-note`}
          class={error ? "field-error" : "hint"}
          role={error ? "alert" : undefined}
        >
          {note}
        </p>
      )}
    </div>
  );
}
