import { FileButton } from "../../components/FileInput";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { TextField } from "../../components/fields/TextField";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { Plot } from "../../components/plot/Plot";
import { Table } from "../../components/Table";
import { downloadCsv } from "../../formatting/download";
import {
  FIELDS,
  type OutputFactor,
  type OutputFactorComparison,
  type Scan,
  type File as UserFile,
} from "../../generated/api";
import { type Computation, useOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { applyReplacement, applyUndoable } from "../../work/undo";
import { createDecimalColumn } from "../curves/columns";
import { useFileLoader } from "../files/useFileLoader";

const SPECS = FIELDS.OutputFactorRequest;
const inputs = stored("beam.output-factors", {
  table: null as UserFile | null,
  reference_field_mm: SPECS.reference_field_mm.default.join("x"),
  depth_mm: String(SPECS.depth_mm.default),
  tolerance_percent: String(SPECS.tolerance_percent.default),
});

/** `scans` are the simulated ones, or null while they are being read. */
export function useOutputFactors(scans: Scan[] | null) {
  const { table, reference_field_mm, ...numbers } = inputs.value;
  // Python parses a field size from its text.
  const settings: object = { reference_field_mm, ...numbers };
  const simulated = scans?.filter((scan) => scan.axis === "depth");
  const request = table && simulated ? { table, simulated, ...settings } : null;
  return useOperation("beam.compare_output_factors", request);
}

export function OutputFactorPanel(props: { computation: Computation<OutputFactorComparison> }) {
  const { table } = inputs.value;
  // The reference field and the depth describe the table, and go with it.
  const removeTable = () =>
    applyUndoable(`Removed ${table?.name}.`, () => inputs.set(inputs.initial));
  const { error, withContents } = useFileLoader();
  const loadTable = withContents(([file]) => {
    applyReplacement(table && `Replaced ${table.name}.`, () => inputs.set({ table: file }));
  });
  return (
    <Panel
      title="4. Output factors (optional)"
      actions={
        <>
          {table && <span class="hint">{table.name}</span>}
          <FileButton label="Choose a table of output factors" onFiles={loadTable} />
          {table && (
            <button type="button" onClick={removeTable}>
              Remove table
            </button>
          )}
        </>
      }
    >
      {error && <Notice kind="error">{error.message}</Notice>}
      {table ? (
        <>
          <div class="row options">
            <FieldErrorProvider errors={[props.computation.error]}>
              <TextField
                label="Reference field"
                unit="mm"
                path="reference_field_mm"
                {...inputs.bind("reference_field_mm")}
              />
              <NumberField spec={SPECS.depth_mm} {...inputs.bind("depth_mm")} />
              <NumberField spec={SPECS.tolerance_percent} {...inputs.bind("tolerance_percent")} />
            </FieldErrorProvider>
          </div>
          <OperationResult computation={props.computation}>
            {(result) => <OutputFactorResult result={result} />}
          </OperationResult>
        </>
      ) : (
        <p class="hint">
          A table with the columns <code>field_mm</code> and <code>measured</code>. Simulated values
          come from a column named <code>simulated</code>, or from the 3-D doses per history above.
        </p>
      )}
    </Panel>
  );
}

export function OutputFactorResult({ result }: { result: OutputFactorComparison }) {
  const { factors } = result;
  const x = factors.map((factor) => factor.equivalent_square_mm);
  const source = `${inputs.value.table?.name} (SHA-256 ${result.table_sha256}).`;
  const description = `${result.summary} ${result.method} Table: ${source}`;
  const columns = [
    {
      title: "Field",
      value: (factor: OutputFactor) => factor.label,
      show: (factor: OutputFactor) => <span class="nowrap">{factor.label}</span>,
    },
    createDecimalColumn<OutputFactor>("Measured", 4, (factor) => factor.measured),
    createDecimalColumn<OutputFactor>("Simulated", 4, (factor) => factor.simulated),
    createDecimalColumn<OutputFactor>("SD", 4, (factor) => factor.simulated_sd),
    createDecimalColumn<OutputFactor>("Difference (%)", 2, (factor) => factor.difference_percent),
    {
      title: "Result",
      value: ({ passed }: OutputFactor) => (passed === null ? "" : passed ? "Pass" : "Fail"),
    },
  ];
  const downloadFactors = () =>
    downloadCsv(
      "Output factors",
      [...columns.map(({ title }) => title), "Method"],
      factors.map((factor, index) => [
        ...columns.map((column) => column.value?.(factor) ?? null),
        index === 0 ? `${description} DoseDesk ${result.version}.` : "",
      ]),
    );
  return (
    <>
      <Notice kind={result.passed ? "good" : "warning"}>{result.summary}</Notice>
      <Notices messages={result.warnings} />
      <div class="columns wide-columns">
        <Table title="Output factors" rows={factors} columns={columns} csv={downloadFactors} />
        <Plot
          title="Output factors"
          caption={description}
          x={{ label: "Equivalent square (mm)" }}
          y={{ label: "Output factor" }}
          series={[
            {
              name: "Measured",
              x,
              y: factors.map((factor) => factor.measured),
              style: "points",
              look: 1,
            },
            {
              name: "Simulated",
              x,
              y: factors.map((factor) => factor.simulated),
              yError: factors.map((factor) => factor.simulated_sd),
              style: "points",
              look: 0,
            },
          ]}
        />
      </div>
      <p class="hint checksum-note">
        {result.method} Table: {source}
      </p>
    </>
  );
}
