import { useState } from "preact/hooks";
import { SelectField } from "../../components/fields/SelectField";
import { Panel } from "../../components/layout/Panel";
import { OperationResult } from "../../components/OperationResult";
import { Report } from "../../components/Report";
import { type AnalysedScan, BEAM_TYPE_LABELS, type ScanAnalysis } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { metricOptions, ProtocolField } from "../curves/ProtocolField";
import { FilesPanel } from "../files/FilesPanel";
import { FileChecksums } from "../files/provenance";
import { MeasuredFilesPanel } from "../files/scanFilePanels";
import { baseline, measured } from "../files/scanFileStore";
import { useMeasuredScans } from "../files/useMeasuredScans";
import { useScanFiles } from "../files/useScanFiles";
import { FoldedScanBrowser } from "../scans/ScanBrowser";
import { ScanStatusTable } from "../scans/ScanStatusTable";
import { listScanRows, type ScanStatus } from "../scans/scanRows";
import { getScanChoice, isScanSelected } from "../scans/scanSelection";
import { AnalysisResult } from "./AnalysisResult";
import { downloadAnalysis } from "./analysisExport";

type BeamTypeChoice = AnalysedScan["beam_type"] | "";

export function AnalyseView() {
  const reading = useMeasuredScans();
  const baselineReading = useScanFiles(baseline);
  // The override describes these files, and ends with them. A scan's own type is in its metadata.
  const filesKey = measured.entries.map(({ id }) => id).join();
  const [override, setOverride] = useState({ filesKey, beamType: "" as BeamTypeChoice });
  const beamType = override.filesKey === filesKey ? override.beamType : "";
  // Each edit has a new key, so that the browser starts afresh at that scan.
  const [edit, setEdit] = useState<{ key: number; filesKey: string; index: number } | null>(null);
  const { scans } = reading;
  const hasSelection = scans.some(isScanSelected);
  const isReady = hasSelection && reading.isSettled && baselineReading.isSettled;
  const request = {
    scans,
    baseline: baselineReading.scans,
    choices: scans.map(getScanChoice),
    beam_type: beamType || null,
    ...metricOptions.value,
  };
  const analysis = useOperation("beam.analyse_scans", isReady ? request : null);
  const { result } = analysis;
  const isCurrent = isReady && analysis.current;
  const statuses = result ? listScanStatuses(result, scans.length) : undefined;
  const editScan = (index: number) => setEdit({ key: (edit?.key ?? 0) + 1, filesKey, index });
  const renderResult = (displayed: ScanAnalysis) => (
    <AnalysisResult result={displayed} scans={scans} onEdit={editScan} />
  );

  return (
    <>
      <div class="columns wide-columns">
        <MeasuredFilesPanel reading={reading} />
        <FilesPanel
          title="2. Baseline (optional)"
          subject="baseline scans"
          formats="An earlier set, such as last year's. Scans are matched by beam, field, direction and depth."
          store={baseline}
          reading={baselineReading}
        />
      </div>
      <Panel
        title="3. Analysis"
        actions={
          <>
            <button
              type="button"
              disabled={!isCurrent}
              onClick={() => result && downloadAnalysis(result)}
            >
              Spreadsheet (CSV)
            </button>
            <Report title="Analysis of measured scans" disabled={!isCurrent}>
              {result && renderResult(result)}
              <Panel title="Measured scans">
                <ScanStatusTable title="Measured scans" rows={listScanRows(reading, statuses)} />
              </Panel>
              <FileChecksums title="Measured files" store={measured} />
              <FileChecksums title="Baseline files" store={baseline} />
            </Report>
          </>
        }
      >
        {scans.length > 0 && (
          <div class="row options">
            <ProtocolField />
            <SelectField<BeamTypeChoice>
              label="Beam type"
              options={{ "": "From each scan", ...BEAM_TYPE_LABELS }}
              value={beamType}
              onChange={(value) => setOverride({ filesKey, beamType: value })}
            />
          </div>
        )}
        <FoldedScanBrowser
          key={edit?.key}
          title="View, select or correct scans"
          reading={reading}
          uses={statuses}
          isCurrent={analysis.current}
          error={analysis.error}
          editedIndex={edit?.filesKey === filesKey ? edit.index : undefined}
        />
        <div class="flush">
          <OperationResult
            computation={analysis}
            empty={
              <p class="empty">
                {scans.length === 0
                  ? "Add scans of any beam to see their metrics, and any scan that breaks a trend."
                  : hasSelection
                    ? "No result while a file above is being read, or has an invalid setting."
                    : "Every scan is excluded."}
              </p>
            }
          >
            {renderResult}
          </OperationResult>
        </div>
      </Panel>
    </>
  );
}

function listScanStatuses(result: ScanAnalysis, scanCount: number): ScanStatus[] {
  const analysed = new Set(result.scans.map(({ scan }) => scan));
  const flagged = new Set(result.findings.flatMap(({ scans }) => scans));
  return Array.from({ length: scanCount }, (_, index) => ({
    used: analysed.has(index),
    reason: flagged.has(index) ? "It has a finding." : "",
  }));
}
