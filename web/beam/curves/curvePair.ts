import { type Cell, downloadCsv } from "../../formatting/download";
import { type CurveComparison, VERSION } from "../../generated/api";

/** A measured curve with its fitted or simulated one. */
export interface CurvePair {
  label: string;
  file: string;
  simulationFile?: string;
  isDepthDose: boolean;
  agreement: CurveComparison;
  /** What is needed to reproduce it: the files, the processing steps and the criteria. */
  inputs: string;
}

export interface PairListProps<Pair = CurvePair> {
  pairs: Pair[];
  calculatedLabel: "Fitted" | "Simulated";
}

/** Downloads the rows that `getRows` returns for each pair. Its first row also has its `inputs`. */
export function downloadPairRows<Pair extends CurvePair>(
  title: string,
  pairs: Pair[],
  header: string[],
  getRows: (pair: Pair, index: number) => Cell[][],
): Promise<void> {
  const rows = pairs.flatMap((pair, pairIndex) =>
    getRows(pair, pairIndex).map((cells, index) => [
      ...[pair.label, pair.file, ...cells, pair.simulationFile ?? "Fitted model"],
      index === 0 ? `${pair.inputs} DoseDesk ${VERSION}.` : "",
    ]),
  );
  return downloadCsv(title, ["Scan", "File", ...header, "Compared with", "Method"], rows);
}
