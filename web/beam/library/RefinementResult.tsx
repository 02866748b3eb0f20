import { Disclosure } from "../../components/layout/Disclosure";
import { Notice, Notices } from "../../components/Notice";
import { Table } from "../../components/Table";
import { formatSignificant } from "../../formatting/numbers";
import type { IntervalForecast, Refinement } from "../../generated/api";
import { PlanTable } from "./PlanTable";

/** Whether more runs are worth their cost, how much they would gain, and which to simulate. */
export function RefinementResult({ result }: { result: Refinement }) {
  const { summary, warnings, forecasts, plan, is_complete } = result;
  const createColumn = (title: string, key: keyof IntervalForecast & `${string}_width`) => ({
    title,
    numeric: true,
    hasHelp: true,
    show: (row: IntervalForecast) => `${formatSignificant(row[key], 2)} ${row.unit}`,
  });
  const runs = <PlanTable title="Next runs" plan={plan} isExtension />;
  return (
    <>
      <Notice kind={is_complete ? "good" : "info"}>{summary}</Notice>
      {forecasts.length > 0 && (
        <div class="listing">
          <Table<IntervalForecast>
            title="Interval forecast"
            csv={false}
            rows={forecasts}
            columns={[
              { title: "Width of the 95% interval", value: (row) => row.label },
              createColumn("Now", "current_width"),
              createColumn("With these runs", "expected_width"),
              createColumn("With unlimited runs", "limiting_width"),
            ]}
          />
        </div>
      )}
      <Notices kind="info" messages={warnings} />
      {is_complete ? <Disclosure title="The proposed runs">{runs}</Disclosure> : runs}
    </>
  );
}
