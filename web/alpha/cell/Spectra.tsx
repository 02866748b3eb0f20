import { NumberField } from "../../components/fields/NumberField";
import { PropertyList } from "../../components/layout/PropertyList";
import { OperationResult } from "../../components/OperationResult";
import { Plot } from "../../components/plot/Plot";
import { formatPercent } from "../../formatting/numbers";
import { FIELDS, type MultiHit, type Spectrum } from "../../generated/api";
import type { Computation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { formatResult } from "../case/readouts";
import { TogglePanel } from "../case/TogglePanel";

export const multiHitInputs = stored("alpha.multi-hit", { open: false, dose_gy: "1" });

export function SingleHitPlot({ spectrum }: { spectrum: Spectrum }) {
  return (
    <Plot
      title="Single-hit spectrum"
      x={{ label: "Specific energy z (Gy)" }}
      y={{ label: "f1(z) (1/Gy)" }}
      series={[{ name: "f1", x: spectrum.z_gy, y: spectrum.density_per_gy, unlisted: true }]}
    />
  );
}

export function MultiHitPanel({ of }: { of: Computation<MultiHit> }) {
  return (
    <TogglePanel title="Spread of dose between cells" label="Show" {...multiHitInputs.bind("open")}>
      <div class="row">
        <NumberField
          spec={FIELDS.MultiHitRequest.dose_gy}
          label="Mean dose"
          {...multiHitInputs.bind("dose_gy")}
        />
        <span class="hint">Leave it empty for the dose of the exposure given.</span>
      </div>
      <OperationResult computation={of}>
        {(result) => <MultiHitResults result={result} />}
      </OperationResult>
    </TogglePanel>
  );
}

export function MultiHitResults({ result }: { result: MultiHit }) {
  const formatGy = (value: number) => `${formatResult(value)} Gy`;
  return (
    <div class="halves">
      <Plot
        title={`Multi-hit spectrum at ${formatGy(result.dose_gy)}, without unhit cells`}
        x={{ label: "Specific energy z (Gy)" }}
        y={{ label: "f(z) (1/Gy)" }}
        series={[{ name: "f", x: result.z_gy, y: result.density_per_gy, unlisted: true }]}
      />
      <PropertyList
        hasHelp
        items={[
          ["Unhit cells", formatPercent(result.unhit_fraction)],
          ["Mean hits", formatResult(result.mean_hits)],
          ["SD of z between cells", formatGy(result.dose_sd_gy)],
          ["Frequency-mean z of a hit", formatGy(result.frequency_mean_gy)],
          ["Dose-mean z of a hit", formatGy(result.dose_mean_gy)],
        ]}
      />
    </div>
  );
}
