import { useRef } from "preact/hooks";
import { NumberField } from "../../components/fields/NumberField";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { Report } from "../../components/Report";
import { formatCount } from "../../formatting/numbers";
import { FIELDS, type FitResult } from "../../generated/api";
import { useFocusTarget } from "../../hooks/useFocusTarget";
import { type Computation, type RequestOf, useOperation } from "../../hooks/useOperation";
import { bindSettings } from "../files/MetadataFields";
import { MeasuredFilesPanel } from "../files/scanFilePanels";
import { measured } from "../files/scanFileStore";
import { getChosenDetector, ScanDetectorField } from "../scans/detectorChoice";
import { ScanBrowser } from "../scans/ScanBrowser";
import { FitDetails } from "./FitDetails";
import { FitFields } from "./FitFields";
import { FitReport } from "./FitReport";
import { fitOptions } from "./fitOptions";
import { NextRuns } from "./NextRuns";
import { type FitInputs, useFitRequest } from "./useFitRequest";

export function FitView() {
  const inputs = useFitRequest();
  const { reading, request } = inputs;
  const isLikelihood = fitOptions.value.method === "likelihood";
  const fit = useOperation("beam.fit", request);
  const review = useReviewAfterFit(isLikelihood ? request : null, fit);
  const result = fit.current ? fit.result : null;
  const latestUses = (fit.result ?? review.result)?.uses;
  const uses = latestUses?.length === reading.scans.length ? latestUses : [];
  const usedCount = uses.filter(({ used }) => used).length;
  const hasScans = reading.scans.length > 0;
  const missing = review.result?.can_fit ? review.result.missing : [];
  const [resultContainer, focusResult] = useFocusTarget<HTMLDivElement>();

  return (
    <>
      <MeasuredFilesPanel reading={reading} />
      <Panel
        title="2. Review"
        actions={
          hasScans && (
            <>
              <span class="hint">
                {fit.running
                  ? "Fitting…"
                  : uses.length > 0 && `${usedCount} of ${formatCount(uses.length, "scan")} used`}
              </span>
              <button type="button" class="primary" onClick={focusResult}>
                Go to the result
              </button>
            </>
          )
        }
      >
        {hasScans ? (
          <ScanBrowser
            reading={reading}
            uses={uses}
            isCurrent={fit.current || (fit.error !== null && review.current)}
            error={fit.error}
          >
            {(scan, index) => (
              <>
                <NumberField
                  spec={FIELDS.ScanChoice.weight}
                  placeholder={String(FIELDS.ScanChoice.weight.default)}
                  {...bindSettings(measured, scan.file, scan.index)("weight")}
                />
                <ScanDetectorField scan={scan} blankLabel={uses[index]?.detector?.label} />
              </>
            )}
          </ScanBrowser>
        ) : (
          <p class="hint">
            Each scan is plotted here, and marked as used or unused with the reason. A depth dose
            and profiles of a small and a large field are the most informative. To check a whole set
            for mistakes first, <a href="#/beam/analyse">analyse it</a>.
          </p>
        )}
        <Notices kind="info" messages={missing.map((scan) => `Worth adding: ${scan}`)} />
      </Panel>
      <div ref={resultContainer} tabIndex={-1}>
        <Panel
          title="3. Result"
          actions={
            <Report title="Beam parameters" disabled={!result}>
              {result && <FitReport result={result} reading={reading} />}
            </Report>
          }
        >
          {hasScans && <FitFields inputs={inputs} fit={fit} />}
          {review.result?.needs_detector && !getChosenDetector() && (
            <Notice kind="info">
              Which detector measured the profiles? Choose it above. Until then the fit allows for
              any size, which widens the focal spot's interval.
            </Notice>
          )}
          <div class="flush">
            <OperationResult computation={fit} empty={<NoResult inputs={inputs} onRun={fit.run} />}>
              {(displayed) => <FitDetails result={displayed} reading={reading} />}
            </OperationResult>
            {request && isLikelihood && fit.result && <NextRuns fit={request} />}
          </div>
        </Panel>
      </div>
    </>
  );
}

/** The review repeats the fit's first stage, so it runs afterwards and does not delay the result. */
function useReviewAfterFit(request: FitInputs["request"], fit: Computation<FitResult>) {
  const reviewed = useRef<RequestOf<"beam.review"> | null>(null);
  if (!request || fit.current || fit.error) {
    reviewed.current = request && { ...request, hold: {}, gamma: {}, acceptance: {} };
  }
  return useOperation("beam.review", reviewed.current);
}

function NoResult({ inputs, onRun }: { inputs: FitInputs; onRun(): void }) {
  if (inputs.reading.scans.length === 0) {
    return (
      <p class="hint">
        The primary electron beam for {inputs.description?.heading ?? "the library's model"}.
        Simulate it, then <a href="#/beam/compare">compare</a> the dose with your scans. For another
        machine or energy, <a href="#/beam/library">build a library</a>.
      </p>
    );
  }
  if (!inputs.request) {
    return <p class="empty">No result while a file above is being read, or an input is invalid.</p>;
  }
  return (
    <p class="empty">
      The fit was cancelled.{" "}
      <button type="button" onClick={onRun}>
        Fit again
      </button>
    </p>
  );
}
