import type { ComponentChildren } from "preact";
import { Readout } from "../../components/layout/Readout";
import { Notices } from "../../components/Notice";
import { FigureCaption } from "../../components/plot/Plot";
import { Table } from "../../components/Table";
import { formatCount, formatFixed } from "../../formatting/numbers";
import type { ComparedPair, ScanComparison } from "../../generated/api";
import { AcceptanceMatrix } from "../curves/AcceptanceMatrix";
import { CurveComparisons } from "../curves/CurveComparisons";
import { createDecimalColumn } from "../curves/columns";
import { FoldedSection } from "../curves/FoldedSection";
import { describeFiles, describeScanSource } from "../files/provenance";
import { measured, simulated } from "../files/scanFileStore";
import type { MeasuredScans } from "../files/useMeasuredScans";
import { ScanStatusTable } from "../scans/ScanStatusTable";
import { listScanRows, type ScanStatus } from "../scans/scanRows";

interface Props {
  result: ScanComparison;
  reading: MeasuredScans;
  /** Shown after the acceptance matrix. */
  children?: ComponentChildren;
}

/** Returns for each measured scan whether it was compared, or why not. */
export function listScanStatuses(result: ScanComparison, scanCount: number): ScanStatus[] {
  const compared = new Set(result.pairs.map((pair) => pair.measured));
  const reasons = new Map(result.unmatched.map((entry) => [entry.measured, entry.reason]));
  return Array.from({ length: scanCount }, (_, index) => ({
    used: compared.has(index),
    reason: compared.has(index) ? "" : (reasons.get(index) ?? "It is excluded."),
  }));
}

function describePair(pair: ComparedPair, method: string) {
  const [scan, simulation] = [measured.scans[pair.measured], simulated.scans[pair.simulated]];
  const remarks = [...pair.steps, ...pair.notes];
  const sources = [
    `Measured: ${describeScanSource(measured, scan)}.`,
    `Simulated: ${describeScanSource(simulated, simulation)}.`,
  ];
  return {
    ...pair,
    file: scan?.file ?? "",
    simulationFile: simulation?.file ?? "",
    isDepthDose: scan?.axis === "depth",
    remarks,
    inputs: [...sources, ...remarks, method].join(" "),
  };
}

export function ComparisonResult({ result, reading, children }: Props) {
  const { summary, method } = result;
  const pairs = result.pairs.map((pair) => describePair(pair, method));
  const commonRemarks =
    pairs[0]?.remarks.filter((text) => pairs.every(({ remarks }) => remarks.includes(text))) ?? [];
  const processed = pairs.filter(({ remarks }) => remarks.length > commonRemarks.length);
  const statuses = listScanStatuses(result, reading.scans.length);
  const unusedRows = listScanRows(reading, statuses).filter(({ isUsed }) => !isUsed);
  const files = `Measured: ${describeFiles(measured)}. Simulated: ${describeFiles(simulated)}`;
  return (
    <FigureCaption.Provider value={`${method} ${files}`}>
      <Notices messages={result.warnings} />
      {unusedRows.length > 0 && (
        <FoldedSection
          title={`${formatCount(unusedRows.length, "scan")} not compared`}
          open={pairs.length === 0}
        >
          <ScanStatusTable title="Scans not compared" rows={unusedRows} />
        </FoldedSection>
      )}
      {pairs.length > 0 && (
        <>
          <div class="readouts">
            <Readout
              label="Gamma pass rate"
              value={formatFixed(summary.pass_percent, 1)}
              unit="%"
              note={`of ${formatCount(summary.points, "point")}`}
            />
            <Readout label="Mean gamma" value={formatFixed(summary.mean, 2)} />
            <Readout label="Maximum gamma" value={formatFixed(summary.maximum, 2)} />
            <Readout label="Pairs compared" value={String(pairs.length)} />
          </div>
          <p class="hint">{[method, ...commonRemarks].join(" ")}</p>
          <AcceptanceMatrix
            acceptance={result.acceptance}
            pairs={pairs}
            calculatedLabel="Simulated"
          />
        </>
      )}
      {children}
      {processed.length > 0 && (
        <FoldedSection title="Processing steps, scan by scan">
          <Table
            title="Processing steps"
            rows={processed}
            columns={[
              { title: "Scan", value: (pair) => pair.label },
              { title: "Steps and notes", value: (pair) => pair.remarks.join(" ") },
            ]}
          />
        </FoldedSection>
      )}
      {pairs.length > 0 && (
        <CurveComparisons<(typeof pairs)[number]>
          pairs={pairs}
          calculatedLabel="Simulated"
          columns={[
            pairs.some((pair) => pair.shift_mm) &&
              createDecimalColumn("Shift (mm)", 1, (pair) => pair.shift_mm),
          ]}
        />
      )}
    </FigureCaption.Provider>
  );
}
