import { CheckboxField } from "../../components/fields/CheckboxField";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { TextField } from "../../components/fields/TextField";
import { GlossaryTerm } from "../../components/HelpLink";
import { PropertyList } from "../../components/layout/PropertyList";
import { OperationResult } from "../../components/OperationResult";
import { Table } from "../../components/Table";
import type { Solution } from "../../generated/api";
import { useManualOperation } from "../../hooks/useOperation";
import { InputError } from "../../runtime/pythonClient";
import { buildAssayRequest } from "../assay/assayInputs";
import { parsePairs, setPair } from "../case/caseRequest";
import { useDaughters, useEmitsAlphas } from "../case/EmitterFields";
import { TogglePanel } from "../case/TogglePanel";
import type { Scenario } from "../scenario/scenario";
import { buildDoseRequest } from "../scenario/scenarioRequest";
import { listAssayProperties, UncertaintyResults } from "./UncertaintyResults";
import {
  collectRanges,
  listRangedInputs,
  type RangedInput,
  uncertaintyInputs,
} from "./uncertaintyInputs";

export function useUncertainty(scenario: Scenario, solution?: Solution | null) {
  const { use_assay, series } = uncertaintyInputs.value;
  const inputs = listRangedInputs(scenario, useDaughters(scenario.inputs));
  const ranges = collectRanges(inputs);
  const assay = useEmitsAlphas(scenario.inputs) ? buildAssayRequest() : null;
  const refitted = use_assay && assay ? { ...assay, series } : null;
  const computation = useManualOperation("cell.compute_uncertainty", {
    ...buildDoseRequest(scenario),
    ranges,
    assay: refitted,
  });
  const hasRanges = Object.keys(ranges).length > 0 || refitted !== null;
  return { computation, solution, inputs, hasRanges, hasAssay: assay !== null };
}

type UncertaintyState = ReturnType<typeof useUncertainty>;

export function UncertaintyPanel({ of, disabled }: { of: UncertaintyState; disabled: boolean }) {
  const { computation, solution, inputs, hasRanges, hasAssay } = of;
  const { use_assay, series } = uncertaintyInputs.value;
  const needsSeries =
    computation.error instanceof InputError && /series$/.test(computation.error.field ?? "");
  return (
    <TogglePanel title="Uncertainty" label="Give ranges" {...uncertaintyInputs.bind("open")}>
      <FieldErrorProvider errors={[computation.error]}>
        <Table
          title="Ranges of the inputs"
          csv={false}
          rows={inputs}
          columns={[
            { title: "Input", show: (input) => <GlossaryTerm label={input.label} /> },
            { title: "Value", value: (input) => input.value },
            { title: "Lowest", show: (input) => <RangeEndField input={input} end="low" /> },
            { title: "Highest", show: (input) => <RangeEndField input={input} end="high" /> },
          ]}
        />
        <div class="row">
          <button
            type="button"
            class="primary"
            disabled={disabled || !hasRanges}
            onClick={computation.run}
          >
            Compute intervals
          </button>
          {hasAssay && (
            <CheckboxField label="Refit z0 to the assay" {...uncertaintyInputs.bind("use_assay")} />
          )}
          {hasAssay && use_assay && (needsSeries || series) && (
            <TextField label="Series" path="series" {...uncertaintyInputs.bind("series")} />
          )}
          {!hasRanges && (
            <span class="hint">Give the lowest and highest value of at least one input.</span>
          )}
        </div>
        <OperationResult computation={computation}>
          {(result) => <UncertaintyResults result={result} solution={solution} />}
        </OperationResult>
      </FieldErrorProvider>
    </TogglePanel>
  );
}

export function UncertaintySection({ of: { computation, solution } }: { of: UncertaintyState }) {
  if (!computation.current || !computation.result) return null;
  return (
    <>
      <h2>Uncertainty</h2>
      <PropertyList items={listAssayProperties(computation.result)} />
      <UncertaintyResults result={computation.result} solution={solution} />
    </>
  );
}

function RangeEndField({ input, end }: { input: RangedInput; end: "low" | "high" }) {
  const pairs = uncertaintyInputs.value[end];
  return (
    <NumberField
      isLabelHidden
      label={`${input.label}, ${end}est`}
      path={`ranges.${input.name}.${end === "low" ? 0 : 1}`}
      value={parsePairs(pairs)[input.name] ?? ""}
      onChange={(value) => uncertaintyInputs.set({ [end]: setPair(pairs, input.name, value) })}
    />
  );
}
