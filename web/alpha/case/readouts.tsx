/** The readouts that several tabs share. */

import type { ComponentChildren } from "preact";
import { Readout } from "../../components/layout/Readout";
import { formatFixed, formatSignificant, formatWithError } from "../../formatting/numbers";

type Value = number | null | undefined;

export function formatResult(value: Value): string {
  return formatSignificant(value, 3);
}

interface Props {
  label: string;
  value: Value;
  unit?: string;
  note?: ComponentChildren;
  /** The value if every daughter escaped. It takes the place of `note`. */
  parentOnly?: Value;
  standardError?: Value;
  digits?: number;
}

export function NumberReadout({ value, parentOnly, standardError, digits = 3, ...props }: Props) {
  const note =
    parentOnly == null
      ? props.note
      : `Parent only: ${formatSignificant(parentOnly, digits)} ${props.unit ?? ""}`;
  return <Readout {...props} value={formatWithError(value, standardError, digits)} note={note} />;
}

/** An SD between random labellings takes the place of `note`, if it shows in three decimals. */
export function TcpReadout(props: { tcp: number | null; sd?: Value; note?: ComponentChildren }) {
  const { tcp, sd } = props;
  if (tcp === null) return null;
  const note = sd && sd >= 0.0005 ? `SD ${formatFixed(sd, 3)} between labellings` : props.note;
  return <Readout label="Tumour control" value={formatFixed(tcp, 3)} note={note} />;
}
