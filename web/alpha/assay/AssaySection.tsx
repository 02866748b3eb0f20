import { useState } from "preact/hooks";
import { CheckboxField } from "../../components/fields/CheckboxField";
import { PropertyList } from "../../components/layout/PropertyList";
import { Notice } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { useOperation } from "../../hooks/useOperation";
import type { Scenario } from "../scenario/scenario";
import { AssayResults } from "./AssayResults";
import { buildFitRequest, listFitProperties } from "./assayInputs";
import { isFitInUse } from "./UseFitButton";

/** The assay's fit in the report of an experiment. It is computed once that report is open. */
export function AssaySection({ scenario }: { scenario: Scenario }) {
  const [isIncluded, setIncluded] = useState(true);
  const request = buildFitRequest(scenario);
  const fit = useOperation("cell.fit_assay", isIncluded ? request : null);
  if (!request) return null;
  return (
    <>
      <div class="screen-only">
        <CheckboxField
          label="Include the fit of the assay"
          value={isIncluded}
          onChange={setIncluded}
        />
      </div>
      {isIncluded && (
        <>
          <h2>Fit to the assay</h2>
          <OperationResult computation={fit}>
            {(result) => (
              <>
                {!result.series.some(isFitInUse) && (
                  <Notice kind="warning">
                    The results above use the response among the inputs, which differs from this
                    fit.
                  </Notice>
                )}
                <PropertyList items={listFitProperties(scenario, result)} />
                <AssayResults fit={result} />
                <p class="hint">{result.method}</p>
              </>
            )}
          </OperationResult>
        </>
      )}
    </>
  );
}
