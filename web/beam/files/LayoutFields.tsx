import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import type { TableLayout } from "../../generated/api";
import type { Bind } from "./MetadataFields";

export const LAYOUT_NAMES = ["sheet", "position_columns", "dose_columns", "position_unit"];

/** The sheet and columns to read. A blank input shows, and keeps, what Python detected. */
export function LayoutFields({ layouts, bind }: { layouts: TableLayout[]; bind: Bind }) {
  const only = layouts.length === 1 ? layouts[0] : undefined;
  return (
    <>
      {only?.sheet !== "" && <TextField label="Sheet" placeholder="All" {...bind("sheet")} />}
      <TextField
        label="Position columns"
        placeholder={only?.position_columns ?? "A/C"}
        {...bind("position_columns")}
      />
      <TextField
        label="Dose columns"
        placeholder={only?.dose_columns ?? "B/D-F"}
        {...bind("dose_columns")}
      />
      <SelectField
        label="Position unit"
        options={{ "": "As detected", mm: "mm", cm: "cm" }}
        {...bind("position_unit")}
      />
    </>
  );
}
