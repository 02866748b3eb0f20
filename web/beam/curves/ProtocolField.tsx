import { SelectField } from "../../components/fields/SelectField";
import { type AnalyseRequest, FIELDS, PROTOCOL_LABELS } from "../../generated/api";
import { stored } from "../../work/store";

/** The protocol of flatness and symmetry, which Analyse and Compare share. */
export const metricOptions = stored("beam.metrics", {
  protocol: FIELDS.AnalyseRequest.protocol.default as AnalyseRequest["protocol"],
});

export function ProtocolField() {
  return (
    <SelectField label="Protocol" options={PROTOCOL_LABELS} {...metricOptions.bind("protocol")} />
  );
}
