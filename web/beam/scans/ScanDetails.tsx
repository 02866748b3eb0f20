import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { Disclosure } from "../../components/layout/Disclosure";
import { formatCount, formatExact } from "../../formatting/numbers";
import { FIELDS, type Scan } from "../../generated/api";
import { InputError } from "../../runtime/pythonClient";
import { type Bind, bindSettings, MetadataFields } from "../files/MetadataFields";
import { measured } from "../files/scanFileStore";
import { formatBeam } from "./scanLabels";
import type { ScanRow } from "./scanRows";

export const EDITABLE_METADATA = [
  ...(["field_mm", "depth_mm", "ssd_mm", "energy_mv", "axis", "radiation", "filter"] as const),
  ...(["wedge", "blocked", "ionisation"] as const),
];

interface Props {
  row: ScanRow;
  /** Whether the metadata's inputs start unfolded and focused. */
  startsEditing: boolean;
  /** From reading the scan's file, and from the operation that uses the scan. */
  readError: Error | null;
  operationError: Error | null;
  children: ComponentChildren;
}

/** One scan's trim, status and metadata, with inputs to override its file. */
export function ScanDetails(props: Props) {
  const { row, startsEditing, readError, operationError, children } = props;
  const metadataFields = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => metadataFields.current?.querySelector("input")?.focus(), []);
  const { scan, summary, index } = row;
  const bind = bindSettings(measured, scan.file, scan.index);
  const isOwnError =
    operationError instanceof InputError && operationError.field?.startsWith(`choices.${index}.`);
  const metadata = [
    formatCount(scan.dose.length, "point"),
    formatBeam(scan, summary),
    ...[scan.machine, scan.detector ?? scan.detector_kind, scan.date],
  ];
  const names = EDITABLE_METADATA.filter((name) => name !== "depth_mm" || scan.axis !== "depth");
  return (
    <>
      <div class="row">
        <FieldErrorProvider errors={[isOwnError ? operationError : null]}>
          <TrimFields bind={bind} scan={scan} />
          {children}
        </FieldErrorProvider>
      </div>
      {row.reason && <p class={row.isUsed ? "hint" : "scan-reason"}>{row.status}</p>}
      <p class="hint">
        Scan {scan.index + 1} of {scan.file}: {metadata.filter(Boolean).join(", ")}.{" "}
        {scan.notes.join(" ")}
      </p>
      <Disclosure title="Correct this scan's metadata" open={startsEditing}>
        <div class="row options" ref={metadataFields}>
          <FieldErrorProvider errors={[readError]}>
            <MetadataFields names={names} bind={bind} scan={scan} blankLabel="As read" />
          </FieldErrorProvider>
        </div>
      </Disclosure>
    </>
  );
}

const formatPosition = (mm = 0) => formatExact(Math.round(10 * mm) / 10);

export function TrimFields({ bind, scan }: { bind: Bind; scan?: Scan }) {
  return (
    <>
      <NumberField
        spec={FIELDS.ScanChoice.from_mm}
        label="Use from"
        placeholder={scan && formatPosition(scan.position_mm[0])}
        {...bind("from_mm")}
      />
      <NumberField
        spec={FIELDS.ScanChoice.to_mm}
        label="up to"
        placeholder={scan && formatPosition(scan.position_mm.at(-1))}
        {...bind("to_mm")}
      />
    </>
  );
}
