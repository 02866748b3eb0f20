import { useContext, useState } from "preact/hooks";
import { SelectField } from "../../components/fields/SelectField";
import { Panel } from "../../components/layout/Panel";
import { PropertyList } from "../../components/layout/PropertyList";
import { Notices } from "../../components/Notice";
import { FigureCaption } from "../../components/plot/Plot";
import { InReport } from "../../components/Report";
import type { Scan, ScanAnalysis } from "../../generated/api";
import { FoldedSection } from "../curves/FoldedSection";
import { describeAnalysisInputs, listApplicableMetrics } from "./analysisExport";
import { Findings } from "./Findings";
import { MetricTable } from "./MetricTable";
import { TrendPlot } from "./TrendPlot";

interface Props {
  result: ScanAnalysis;
  scans: Scan[];
  onEdit(scanIndex: number): void;
}

/** The findings, then each beam's trends and metrics: one beam on screen, all in a report. */
export function AnalysisResult({ result, scans, onEdit }: Props) {
  const inReport = useContext(InReport);
  const [selectedBeam, setSelectedBeam] = useState("");
  const beams = [...new Set(result.scans.map(({ beam }) => beam))];
  const flagged = new Set(result.findings.flatMap((finding) => finding.scans));
  const firstFlagged = result.scans.find(({ scan }) => flagged.has(scan));
  const shownBeam =
    beams.find((beam) => beam === selectedBeam) ?? firstFlagged?.beam ?? beams[0] ?? "";
  const metrics = listApplicableMetrics(result.definitions, result.scans);
  const definitions = (
    <PropertyList
      items={[
        ["Protocol", result.protocol_label],
        ...metrics.map(({ label, definition }): [string, string] => [label, definition]),
      ]}
    />
  );
  const caption = `Metrics follow ${result.protocol_label}. ${describeAnalysisInputs()}`;
  return (
    <FigureCaption.Provider value={caption}>
      <Notices messages={result.warnings} />
      <Findings result={result} scans={scans} onEdit={onEdit} />
      {(inReport ? beams : [shownBeam]).map((beam) => {
        const members = result.scans.filter((scan) => scan.beam === beam);
        const trends = result.trends.filter((trend) => trend.beam === beam);
        return (
          <Panel
            key={inReport && beam}
            title={beam}
            actions={
              beams.length > 1 && (
                <SelectField label="Beam" options={beams} value={beam} onChange={setSelectedBeam} />
              )
            }
          >
            <div class="curves">
              {trends.map((trend) => (
                <TrendPlot key={trend.title} trend={trend} flagged={flagged} caption={caption} />
              ))}
            </div>
            {[true, false].map((isDepthDose) => (
              <MetricTable
                key={String(isDepthDose)}
                title={isDepthDose ? "Depth-dose metrics" : "Profile metrics"}
                result={result}
                rows={members.filter(({ axis }) => (axis === "depth") === isDepthDose)}
                flagged={flagged}
              />
            ))}
          </Panel>
        );
      })}
      <FoldedSection title="Definitions of the metrics">{definitions}</FoldedSection>
    </FigureCaption.Provider>
  );
}
