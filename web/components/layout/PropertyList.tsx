import type { ComponentChildren } from "preact";
import { GlossaryTerm } from "../HelpLink";

export type Property = [label: string, value: ComponentChildren];

interface Props {
  items: Array<Property | false | null | undefined>;
  /** Whether each label links to its row of the glossary. */
  hasHelp?: boolean;
}

/** Labels and values. Falsy entries are left out, so that an entry can be conditional. */
export function PropertyList({ items, hasHelp }: Props) {
  return (
    <dl class="properties">
      {items.map(
        (property) =>
          property && (
            <div key={property[0]}>
              <dt>{hasHelp ? <GlossaryTerm label={property[0]} /> : property[0]}</dt>
              <dd>{property[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
