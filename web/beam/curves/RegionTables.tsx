import { Table } from "../../components/Table";
import { downloadCsv } from "../../formatting/download";
import { formatFixed } from "../../formatting/numbers";
import {
  type Acceptance,
  type CurveAcceptance,
  type RegionResult,
  VERSION,
} from "../../generated/api";
import { groupBy } from "../groupBy";
import type { CurvePair } from "./curvePair";

interface Props {
  acceptance: Acceptance;
  pairs: CurvePair[];
  /** Into `acceptance.curves` and `pairs`. */
  indices: number[];
}

/** The curves' results by region. Depth doses and profiles have different regions. */
export function RegionTables({ acceptance, pairs, indices }: Props) {
  const groups = groupBy(indices, (index) =>
    pairs[index]?.isDepthDose ? "Depth-dose regions" : "Profile regions",
  );
  return (
    <>
      {[...groups].map(([title, group]) => (
        <RegionTable
          key={title}
          title={title}
          curves={group.flatMap((index) => acceptance.curves[index] ?? [])}
        />
      ))}
      <p class="hint">
        Points within tolerance, then the worst deviation (calculated − measured) and its position.
      </p>
    </>
  );
}

function RegionTable({ title, curves }: { title: string; curves: CurveAcceptance[] }) {
  const labels = new Set(curves.flatMap(({ regions }) => regions.map(({ label }) => label)));
  return (
    <Table<CurveAcceptance>
      title={title}
      rows={curves}
      csv={false}
      columns={[
        { title: "Scan", show: (curve) => <span class="scan-name">{curve.label}</span> },
        ...[...labels].map((label) => ({
          title: label,
          hasHelp: true,
          show: (curve: CurveAcceptance) => {
            const region = curve.regions.find((item) => item.label === label);
            return region && <RegionCell region={region} />;
          },
        })),
      ]}
    />
  );
}

function RegionCell({ region }: { region: RegionResult }) {
  const { passed, pass_percent, worst_deviation, worst_unit, worst_position_mm } = region;
  const worst = `${formatFixed(worst_deviation, 1)}${worst_unit === "mm" ? " " : ""}${worst_unit}`;
  return (
    <span class={passed ? "region" : "region failed"}>
      {passed ? "✓" : "✕"} {worst_position_mm === null ? worst : `${formatFixed(pass_percent, 1)}%`}
      {worst_position_mm !== null && (
        <small>
          {worst} at {formatFixed(worst_position_mm, 0)} mm
        </small>
      )}
    </span>
  );
}

export function downloadRegions(acceptance: Acceptance, pairs: CurvePair[]): Promise<void> {
  const header = [
    ...["Scan", "File", "Compared with", "Curve result", "Gamma passing (%)", "Region"],
    ...["Tolerance", "Points", "Within tolerance (%)", "Worst deviation", "Unit", "At (mm)"],
    ...["Confidence limit (%)", "Region result", "Criteria", "Software"],
  ];
  const rows = acceptance.curves.flatMap((curve, index) => {
    const { simulationFile = "Fitted model", inputs } = pairs[index] ?? {};
    return curve.regions.map((region) => [
      ...[curve.label, curve.file, simulationFile],
      ...[curve.failures.length > 0 ? "fail" : "pass", curve.gamma_pass_percent, region.label],
      ...[region.tolerance, region.point_count, region.pass_percent, region.worst_deviation],
      ...[region.worst_unit, region.worst_position_mm, region.confidence_limit_percent],
      ...[region.passed ? "pass" : "fail", `${acceptance.criteria[0]} ${inputs}`],
      `DoseDesk ${VERSION}`,
    ]);
  });
  return downloadCsv("Acceptance", header, rows);
}
