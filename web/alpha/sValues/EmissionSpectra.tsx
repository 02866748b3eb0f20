import type { Series } from "../../components/plot/figure";
import { Plot } from "../../components/plot/Plot";
import { formatSignificant } from "../../formatting/numbers";
import type { EmissionSpectrum } from "../../generated/api";
import { EMISSION_KIND_LABELS } from "../../generated/api";

/** Continuous spectra are drawn as curves, and discrete emissions as points. */
export function EmissionSpectra({ spectra }: { spectra: readonly EmissionSpectrum[] }) {
  const series = spectra.map(
    ({ kind, energy_kev, yield_per_decay, energy_kev_per_decay }): Series => ({
      name: `${EMISSION_KIND_LABELS[kind]}: ${formatSignificant(energy_kev_per_decay, 3)} keV/decay`,
      x: energy_kev,
      y: yield_per_decay,
      style: kind === "beta" || kind === "positron" ? "line" : "points",
      look: Object.keys(EMISSION_KIND_LABELS).indexOf(kind),
    }),
  );
  return (
    <Plot
      title="Emission spectrum"
      x={{ label: "Energy (keV); electrons in logarithmic bins", log: true }}
      y={{ label: "Particles per parent decay", log: true }}
      series={series}
    />
  );
}
