import { Notice, Notices } from "../../components/Notice";
import type { Column } from "../../components/Table";
import { Table } from "../../components/Table";
import { formatFixed, formatWithError, NO_VALUE } from "../../formatting/numbers";
import {
  AGREEMENT_STANDARD_ERRORS,
  METHOD_LABELS,
  type Moments,
  type Verification,
} from "../../generated/api";

export function MethodComparison({ result }: { result: Verification }) {
  const { integral, surrogate, monte_carlo: sampled, agrees } = result;
  const createColumns = (
    title: string,
    key: "z1_gy" | "z1sq_gy2",
    errorKey: "z1_se_gy" | "z1sq_se_gy2",
  ): Array<Column<Moments>> => [
    { title, value: (row) => row[key], show: (row) => formatWithError(row[key], row[errorKey]) },
    {
      title: "From the integral",
      numeric: true,
      show: (row) =>
        integral && row !== integral
          ? `${formatFixed(100 * (row[key] / integral[key] - 1), 3)}%`
          : NO_VALUE,
    },
  ];
  return (
    <>
      <Table
        title="Three methods"
        rows={[integral, sampled, surrogate].filter((row) => row !== null)}
        columns={[
          { title: "Method", value: (row) => METHOD_LABELS[row.method] },
          ...createColumns("⟨z1⟩ (Gy)", "z1_gy", "z1_se_gy"),
          ...createColumns("⟨z1²⟩ (Gy²)", "z1sq_gy2", "z1sq_se_gy2"),
        ]}
      />
      {agrees !== null && (
        <Notice kind={agrees ? "good" : "error"}>
          The Monte Carlo {agrees ? "agrees" : "does not agree"} with the integral, within{" "}
          {AGREEMENT_STANDARD_ERRORS}
          standard errors and the integral's accuracy ({formatFixed(sampled.points, 0)} points, seed{" "}
          {sampled.seed}).
        </Notice>
      )}
      <Notices kind="info" messages={result.warnings} />
    </>
  );
}
