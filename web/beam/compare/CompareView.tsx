import { Panel } from "../../components/layout/Panel";
import { Notice } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { Report } from "../../components/Report";
import { useOperation } from "../../hooks/useOperation";
import { acceptanceCriteria } from "../curves/AcceptanceFields";
import { gammaCriteria } from "../curves/GammaFields";
import { metricOptions } from "../curves/ProtocolField";
import { FileChecksums } from "../files/provenance";
import { MeasuredFilesPanel, SimulatedFilesPanel } from "../files/scanFilePanels";
import { measured, simulated } from "../files/scanFileStore";
import { useMeasuredScans } from "../files/useMeasuredScans";
import { useScanFiles } from "../files/useScanFiles";
import { listScanDetectors, ScanDetectorField } from "../scans/detectorChoice";
import { FoldedScanBrowser } from "../scans/ScanBrowser";
import { ScanStatusTable } from "../scans/ScanStatusTable";
import { listScanRows } from "../scans/scanRows";
import { getScanChoice, isScanSelected } from "../scans/scanSelection";
import { AdjustmentFields, getScanAdjustment } from "./AdjustmentFields";
import { ComparisonFields, comparisonOptions } from "./ComparisonFields";
import { ComparisonResult, listScanStatuses } from "./ComparisonResult";
import { OutputFactorPanel, OutputFactorResult, useOutputFactors } from "./OutputFactorPanel";

export function CompareView() {
  const reading = useMeasuredScans();
  const { scans, extraction } = reading;
  const simulations = useScanFiles(simulated, () =>
    extraction ? { depths_mm: extraction.depths_mm, diagonals: extraction.diagonals } : null,
  );
  const areSimulationsRead = extraction !== undefined && simulations.isSettled;
  const hasBoth = scans.some(isScanSelected) && simulations.scans.length > 0;
  const isReady = hasBoth && reading.isSettled && areSimulationsRead;
  const detectors = listScanDetectors(scans);
  const request = {
    measured: scans,
    simulated: simulations.scans,
    choices: scans.map((scan, index) => ({
      ...getScanChoice(scan, index),
      detector: detectors[index],
    })),
    adjustments: scans.map(getScanAdjustment),
    criteria: gammaCriteria.value,
    acceptance: acceptanceCriteria.value,
    ...metricOptions.value,
    ...comparisonOptions.value,
  };
  const comparison = useOperation("beam.compare", isReady ? request : null);
  const outputFactors = useOutputFactors(areSimulationsRead ? simulations.scans : null);
  const { result, error } = comparison;
  const statuses = result ? listScanStatuses(result, scans.length) : undefined;

  return (
    <>
      <div class="columns wide-columns">
        <MeasuredFilesPanel reading={reading} hasSimulation />
        <SimulatedFilesPanel reading={simulations} />
      </div>
      <Panel
        title="3. Comparison"
        actions={
          <Report
            title="Acceptance report: measured against simulated scans"
            disabled={!(isReady && comparison.current) || outputFactors.running}
          >
            {result && (
              <ComparisonResult result={result} reading={reading}>
                {outputFactors.current && outputFactors.result && (
                  <Panel title="Output factors">
                    <OutputFactorResult result={outputFactors.result} />
                  </Panel>
                )}
                {outputFactors.error && (
                  <Notice kind="warning">
                    Output factors are not tested. {outputFactors.error.message}
                  </Notice>
                )}
              </ComparisonResult>
            )}
            <Panel title="Measured scans">
              <ScanStatusTable title="Measured scans" rows={listScanRows(reading, statuses)} />
            </Panel>
            <FileChecksums title="Measured files" store={measured} />
            <FileChecksums title="Simulated files" store={simulated} />
          </Report>
        }
      >
        {scans.length > 0 && <ComparisonFields error={error} />}
        <FoldedScanBrowser
          title="Select, trim, mirror or shift scans"
          reading={reading}
          uses={statuses}
          isCurrent={comparison.current}
          error={error}
        >
          {(scan, index) => (
            <>
              <AdjustmentFields scan={scan} index={index} error={error} />
              {comparisonOptions.value.blur && <ScanDetectorField scan={scan} />}
            </>
          )}
        </FoldedScanBrowser>
        <div class="flush">
          <OperationResult
            computation={comparison}
            empty={
              <p class="empty">
                {hasBoth
                  ? "No result while a file above is being read, or has an invalid setting."
                  : "Add measured scans and simulations for gamma and an acceptance report. They are matched by field, direction and depth."}
              </p>
            }
          >
            {(displayed) => <ComparisonResult result={displayed} reading={reading} />}
          </OperationResult>
        </div>
      </Panel>
      <OutputFactorPanel computation={outputFactors} />
    </>
  );
}
