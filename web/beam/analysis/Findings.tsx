import { useContext, useState } from "preact/hooks";
import { GlossaryTerm } from "../../components/HelpLink";
import { Panel } from "../../components/layout/Panel";
import { Notice } from "../../components/Notice";
import { FigureCaption, Plot } from "../../components/plot/Plot";
import { InReport } from "../../components/Report";
import { Table } from "../../components/Table";
import { formatCount } from "../../formatting/numbers";
import type { Finding, Scan, ScanAnalysis } from "../../generated/api";
import { createRelativeSeries, isSameFamily, RELATIVE_DOSE_AXIS } from "../scans/ScanPlot";
import { getPositionLabel } from "../scans/scanLabels";
import { setScansSelected } from "../scans/scanSelection";

interface Props {
  result: ScanAnalysis;
  scans: Scan[];
}

export function Findings({ result, scans, onEdit }: Props & { onEdit(scanIndex: number): void }) {
  const inReport = useContext(InReport);
  const [shownMessage, setShownMessage] = useState("");
  const { findings } = result;
  const scanCount = formatCount(result.scans.length, "scan");
  if (findings.length === 0) return <Notice kind="good">No findings in {scanCount}.</Notice>;
  const shown = findings.find(({ message }) => message === shownMessage);
  const getScans = (finding: Finding) => finding.scans.flatMap((index) => scans[index] ?? []);
  const renderActions = (finding: Finding) => (
    <span class="finding-actions">
      <button
        type="button"
        aria-pressed={finding === shown}
        onClick={() => setShownMessage(finding === shown ? "" : finding.message)}
      >
        Plot
      </button>
      <button type="button" onClick={() => onEdit(finding.scans[0] ?? 0)}>
        Correct
      </button>
      <button type="button" onClick={() => setScansSelected(getScans(finding), false)}>
        {finding.scans.length > 1 ? "Exclude all" : "Exclude"}
      </button>
    </span>
  );
  return (
    <Panel title={<GlossaryTerm label="Findings" />}>
      <Notice kind="warning">
        {formatCount(findings.length, "finding")} in {scanCount}.
        {!inReport && " A correction or an exclusion also holds in Fit and Compare."}
      </Notice>
      <div class="findings stacked">
        <Table<Finding>
          title="Findings"
          rows={findings}
          columns={[
            { title: "Beam", value: (finding) => findFirstScan(result, finding)?.beam ?? "" },
            { title: "Finding", value: (finding) => finding.message },
            !inReport && { title: "Actions", show: renderActions },
          ]}
        />
      </div>
      {shown && <FindingPlot finding={shown} result={result} scans={scans} />}
    </Panel>
  );
}

const findFirstScan = (result: ScanAnalysis, finding: Finding) =>
  result.scans.find(({ scan }) => scan === finding.scans[0]);

/** The scans of a finding, among the others of their beam that should resemble them. */
function FindingPlot({ finding, result, scans }: Props & { finding: Finding }) {
  const caption = useContext(FigureCaption);
  const first = findFirstScan(result, finding);
  const firstScan = scans[first?.scan ?? -1];
  if (!first || !firstScan) return null;
  const series = result.scans.flatMap(({ scan: index, beam, distinct_label }) => {
    const [scan, rank] = [scans[index], finding.scans.indexOf(index)];
    if (!scan || (rank < 0 && !(beam === first.beam && isSameFamily(scan, firstScan)))) return [];
    const style = rank < 0 ? ("guide" as const) : ("line" as const);
    return { ...createRelativeSeries(scan, distinct_label), style, look: rank + 1 };
  });
  return (
    <Plot
      title={first.distinct_label}
      caption={`${finding.message} Grey: similar scans of ${first.beam}. ${caption}`}
      x={{ label: getPositionLabel(first.axis === "depth") }}
      y={RELATIVE_DOSE_AXIS}
      series={series}
    />
  );
}
