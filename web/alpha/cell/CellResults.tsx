/** The numbers and curves of one case, for the screen and for its report. */

import { Plot } from "../../components/plot/Plot";
import { formatPercent } from "../../formatting/numbers";
import type { ExposureOutcome, Survival } from "../../generated/api";
import { AMOUNT_LABELS } from "../../generated/api";
import { getAmounts } from "../case/amountAxis";
import type { Amount } from "../case/caseSummary";
import { NumberReadout, TcpReadout } from "../case/readouts";

export function MomentReadouts({ result }: { result: Survival }) {
  // Sampled and learned values are good to three digits.
  const digits = result.method === "integral" ? 4 : 3;
  return (
    <div class="readouts">
      <NumberReadout
        label="⟨z1⟩"
        value={result.z1_gy}
        standardError={result.z1_se_gy}
        parentOnly={result.parent_only_z1_gy}
        digits={digits}
        unit="Gy"
        note="Mean for one hit"
      />
      <NumberReadout
        label="⟨z1²⟩"
        value={result.z1sq_gy2}
        standardError={result.z1sq_se_gy2}
        digits={digits}
        unit="Gy²"
      />
      {result.s_value_gy_per_decay !== null && (
        <NumberReadout
          label="S value"
          value={result.s_value_gy_per_decay}
          standardError={result.s_value_se_gy_per_decay}
          parentOnly={result.parent_only_s_value_gy_per_decay}
          digits={digits}
          unit="Gy/decay"
        />
      )}
      <NumberReadout
        label="D0"
        value={result.d0_gy}
        parentOnly={result.parent_only_d0_gy}
        digits={digits}
        unit="Gy"
        note="Dose for 1/e survival"
      />
      <NumberReadout
        label="T1"
        value={result.t1}
        digits={digits}
        note="Probability of surviving one hit"
      />
      <NumberReadout
        label="D0 from two moments"
        value={result.d0_two_moments_gy}
        unit="Gy"
        note={
          result.d0_two_moments_gy === null
            ? "Fails here: hits far exceed z0"
            : "Approximate, for comparison"
        }
      />
    </div>
  );
}

export function ExposureReadouts({ outcome }: { outcome: ExposureOutcome }) {
  const decays = { "per cell": outcome.decays_per_cell, "per mL": outcome.decays_per_ml };
  return (
    <div class="readouts">
      {Object.entries(decays).map(
        ([unit, value]) =>
          value !== null && <NumberReadout key={unit} label="Parent decays" {...{ value, unit }} />,
      )}
      <NumberReadout
        label="Mean dose"
        value={outcome.dose_gy}
        parentOnly={outcome.parent_only_dose_gy}
        unit="Gy"
      />
      <NumberReadout
        label="Mean hits"
        value={outcome.mean_hits}
        note={`${formatPercent(outcome.unhit_fraction)} of cells unhit`}
      />
      <NumberReadout
        label="Surviving fraction"
        value={outcome.survival}
        parentOnly={outcome.parent_only_survival}
      />
      <TcpReadout tcp={outcome.tcp} />
    </div>
  );
}

export function SurvivalPlots({ result, amount }: { result: Survival; amount: Amount }) {
  const x = getAmounts(result, amount) ?? [];
  const axis = { label: AMOUNT_LABELS[amount] };
  return (
    <>
      <Plot
        title="Survival"
        x={axis}
        y={{ label: "Surviving fraction", log: true }}
        series={[
          { name: "From the spectrum", x, y: result.survival },
          result.survival_two_moments !== null && {
            name: "From two moments",
            x,
            y: result.survival_two_moments,
          },
        ]}
      />
      {result.tcp && (
        <Plot
          title="Tumour control"
          x={axis}
          y={{ label: "Probability" }}
          series={[{ name: "TCP", x, y: result.tcp, unlisted: true }]}
        />
      )}
    </>
  );
}
