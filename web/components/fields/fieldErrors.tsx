import { signal } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useMemo } from "preact/hooks";
import { FIELDS } from "../../generated/api";
import { InputError } from "../../runtime/pythonClient";
import type { FieldSpec } from "./Field";

/** The error that an input is showing, and its text there. */
export const errorBesideField = signal<{ error: Error; message: string } | null>(null);

const ErrorContext = createContext<Array<Error | null>>([]);

/** Lets the inputs inside show, each beside itself, the errors that name them. */
export function FieldErrorProvider(props: {
  errors: Array<Error | null>;
  children: ComponentChildren;
}) {
  // A new array would render every input again.
  const errors = useMemo(() => props.errors, props.errors);
  return <ErrorContext.Provider value={errors}>{props.children}</ErrorContext.Provider>;
}

function isErrorAt(error: Error | null, path: string | undefined): error is InputError {
  return error instanceof InputError && `.${error.field}.`.includes(`.${path}.`);
}

/** Whether an error names one of `paths`, so that a collapsed group of those inputs can open. */
export function useHasFieldError(...paths: string[]): boolean {
  return useContext(ErrorContext).some((error) => paths.some((path) => isErrorAt(error, path)));
}

/** A message about several numeric inputs has their request names, which the page never shows. */
function formatFieldError(message: string, spec: FieldSpec | undefined): string {
  const records = Object.values<Partial<Record<string, FieldSpec>>>(FIELDS);
  const siblings = records.filter((record) => spec && record[spec.name]?.label === spec.label);
  return message.replace(/\b[a-z\d]+(?:_[a-z\d]+)+\b(?![.=]\w)/g, (name) => {
    const label = siblings.find((record) => record[name]?.label)?.[name]?.label;
    return label ? `“${label}”` : name;
  });
}

/** Returns the message of the error that names `path`, if there is one. */
export function useFieldError(path: string | undefined, spec: FieldSpec | undefined) {
  const error = useContext(ErrorContext).find((candidate) => isErrorAt(candidate, path));
  const message = error && formatFieldError(error.message, spec);
  useLayoutEffect(() => {
    if (!error || !message) return;
    errorBesideField.value = { error, message };
    return () => {
      if (errorBesideField.value?.error === error) errorBesideField.value = null;
    };
  }, [error]);
  return message;
}
