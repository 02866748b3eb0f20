import { CheckboxField } from "../../components/fields/CheckboxField";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { SelectField } from "../../components/fields/SelectField";
import { type CompareRequest, FIELDS } from "../../generated/api";
import { stored } from "../../work/store";
import { AcceptanceFields } from "../curves/AcceptanceFields";
import { GammaFields } from "../curves/GammaFields";
import { ProtocolField } from "../curves/ProtocolField";
import { DetectorField } from "../scans/detectorChoice";

const NORMALISATION_LABELS: Record<CompareRequest["normalise"], string> = {
  maximum: "dmax and axis",
  "depth-100": "100 mm and axis",
  "least-squares": "Least squares",
  none: "None",
};

export const comparisonOptions = stored("beam.compare", {
  normalise: FIELDS.CompareRequest.normalise.default as CompareRequest["normalise"],
  centre: FIELDS.CompareRequest.centre.default as boolean,
  blur: FIELDS.CompareRequest.blur.default as boolean,
});

/** One row each for gamma, the protocols and the processing. */
export function ComparisonFields({ error }: { error: Error | null }) {
  return (
    <FieldErrorProvider errors={[error]}>
      <div class="row options">
        <GammaFields />
      </div>
      <div class="row options">
        <AcceptanceFields />
        <ProtocolField />
      </div>
      <div class="row options">
        <SelectField
          label="Dose normalisation"
          options={NORMALISATION_LABELS}
          {...comparisonOptions.bind("normalise")}
        />
        <CheckboxField label="Centre the profiles" {...comparisonOptions.bind("centre")} />
        <CheckboxField label="Blur by the detector" {...comparisonOptions.bind("blur")} />
        {comparisonOptions.value.blur && <DetectorField />}
      </div>
    </FieldErrorProvider>
  );
}
