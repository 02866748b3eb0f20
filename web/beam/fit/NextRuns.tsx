import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { Panel } from "../../components/layout/Panel";
import { OperationResult } from "../../components/OperationResult";
import { FIELDS, type FitRequest, type Input } from "../../generated/api";
import { useManualOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { RefinementResult } from "../library/RefinementResult";

const budget = stored("beam.refine", { runs: String(FIELDS.RefineRequest.runs.default) });

export function NextRuns({ fit }: { fit: Input<FitRequest> }) {
  const refinement = useManualOperation("beam.library.refine", { fit, runs: budget.value.runs });
  return (
    <Panel title="Refine the library">
      <div class="row options">
        <FieldErrorProvider errors={[refinement.error]}>
          <NumberField
            spec={FIELDS.RefineRequest.runs}
            label="Further runs"
            {...budget.bind("runs")}
          />
        </FieldErrorProvider>
        <button type="button" onClick={refinement.run}>
          Propose runs
        </button>
        <span class="hint">Forecasts how far more runs would narrow these intervals.</span>
      </div>
      <OperationResult computation={refinement}>
        {(result) => <RefinementResult result={result} />}
      </OperationResult>
    </Panel>
  );
}
