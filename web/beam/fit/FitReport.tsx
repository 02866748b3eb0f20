import { Panel } from "../../components/layout/Panel";
import { PropertyList } from "../../components/layout/PropertyList";
import type { FitResult } from "../../generated/api";
import { FileChecksums } from "../files/provenance";
import { measured } from "../files/scanFileStore";
import type { MeasuredScans } from "../files/useMeasuredScans";
import { ScanStatusTable } from "../scans/ScanStatusTable";
import { listScanRows } from "../scans/scanRows";
import { FitDetails } from "./FitDetails";
import { listFitProperties } from "./fitMethod";

export function FitReport({ result, reading }: { result: FitResult; reading: MeasuredScans }) {
  return (
    <>
      <FitDetails result={result} reading={reading} />
      <Panel title="Measured scans">
        <ScanStatusTable title="Measured scans" rows={listScanRows(reading, result.uses)} />
      </Panel>
      <FileChecksums title="Measured files" store={measured} />
      <Panel title="Method and versions">
        <PropertyList items={[...listFitProperties(result), ...Object.entries(result.versions)]} />
      </Panel>
    </>
  );
}
