import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { FIELDS, type GammaCriteria } from "../../generated/api";
import { stored } from "../../work/store";

const SPECS = FIELDS.GammaCriteria;

/** The criteria, which Fit and Compare share. */
export const gammaCriteria = stored("beam.gamma", {
  dose_percent: String(SPECS.dose_percent.default),
  distance_mm: String(SPECS.distance_mm.default),
  normalisation: SPECS.normalisation.default as GammaCriteria["normalisation"],
  threshold_percent: String(SPECS.threshold_percent.default),
});

export function GammaFields() {
  return (
    <>
      <NumberField spec={SPECS.dose_percent} {...gammaCriteria.bind("dose_percent")} />
      <NumberField spec={SPECS.distance_mm} {...gammaCriteria.bind("distance_mm")} />
      <NumberField spec={SPECS.threshold_percent} {...gammaCriteria.bind("threshold_percent")} />
      <SelectField
        label="Gamma normalisation"
        options={SPECS.normalisation.choices}
        {...gammaCriteria.bind("normalisation")}
      />
    </>
  );
}
