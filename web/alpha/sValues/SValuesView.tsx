/** S values of the shared emitter and cell, with the emission spectrum. */

import { useContext } from "preact/hooks";
import { NumberField } from "../../components/fields/NumberField";
import { GlossaryTerm } from "../../components/HelpLink";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { Panel } from "../../components/layout/Panel";
import { Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { FigureCaption } from "../../components/plot/Plot";
import { type Column, Table } from "../../components/Table";
import { downloadCsv } from "../../formatting/download";
import { formatSignificant } from "../../formatting/numbers";
import { type CellSValues, FIELDS, REGION_LABELS, type SValue, VERSION } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { CellFields } from "../case/CaseFields";
import { CaseLayout } from "../case/CaseLayout";
import { CaseReport } from "../case/CaseReport";
import { alphaCase, buildCellRequest, buildEmitterRequest } from "../case/caseRequest";
import {
  describeCellSize,
  formatEmitter,
  listEmitterProperties,
  listFieldProperties,
} from "../case/caseSummary";
import { EmitterFields } from "../case/EmitterFields";
import { RerunNotice } from "../case/RerunNotice";
import { EmissionSpectra } from "./EmissionSpectra";
import { SValueBatch } from "./SValueBatch";

const METHOD =
  "Point kernels in water, integrated over concentric regions. Alphas follow straight tracks with " +
  "NIST ASTAR ranges; electron spectra and kernels are from Geant4 11.4.2. Photons are not " +
  "counted. Recoil nuclei stop where they start, and are outside the total.";
const PARTS = [
  ["Alpha", "alpha_gy_per_decay"],
  ["Electron", "electron_gy_per_decay"],
  ["Total", "total_gy_per_decay"],
  ["Recoil, not in total", "recoil_gy_per_decay"],
] as const;

const sValueInputs = stored("alpha.s-values", { neighbour_distance_um: "" });

export function SValuesView() {
  const inputs = alphaCase.value;
  const { neighbour_distance_um } = sValueInputs.value;
  const computation = useOperation("cell.compute_s_values", {
    ...buildEmitterRequest(inputs),
    ...buildCellRequest(inputs),
    neighbour_distance_um,
  });
  const properties = [
    ...listEmitterProperties(inputs),
    describeCellSize(inputs, inputs.shape === "ellipsoid"),
    ...listFieldProperties(FIELDS.SValueRequest, { neighbour_distance_um }),
  ];
  const results = (
    <OperationResult computation={computation} empty={<RerunNotice onRun={computation.run} />}>
      {(result) => <SValueResults result={result} />}
    </OperationResult>
  );
  return (
    <CaseLayout errors={[computation.error]} properties={properties} fields={<SValueFields />}>
      <Panel
        title={`S values of ${formatEmitter(inputs)}`}
        actions={
          <CaseReport
            title="Cellular S values"
            disabled={!computation.current}
            inputs={properties}
            method={METHOD}
          >
            {results}
          </CaseReport>
        }
      >
        {results}
      </Panel>
      <SValueBatch />
    </CaseLayout>
  );
}

function SValueFields() {
  return (
    <>
      <EmitterFields hasElectrons />
      <CellFields />
      <FieldGroup title="Cross-dose">
        <NumberField
          spec={FIELDS.SValueRequest.neighbour_distance_um}
          placeholder="none"
          hint="Centre to centre. Adds the dose to that cell's nucleus."
          {...sValueInputs.bind("neighbour_distance_um")}
        />
      </FieldGroup>
    </>
  );
}

function SValueResults({ result }: { result: CellSValues }) {
  const members = Object.entries(result.decays_by_nuclide);
  return (
    <>
      <Notices messages={result.warnings} />
      <SValueMatrix title="Self S values" rows={result.s_values} />
      {result.cross_s_values.length > 0 && (
        <SValueMatrix title="Cross S values" rows={result.cross_s_values} />
      )}
      <p class="hint">
        {members.length > 1 &&
          `Decays counted per parent decay: ${members
            .map(([nuclide, decays]) => `${nuclide} ${formatSignificant(decays, 3)}`)
            .join(", ")}. `}
        Photons are not counted.
      </p>
      <EmissionSpectra spectra={result.spectra} />
    </>
  );
}

/** Radiation types that contribute nothing are omitted on screen, but not from the download. */
function SValueMatrix({ title, rows }: { title: string; rows: readonly SValue[] }) {
  const description = `${useContext(FigureCaption)} · DoseDesk ${VERSION}`;
  const hasDose = (key: (typeof PARTS)[number][1]) => rows.some((row) => row[key] > 0);
  // The total would repeat a single particle's column.
  const hasTotal = hasDose("alpha_gy_per_decay") === hasDose("electron_gy_per_decay");
  const columns: Array<Column<SValue>> = [
    { title: "Target region", hasHelp: true, value: (row) => REGION_LABELS[row.target] },
    { title: "Source region", hasHelp: true, value: (row) => REGION_LABELS[row.source] },
    ...PARTS.filter(([label, key]) => (label === "Total" ? hasTotal : hasDose(key))).map(
      ([label, key]) => ({ title: label, value: (row: SValue) => row[key] }),
    ),
  ];
  const targets = Object.keys(REGION_LABELS);
  const sortedRows = rows.toSorted((a, b) => targets.indexOf(a.target) - targets.indexOf(b.target));
  const keys = ["target", "source", ...PARTS.map(([, key]) => key)] as const;
  const downloadRows = () =>
    downloadCsv(
      title,
      [...keys, "inputs"],
      sortedRows.map((row) => [...keys.map((key) => row[key]), description]),
    );
  return (
    <>
      <h3>
        <GlossaryTerm label={`${title} (Gy/decay)`} />
      </h3>
      <Table title={title} columns={columns} rows={sortedRows} csv={downloadRows} />
    </>
  );
}
