import { Table } from "../../components/Table";
import { formatFixed } from "../../formatting/numbers";
import type { ChainTable } from "../../generated/api";
import { formatResult } from "../case/readouts";

const TIME_UNITS = [
  ["y", 31_557_600],
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
  ["ms", 1e-3],
  ["µs", 1e-6],
] as const;

function formatDuration(seconds: number): string {
  const [unit, size] = TIME_UNITS.find(([, unitSeconds]) => seconds >= unitSeconds) ?? ["µs", 1e-6];
  return `${formatResult(seconds / size)} ${unit}`;
}

export function DecayChainTable({ chain }: { chain: ChainTable }) {
  return (
    <>
      <Table
        title="Decay chain"
        rows={chain.members}
        columns={[
          { title: "Nuclide", value: (row) => row.nuclide },
          { title: "Half-life", numeric: true, value: (row) => formatDuration(row.half_life_s) },
          {
            title: "Decays to",
            value: (row) => row.daughters.join(", "),
            show: (row) =>
              row.daughters.map((branch) => (
                <div key={branch} class="unbroken">
                  {branch}
                </div>
              )),
          },
          {
            title: "Retained",
            hasHelp: true,
            value: (row) => row.retained,
            show: (row) =>
              row.is_long_lived && !row.retained ? "long-lived" : formatFixed(row.retained, 2),
          },
          {
            title: "Alphas per parent decay",
            hasHelp: true,
            value: (row) => row.alphas,
            show: (row) => formatFixed(row.alphas, 3),
          },
          {
            title: "Mean energy (MeV)",
            value: (row) => row.mean_energy_mev,
            show: (row) => formatFixed(row.mean_energy_mev, 2),
          },
        ]}
      />
      <p class="hint">
        Given all time to decay; an exposure time counts fewer. Betas and photons are not counted.
      </p>
    </>
  );
}
