import type { ComponentChildren } from "preact";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import type { Property } from "../../components/layout/PropertyList";
import { SplitLayout } from "../../components/layout/SplitLayout";
import { FigureCaption } from "../../components/plot/Plot";
import { formatCaption } from "./caseSummary";

interface Props {
  fields: ComponentChildren;
  /** Those that name a field are shown beside it. */
  errors: Array<Error | null>;
  /** The inputs as text, which every export of the results carries. */
  properties: Property[];
  children: ComponentChildren;
}

/** The fields of a case beside its results. */
export function CaseLayout({ fields, errors, properties, children }: Props) {
  return (
    <FieldErrorProvider errors={errors}>
      <SplitLayout inputs={fields}>
        <FigureCaption.Provider value={formatCaption(properties)}>
          {children}
        </FigureCaption.Provider>
      </SplitLayout>
    </FieldErrorProvider>
  );
}
