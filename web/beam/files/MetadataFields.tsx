import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { formatExact } from "../../formatting/numbers";
import { FIELDS, type Scan } from "../../generated/api";
import type { Binding } from "../../work/store";
import { AXIS_LABELS } from "../scans/scanLabels";
import type { FileEntry, ScanFileStore } from "./scanFileStore";

export type Bind = (name: string) => Binding<string>;

const YES_NO = { yes: "Yes", no: "No" };
const UNITS = { mm: "mm", cm: "cm" };
export const listChoices = (choices: readonly string[]) =>
  Object.fromEntries(choices.map((choice) => [choice, choice]));

const CHOICE_FIELDS = {
  unit: ["Positions are in", UNITS],
  field_unit: ["Field sizes in the column titles are in", UNITS],
  axis: ["Direction", AXIS_LABELS],
  radiation: ["Radiation", listChoices(FIELDS.ScanSettings.radiation.choices)],
  filter: ["Flattening filter", listChoices(FIELDS.ScanSettings.filter.choices)],
  wedge: ["Wedged", YES_NO],
  blocked: ["Blocked", YES_NO],
  ionisation: ["Ionisation, not dose", YES_NO],
  sparse: ["Sparse output", YES_NO],
  use_ratio: ["Divide by the reference signal", YES_NO],
} as const;

const NUMBER_NAMES = ["depth_mm", "ssd_mm", "sad_mm", "energy_mv", "histories", "tally"] as const;

export type MetadataName = keyof typeof CHOICE_FIELDS | (typeof NUMBER_NAMES)[number] | "field_mm";

export function bindSettings(store: ScanFileStore, file: string, scan: number | null = null): Bind {
  return (name) => ({
    value: store.getSettings(file, scan)[name] ?? "",
    onChange: (text) => store.updateSettings([[file, scan]], { [name]: text }),
  });
}

interface Props {
  names: readonly MetadataName[];
  bind: Bind;
  /** The scan whose values blank inputs show, and keep. */
  scan?: Scan;
  /** What a blank choice means. */
  blankLabel?: string;
}

export function MetadataFields({ names, bind, scan, blankLabel = "Choose…" }: Props) {
  const renderField = (name: MetadataName) => {
    if (name === "field_mm") {
      return (
        <span key={name} class="field-size">
          <TextField
            label="Field size"
            path={name}
            unit="mm"
            placeholder={[...new Set(scan?.field_mm)].map((side) => formatExact(side)).join(" × ")}
            {...bind(name)}
          />
        </span>
      );
    }
    if (isNumberName(name)) {
      const value = name === "tally" ? null : scan?.[name];
      const placeholder = value == null ? "" : formatExact(value);
      const spec = FIELDS.ScanSettings[name];
      return <NumberField key={name} spec={spec} placeholder={placeholder} {...bind(name)} />;
    }
    const [label, choices] = CHOICE_FIELDS[name];
    const options = { "": blankLabel, ...choices };
    return <SelectField key={name} label={label} options={options} {...bind(name)} />;
  };
  return <>{names.map(renderField)}</>;
}

function isNumberName(name: string): name is (typeof NUMBER_NAMES)[number] {
  return NUMBER_NAMES.some((candidate) => candidate === name);
}

/** Returns the metadata that Python says the scans of `entries` need before they can be used. */
export function findMissingMetadata(entries: readonly FileEntry[]): MetadataName[] {
  const summaries = entries.flatMap((entry) => entry.summaries ?? []);
  return [...new Set(summaries.flatMap((summary) => summary.needs))];
}
