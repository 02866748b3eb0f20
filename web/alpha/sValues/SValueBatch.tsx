import { Panel } from "../../components/layout/Panel";
import { OperationResult } from "../../components/OperationResult";
import { useOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { RerunNotice } from "../case/RerunNotice";
import { BatchResults } from "../tables/BatchResults";
import { EMPTY_TABLE, getTableFile, TableInput } from "../tables/TableInput";

const EXAMPLE = `nuclide,nucleus_radius_um,cell_radius_um,target
Lu-177,4,5,nucleus
Tb-161,4,5,nucleus
Pb-212,4,5,nucleus
Ac-225,4,5,nucleus`;

const batchInputs = stored("alpha.s-value-batch", EMPTY_TABLE);

export function SValueBatch() {
  const file = getTableFile(batchInputs.value);
  const table = useOperation("cell.compute_s_value_table", file && { file });
  return (
    <Panel title="S values for a table of cases">
      <TableInput store={batchInputs} subject="emitters and cells" example={EXAMPLE} />
      <OperationResult computation={table} empty={file && <RerunNotice onRun={table.run} />}>
        {(result) => <BatchResults title="S values of the cases" result={result} />}
      </OperationResult>
    </Panel>
  );
}
