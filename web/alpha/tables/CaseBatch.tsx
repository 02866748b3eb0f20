import { Panel } from "../../components/layout/Panel";
import { OperationResult } from "../../components/OperationResult";
import { formatCount, formatFixed } from "../../formatting/numbers";
import type { CaseTable } from "../../generated/api";
import { type RequestOf, useOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { RerunNotice } from "../case/RerunNotice";
import { BatchResults } from "./BatchResults";
import { MappedTableInput } from "./MappedTableInput";
import { buildTableRequest, EMPTY_MAPPED_TABLE } from "./mappedTable";

const EXAMPLE = `source,energy_mev,nuclide,nucleus_radius_um,cell_radius_um
surface,5.43,,8.1,12.5
cytoplasm,,Ac-225,4,5
cluster-uniform,,Pb-212,6,9`;

const batchInputs = stored("alpha.batch", EMPTY_MAPPED_TABLE);

export function CaseBatch(settings: RequestOf<"alpha.table">) {
  const request = buildTableRequest(batchInputs.value);
  const table = useOperation("alpha.table", request && { ...settings, ...request });
  return (
    <Panel title="Your own table of cases">
      <MappedTableInput
        store={batchInputs}
        kind="cases"
        subject="cases"
        example={EXAMPLE}
        error={table.error}
      />
      <OperationResult computation={table} empty={request && <RerunNotice onRun={table.run} />}>
        {(result) => (
          <BatchResults
            title="Cases with results"
            result={result}
            errorSummary={summariseErrors(result)}
          />
        )}
      </OperationResult>
    </Panel>
  );
}

function summariseErrors({ error_count, row_count }: CaseTable): string | false {
  const verb = error_count === 1 ? "has" : "have";
  return (
    error_count > 0 &&
    `${formatFixed(error_count, 0)} of ${formatCount(row_count, "row")} ${verb} no result.`
  );
}
