import { useState } from "preact/hooks";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { RadioField } from "../../components/fields/RadioField";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { Panel } from "../../components/layout/Panel";
import { SplitLayout } from "../../components/layout/SplitLayout";
import { Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { FigureCaption, Plot } from "../../components/plot/Plot";
import { Table } from "../../components/Table";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatExact, formatSignificant } from "../../formatting/numbers";
import {
  FIELDS,
  LATTICE_LABELS,
  METHOD_LABELS,
  type MomentGrid,
  SOURCE_LABELS,
} from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { SourceField } from "../case/CaseFields";
import { alphaCase, CASE_FIELDS } from "../case/caseRequest";
import { RerunNotice } from "../case/RerunNotice";
import type { Source } from "../case/sourceRegions";
import { isClusterSource, SOURCES } from "../case/sourceRegions";
import { CaseBatch } from "./CaseBatch";

const SPEC = FIELDS.GridRequest;
const LIST_FIELDS = ["energies_mev", "nucleus_radii_um", "cell_radii_um"] as const;
const MOMENT_LABELS = { z1_gy: "⟨z1⟩ (Gy)", z1sq_gy2: "⟨z1²⟩ (Gy²)" };
const RESULT_LABELS = { ...MOMENT_LABELS, z1_se_gy: "SE of ⟨z1⟩", z1sq_se_gy2: "SE of ⟨z1²⟩" };

const gridInputs = stored("alpha.grid", {
  source: alphaCase.initial.source,
  method: alphaCase.initial.method,
  lattice: alphaCase.initial.lattice,
  energies_mev: String(SPEC.energies_mev.default),
  nucleus_radii_um: String(SPEC.nucleus_radii_um.default),
  cell_radii_um: String(SPEC.cell_radii_um.default),
});

export function TablesView() {
  const inputs = gridInputs.value;
  const grid = useOperation("alpha.grid", inputs);
  const lattice = isClusterSource(inputs.source) ? LATTICE_LABELS[inputs.lattice] : "";
  const caption = [SOURCE_LABELS[inputs.source], lattice, METHOD_LABELS[inputs.method]]
    .filter(Boolean)
    .join("; ");
  const fields = (
    <FieldErrorProvider errors={[grid.error]}>
      <SourceField sources={SOURCES} {...gridInputs.bind("source")} />
      <FieldGroup title="Energies and radii">
        {LIST_FIELDS.map((name) => (
          <TextField key={name} spec={SPEC[name]} {...gridInputs.bind(name)} />
        ))}
        <p class="hint">Numbers with spaces between them, or first:last:step.</p>
      </FieldGroup>
      <FieldGroup title="For the map and your table">
        <SelectField label="Solver" options={METHOD_LABELS} {...gridInputs.bind("method")} />
        <SelectField
          label="Cluster lattice"
          options={LATTICE_LABELS}
          {...gridInputs.bind("lattice")}
        />
      </FieldGroup>
    </FieldErrorProvider>
  );
  return (
    <SplitLayout inputs={fields}>
      <Panel title="Moments over energy and radii">
        <OperationResult computation={grid} empty={<RerunNotice onRun={grid.run} />}>
          {(result) => (
            <FigureCaption.Provider value={caption}>
              <Notices messages={result.warnings} />
              <MomentMap grid={result} />
              <MomentTable
                grid={result}
                source={inputs.source}
                lattice={lattice && inputs.lattice}
              />
            </FigureCaption.Provider>
          )}
        </OperationResult>
      </Panel>
      <CaseBatch method={inputs.method} lattice={inputs.lattice} />
    </SplitLayout>
  );
}

function MomentMap({ grid }: { grid: MomentGrid }) {
  const [moment, setMoment] = useState<keyof typeof MOMENT_LABELS>("z1_gy");
  const [selectedRadius, setSelectedRadius] = useState("");
  const { energies_mev: x, nucleus_radii_um: y } = grid;
  const radiusLabels = grid.cell_radii_um.map((radius) => `${formatExact(radius)} µm`);
  const radiusIndex = Math.max(radiusLabels.indexOf(selectedRadius), 0);
  const getRowOffset = (row: number) => (radiusIndex * y.length + row) * x.length;
  const z = y.map((_, row) => grid[moment].slice(getRowOffset(row), getRowOffset(row + 1)));
  const values = z.flat().filter((value) => value !== null);
  const minimum = values.reduce((low, value) => Math.min(low, value), Infinity);
  const spansDecade = values.some((value) => value > 10 * minimum);
  return (
    <>
      <div class="row">
        <RadioField<keyof typeof MOMENT_LABELS>
          label="Moment"
          options={MOMENT_LABELS}
          value={moment}
          onChange={setMoment}
        />
        <SelectField
          label="Cell radius"
          options={radiusLabels}
          value={radiusLabels[radiusIndex] ?? ""}
          onChange={setSelectedRadius}
        />
      </div>
      <Plot
        title={`${MOMENT_LABELS[moment]} for a cell radius of ${radiusLabels[radiusIndex]}`}
        x={{ label: "Energy (MeV)" }}
        y={{ label: "Nucleus radius (µm)" }}
        heatmap={{ label: MOMENT_LABELS[moment], x, y, z, log: spansDecade }}
      />
    </>
  );
}

/** The CSV has the columns of a table of cases, so that it can be read as one. */
function MomentTable(props: { grid: MomentGrid; source: Source; lattice: string }) {
  const { grid, source, lattice } = props;
  const { energies_mev: energies, nucleus_radii_um: nuclei, cell_radii_um: cells } = grid;
  const createInputColumn = (
    spec: (typeof CASE_FIELDS)["energy_mev" | "nucleus_radius_um" | "cell_radius_um"],
    values: number[],
    stride: number,
  ) => {
    const getValue = (row: number) => values[Math.floor(row / stride) % values.length] ?? null;
    return {
      title: spec.name,
      label: formatTitleWithUnit(spec),
      value: getValue,
      show: (row: number) => formatExact(getValue(row)),
    };
  };
  const createResultColumn = (name: keyof typeof RESULT_LABELS, digits: number) =>
    grid[name] !== null && {
      title: name,
      label: RESULT_LABELS[name],
      value: (row: number) => grid[name]?.[row] ?? null,
      show: (row: number) => formatSignificant(grid[name]?.[row], digits),
    };
  return (
    <div class="tall-table">
      <Table
        title="Moments"
        rows={[...grid.method.keys()]}
        columns={[
          grid.note.some(Boolean) && {
            title: "error",
            label: "Error",
            value: (row) => grid.note[row] ?? "",
            show: (row) => <span class="row-error">{grid.note[row]}</span>,
          },
          {
            title: "source",
            label: "Source",
            value: () => source,
            show: () => SOURCE_LABELS[source],
          },
          createInputColumn(CASE_FIELDS.energy_mev, energies, 1),
          createInputColumn(CASE_FIELDS.nucleus_radius_um, nuclei, energies.length),
          createInputColumn(CASE_FIELDS.cell_radius_um, cells, energies.length * nuclei.length),
          createResultColumn("z1_gy", 4),
          createResultColumn("z1sq_gy2", 4),
          createResultColumn("z1_se_gy", 2),
          createResultColumn("z1sq_se_gy2", 2),
          Boolean(lattice) && { title: "lattice", label: "Lattice", value: () => lattice },
          { title: "method", label: "Solver", value: (row) => grid.method[row] ?? "" },
        ]}
      />
    </div>
  );
}
