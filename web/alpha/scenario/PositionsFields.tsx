import { useHasFieldError } from "../../components/fields/fieldErrors";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { Disclosure } from "../../components/layout/Disclosure";
import type { PositionsSummary } from "../../generated/api";
import { PositionsField } from "../case/numberFields";
import { hasChanges } from "../case/storeChanges";
import { TableInput } from "../tables/TableInput";
import { positionsTable } from "./scenarioInputs";

const FORMAT_MEMBERS = ["slice_spacing_um", "x_column", "y_column", "z_column", "image"] as const;

/** The table of cells, and how it is read. `summary` is what was last read from it. */
export function PositionsFields({ summary }: { summary?: PositionsSummary | null }) {
  const { activity_column } = positionsTable.value;
  const needsFormat = useHasFieldError("slice_spacing_um", "position_columns", "image");
  const automatic = activity_column ? "Automatic" : (summary?.activity_column ?? "None: all equal");
  const titles = [...(summary?.titles ?? []), activity_column].filter(Boolean);
  const activity = {
    label: "Activity column",
    path: "activity_column",
    ...positionsTable.bind("activity_column"),
  };
  return (
    <>
      <TableInput
        store={positionsTable}
        subject="cell positions"
        placeholder={"x_um,y_um,relative_activity\n0,0,1.2\n31,4,0.8"}
        hint="Or a QuPath or CellProfiler export. Without z, the cells are a monolayer."
      />
      <PositionsField name="pixel_size_um" placeholder="not needed" />
      {summary ? (
        <SelectField
          {...activity}
          options={{ "": automatic, ...Object.fromEntries(titles.map((title) => [title, title])) }}
        />
      ) : (
        <TextField {...activity} placeholder="automatic" />
      )}
      <Disclosure
        title="Columns and image"
        open={needsFormat || hasChanges(positionsTable, FORMAT_MEMBERS)}
      >
        {(["x", "y", "z"] as const).map((axis, index) => (
          <TextField
            key={axis}
            label={`${axis} column`}
            path={index === 0 ? "position_columns" : undefined}
            placeholder={summary ? (summary.position_columns[index] ?? "none") : "automatic"}
            {...positionsTable.bind(`${axis}_column`)}
          />
        ))}
        <PositionsField name="slice_spacing_um" placeholder="not needed" />
        <TextField
          label="Image"
          path="image"
          placeholder="the only one"
          {...positionsTable.bind("image")}
        />
      </Disclosure>
    </>
  );
}
