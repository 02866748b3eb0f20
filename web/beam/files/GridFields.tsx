import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { formatExact } from "../../formatting/numbers";
import { FIELDS, type GridPlacement } from "../../generated/api";
import { type Bind, listChoices } from "./MetadataFields";

export const GRID_NAMES = ["depth_axis", "surface_mm", "centre_mm"];

const formatList = (values: readonly number[]) => values.map(String).join("; ");

/** Where the beam lies in a 3-D dose. A blank input shows, and keeps, what Python found. */
export function GridFields({ grid, bind }: { grid: GridPlacement | null; bind: Bind }) {
  return (
    <>
      <SelectField
        label="Beam direction"
        options={{
          "": grid ? `${grid.depth_axis}, detected` : "As detected",
          ...listChoices(FIELDS.ScanSettings.depth_axis.choices),
        }}
        {...bind("depth_axis")}
      />
      <NumberField
        label={`Surface${grid ? ` at ${grid.depth_axis[1]}` : ""}`}
        path="surface_mm"
        unit="mm"
        placeholder={grid && grid.has_surface !== false ? String(grid.surface_mm) : ""}
        {...bind("surface_mm")}
      />
      <TextField
        label={grid ? `Centre at ${grid.lateral_axes.join("; ")}` : "Centre of the beam"}
        path="centre_mm"
        unit="mm"
        placeholder={formatList(grid?.centre_mm ?? [])}
        {...bind("centre_mm")}
      />
      <TextField
        label="Profile depths"
        path="depths_mm"
        unit="mm"
        placeholder={formatList(grid?.depths_mm ?? [])}
        {...bind("depths_mm")}
      />
    </>
  );
}

export function formatGridPlacement(grid: GridPlacement): string {
  const spans = [..."xyz"].map(
    (name, axis) =>
      `${name} from ${formatExact(grid.low_mm[axis])} to ${formatExact(grid.high_mm[axis])}`,
  );
  return `${grid.summary} The grid spans ${spans.join(", ")} mm.`;
}
