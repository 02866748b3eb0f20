import { CheckboxField } from "../../components/fields/CheckboxField";
import { useHasFieldError } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { Panel } from "../../components/layout/Panel";
import { OperationResult } from "../../components/OperationResult";
import type { AssayFit } from "../../generated/api";
import { FIELDS } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { InputError } from "../../runtime/pythonClient";
import { CaseLayout } from "../case/CaseLayout";
import { CaseReport } from "../case/CaseReport";
import { CaseField, ExperimentField } from "../case/numberFields";
import { RerunNotice } from "../case/RerunNotice";
import { hasChanges } from "../case/storeChanges";
import { ReplatingQuestion } from "../scenario/ReplatingQuestion";
import { ElectronResponseFields, ScenarioFields } from "../scenario/ScenarioFields";
import { getScenario } from "../scenario/scenario";
import { experimentInputs } from "../scenario/scenarioInputs";
import { findMissingTable } from "../scenario/scenarioRequest";
import { formatArrangement, listScenarioProperties } from "../scenario/scenarioSummary";
import { MappedTableInput } from "../tables/MappedTableInput";
import { AssayResults } from "./AssayResults";
import {
  assayInputs,
  buildFitRequest,
  fitInputs,
  listFitProperties,
  MODEL_LABELS,
  REFERENCE_LABELS,
  referenceInputs,
} from "./assayInputs";

const ASSAY_EXAMPLE = `# Made-up data
Dose (Gy),Cells seeded,Colonies 1,Colonies 2,Colonies 3
0,200,124,131,118
0.5,400,139,152,133
1,800,166,148,157
2,2000,118,131,109
3,8000,143,160,139`;
const REFERENCE_EXAMPLE = `# Made-up data
Dose (Gy),Cells seeded,Colonies 1,Colonies 2,Colonies 3
0,200,127,133,121
2,400,131,112,126
4,1000,112,125,104
6,4000,135,119,128
8,20000,122,141,130`;

export function AssayView() {
  const scenario = getScenario();
  const request = buildFitRequest(scenario);
  const fit = useOperation("cell.fit_assay", request);
  const properties = [
    ...listScenarioProperties(scenario),
    ...listFitProperties(scenario, fit.result),
  ];
  const empty = request ? (
    <RerunNotice onRun={fit.run} />
  ) : (
    <p class="empty">
      The fit appears here, once you give the {findMissingTable(scenario) ?? "assay"}.
    </p>
  );
  const results = (
    <>
      {fit.result && fit.result.amount !== "dose_gy" && <ReplatingQuestion />}
      <OperationResult computation={fit} empty={empty}>
        {(result) => <AssayResults fit={result} />}
      </OperationResult>
    </>
  );
  const report = (
    <CaseReport
      title="Fit to a clonogenic assay"
      disabled={!fit.current}
      inputs={properties}
      method={fit.result?.method}
    >
      {results}
    </CaseReport>
  );
  const isReferenceError =
    fit.error instanceof InputError && fit.error.field?.startsWith("reference.");
  return (
    <CaseLayout
      errors={[fit.error]}
      properties={properties}
      fields={
        <>
          <ScenarioFields hasClusters />
          <ModelFields />
        </>
      }
    >
      <Panel title="Assay" actions={<ReferenceFields fit={fit.result} />}>
        <MappedTableInput
          store={assayInputs}
          kind="assay"
          subject="assay"
          example={ASSAY_EXAMPLE}
          hint="A dose or activity with its unit, and cells seeded and colonies, or the surviving fraction. An amount of 0 is a control. A column of names, such as nuclides, makes series."
          error={isReferenceError ? null : fit.error}
        />
        {fitInputs.value.reference === "table" && (
          <MappedTableInput
            store={referenceInputs}
            kind="assay"
            subject="X-ray assay"
            example={REFERENCE_EXAMPLE}
            hint="The same cells under an acute beam, against dose."
            error={isReferenceError ? fit.error : null}
          />
        )}
      </Panel>
      <Panel title={`Fit: ${formatArrangement(scenario)}`} actions={report}>
        {results}
      </Panel>
    </CaseLayout>
  );
}

/** The model, and the response parameters that its fit holds. */
function ModelFields() {
  const { model, holds_z0 } = fitInputs.value;
  const hasElectronResponse =
    useHasFieldError("lq_alpha_per_gy", "lq_beta_per_gy2") ||
    hasChanges(experimentInputs, ["lq_alpha_per_gy", "lq_beta_per_gy2"]);
  return (
    <FieldGroup title="Fit">
      <SelectField label="Model" path="model" options={MODEL_LABELS} {...fitInputs.bind("model")} />
      <ExperimentField name="repair_half_time_h" />
      {model === "linear-quadratic" ? (
        <>
          <CheckboxField label="Hold z0, and fit the electrons" {...fitInputs.bind("holds_z0")} />
          {holds_z0 && <CaseField name="z0_gy" />}
        </>
      ) : (
        <Disclosure title="Electrons of an alpha emitter" open={hasElectronResponse}>
          <ElectronResponseFields hint="Held while z0 is fitted." />
        </Disclosure>
      )}
    </FieldGroup>
  );
}

function ReferenceFields({ fit }: { fit: AssayFit | null }) {
  const { reference, reference_series } = fitInputs.value;
  const seriesNames = fit?.series.map(({ name }) => name) ?? [];
  return (
    <>
      <SelectField
        label="RBE reference"
        options={REFERENCE_LABELS}
        {...fitInputs.bind("reference")}
      />
      {reference === "series" && (
        <SelectField<string>
          label="Reference series"
          path="reference_series"
          options={[...new Set(["", reference_series, ...seriesNames])]}
          {...fitInputs.bind("reference_series")}
        />
      )}
      {reference === "parameters" &&
        (["reference_alpha_per_gy", "reference_beta_per_gy2"] as const).map((name) => (
          <NumberField key={name} spec={FIELDS.AssayRequest[name]} {...fitInputs.bind(name)} />
        ))}
    </>
  );
}
