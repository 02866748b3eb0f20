import { FileButton } from "../../components/FileInput";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { TextField } from "../../components/fields/TextField";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { Table } from "../../components/Table";
import { FIELDS, MAX_PARAMETERS, type Parameter, type File as UserFile } from "../../generated/api";
import { useManualOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { applyUndoable } from "../../work/undo";
import { useFileLoader } from "../files/useFileLoader";
import { PlanTable } from "./PlanTable";

type TypedParameter = Record<keyof Parameter, string>;

const BLANK_PARAMETER: TypedParameter = {
  name: "",
  low: "",
  high: "",
  label: "",
  unit: "",
  definition: "",
};

export const plan = stored("beam.plan", {
  parameters: FIELDS.PlanRequest.parameters.default.map(
    (each): TypedParameter => ({ ...each, low: String(each.low), high: String(each.high) }),
  ),
  runs: "",
  candidates: null as UserFile | null,
});

export function PlanPanel() {
  const { parameters, candidates } = plan.value;
  const proposal = useManualOperation("beam.library.plan", plan.value);
  const { error, withContents } = useFileLoader();
  const openCandidates = withContents(([file]) => plan.set({ candidates: file }));
  return (
    <Panel title="1. Plan the runs">
      <p class="hint">
        Start with a small first batch. After a fit, DoseDesk says how much more runs would narrow
        each interval, and when to stop. End each name in its unit, as in <code>spot_fwhm_mm</code>.
      </p>
      <FieldErrorProvider errors={[proposal.error]}>
        <ParameterTable />
        <div class="row options">
          <button
            type="button"
            disabled={parameters.length >= MAX_PARAMETERS}
            onClick={() => plan.set({ parameters: [...parameters, BLANK_PARAMETER] })}
          >
            Add a parameter
          </button>
          {candidates ? (
            <button type="button" onClick={() => plan.set({ candidates: null })}>
              Remove the candidates {candidates.name}
            </button>
          ) : (
            <FileButton label="Open a table of candidate runs" onFiles={openCandidates} />
          )}
          <NumberField
            spec={FIELDS.PlanRequest.runs}
            label="Runs to simulate"
            placeholder="auto"
            {...plan.bind("runs")}
          />
          <button type="button" class="primary" onClick={proposal.run}>
            Plan
          </button>
        </div>
      </FieldErrorProvider>
      {error && <Notice kind="error">{error.message}</Notice>}
      <OperationResult computation={proposal}>
        {(result) => (
          <>
            <Notices messages={result.warnings} />
            <PlanTable title="Runs" plan={result} />
          </>
        )}
      </OperationResult>
    </Panel>
  );
}

function ParameterTable() {
  const { parameters } = plan.value;
  const createColumn = (title: string, key: keyof Parameter, Field = TextField) => ({
    title,
    hasHelp: true,
    show: (index: number) => (
      <Field
        isLabelHidden
        label={`${title} of parameter ${index + 1}`}
        path={`parameters.${index}.${key}`}
        placeholder={key === "unit" ? "As named" : undefined}
        value={parameters[index]?.[key] ?? ""}
        onChange={(text) => {
          const previous = parameters[index] ?? BLANK_PARAMETER;
          // The label, the unit and a default definition belong to the old name.
          const { definition } = previous;
          const isDefault = plan.initial.parameters.some((each) => each.definition === definition);
          const cleared = key === "name" && {
            label: "",
            unit: "",
            definition: isDefault ? "" : definition,
          };
          const changed = { ...previous, ...cleared, [key]: text };
          plan.set({ parameters: parameters.with(index, changed) });
        }}
      />
    ),
  });
  return (
    <div class="plan-parameters stacked">
      <Table
        title="Parameters to vary"
        csv={false}
        rows={[...parameters.keys()]}
        columns={[
          createColumn("Name", "name"),
          createColumn("Minimum", "low", NumberField),
          createColumn("Maximum", "high", NumberField),
          createColumn("Unit", "unit"),
          createColumn("Definition", "definition"),
          {
            title: "Remove",
            show: (index) => (
              <button
                type="button"
                aria-label={`Remove parameter ${index + 1}`}
                disabled={parameters.length === 1}
                onClick={() =>
                  applyUndoable(`Removed parameter ${index + 1}.`, () =>
                    plan.set({ parameters: parameters.toSpliced(index, 1) }),
                  )
                }
              >
                ✕
              </button>
            ),
          },
        ]}
      />
    </div>
  );
}
