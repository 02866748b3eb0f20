/** The numbers of an experiment, for the screen and for its report. */

import { PropertyList } from "../../components/layout/PropertyList";
import { formatCount, formatExact, formatFixed, formatPercent } from "../../formatting/numbers";
import type { CellDose, PositionsSummary } from "../../generated/api";
import { formatResult, NumberReadout, TcpReadout } from "../case/readouts";

export function DoseReadouts({ result }: { result: CellDose }) {
  const hasUncountedElectrons = result.electron_dose_gy > 0 && !result.is_electron_dose_counted;
  const survivalNote = result.survival === null ? "Needs α and β for the electrons" : "Alphas only";
  const cells = formatCount(
    result.cells ?? 0,
    result.geometry === "suspension" ? "isolated cell" : "cell",
  );
  return (
    <div class="readouts headline">
      <NumberReadout label="Mean dose" value={result.dose_gy} unit="Gy" note="To the nucleus" />
      <NumberReadout
        label="Surviving fraction"
        value={result.survival}
        note={hasUncountedElectrons && survivalNote}
      />
      <TcpReadout tcp={result.tcp} sd={result.tcp_sd} note={`Of ${cells}`} />
      <NumberReadout
        label="Parent decays"
        value={result.decays_per_cell || result.decays_per_ml}
        unit={result.decays_per_cell ? "per cell" : "per mL"}
      />
    </div>
  );
}

/** The dose by where the decays are, and by what they emit. */
export function DoseBreakdown({ result }: { result: CellDose }) {
  const parts = {
    "Self-dose": result.self_dose_gy,
    "Cross-dose": result.cross_dose_gy,
    "Medium dose": result.medium_dose_gy,
    "Alpha dose": result.alpha_dose_gy,
    "Electron dose": result.electron_dose_gy,
  };
  return (
    <div class="readouts minor">
      {Object.entries(parts).map(([label, doseGy]) => {
        const isUncounted = label === "Electron dose" && !result.is_electron_dose_counted;
        const note = `${formatPercent(doseGy / result.dose_gy)}${isUncounted ? ", not in survival" : ""}`;
        return (
          <NumberReadout
            key={label}
            label={label}
            value={doseGy}
            unit="Gy"
            note={doseGy > 0 && note}
          />
        );
      })}
    </div>
  );
}

export function DoseDetails({ result }: { result: CellDose }) {
  const { cells, cell_spacing_um, recoil_dose_gy, lea_catcheside_factor, positions } = result;
  return (
    <PropertyList
      hasHelp
      items={[
        cells !== null && [
          "Cells",
          `${formatFixed(cells, 0)}${cell_spacing_um ? `, ${formatResult(cell_spacing_um)} µm apart` : ""}`,
        ],
        result.alpha_dose_gy > 0 && ["Unhit cells", formatPercent(result.unhit_fraction)],
        Boolean(recoil_dose_gy) && [
          "Recoil nuclei",
          `${formatResult(recoil_dose_gy)} Gy more, in neither the dose nor survival`,
        ],
        result.is_electron_dose_counted &&
          lea_catcheside_factor !== null && [
            "Lea-Catcheside factor",
            formatResult(lea_catcheside_factor),
          ],
        positions && ["Columns read", describeColumns(positions)],
      ]}
    />
  );
}

function describeColumns({
  position_columns,
  um_per_unit,
  activity_column,
}: PositionsSummary): string {
  const coordinates = position_columns.map((title, index) =>
    um_per_unit[index] === 1 ? title : `${title} × ${formatExact(um_per_unit[index])} µm`,
  );
  return `${coordinates.join(", ")}; ${activity_column ? `activity from ${activity_column}` : "equal activities"}`;
}
