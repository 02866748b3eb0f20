import { CheckboxField } from "../../components/fields/CheckboxField";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { Disclosure } from "../../components/layout/Disclosure";
import { FIT_METHOD_LABELS, type FitResult } from "../../generated/api";
import type { Computation } from "../../hooks/useOperation";
import { AcceptanceFields } from "../curves/AcceptanceFields";
import { GammaFields } from "../curves/GammaFields";
import { DetectorField } from "../scans/detectorChoice";
import { fitOptions } from "./fitOptions";
import type { FitInputs } from "./useFitRequest";

export function FitFields({ inputs, fit }: { inputs: FitInputs; fit: Computation<FitResult> }) {
  const isLikelihood = fitOptions.value.method === "likelihood";
  const holdFields = inputs.holdable.map(({ name, label, unit }) => (
    <NumberField
      key={name}
      label={`Hold ${label || name} at`}
      path={name}
      unit={unit}
      placeholder={String(fit.result?.settings.find((each) => each.name === name)?.value ?? "")}
      value={inputs.hold[name] ?? ""}
      onChange={(text) => inputs.setHeldValue(name, text)}
    />
  ));
  return (
    <FieldErrorProvider errors={[fit.error]}>
      <div class="row options">
        <SelectField label="Method" options={FIT_METHOD_LABELS} {...fitOptions.bind("method")} />
        {isLikelihood && <DetectorField />}
        {isLikelihood && holdFields}
      </div>
      <Disclosure title="Gamma, tolerances and set-up">
        <div class="row options">
          <GammaFields />
          <AcceptanceFields />
        </div>
        {isLikelihood && (
          <div class="row options">
            <CheckboxField
              label="Exact set-up: fit no shift and no error of field width"
              {...fitOptions.bind("exact_setup")}
            />
            <CheckboxField
              label="Exclude build-up, penumbra and tails"
              {...fitOptions.bind("core_only")}
            />
          </div>
        )}
      </Disclosure>
    </FieldErrorProvider>
  );
}
