import { CheckboxField } from "../../components/fields/CheckboxField";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { FIELDS, type Scan } from "../../generated/api";
import { bindSettings } from "../files/MetadataFields";
import { measured } from "../files/scanFileStore";
import { getScanSettings } from "../scans/scanSelection";

const SPECS = FIELDS.ScanAdjustment;

/** Returns the `ScanAdjustment` typed for `scan`, which is at `index` of the request's scans. */
export function getScanAdjustment(scan: Scan, index: number) {
  const { mirror, shift_mm, normalise_at_mm } = getScanSettings(scan);
  return { scan: index, mirror: mirror === "yes", shift_mm, normalise_at_mm };
}

export function AdjustmentFields(props: { scan: Scan; index: number; error: Error | null }) {
  const { scan, index } = props;
  const bind = bindSettings(measured, scan.file, scan.index);
  const mirror = bind("mirror");
  return (
    <FieldErrorProvider errors={[props.error]}>
      {(["shift_mm", "normalise_at_mm"] as const).map((name) => (
        <NumberField
          key={name}
          spec={SPECS[name]}
          {...bind(name)}
          path={`adjustments.${index}.${name}`}
        />
      ))}
      {scan.axis !== "depth" && (
        <CheckboxField
          label="Mirror"
          value={mirror.value === "yes"}
          onChange={(isMirrored) => mirror.onChange(isMirrored ? "yes" : "")}
        />
      )}
    </FieldErrorProvider>
  );
}
