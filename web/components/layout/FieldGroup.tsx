import type { ComponentChildren } from "preact";

/** A titled group of inputs. */
export function FieldGroup({
  title,
  children,
}: {
  title: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <fieldset class="group">
      <legend>{title}</legend>
      {children}
    </fieldset>
  );
}
