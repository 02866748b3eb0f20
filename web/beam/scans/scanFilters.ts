/** Filtering, searching and grouping of a list of scans. */

import { formatExact } from "../../formatting/numbers";
import { groupBy } from "../groupBy";
import { AXIS_LABELS, formatBeam, formatFieldSize } from "./scanLabels";
import type { ScanRow } from "./scanRows";

interface Facet {
  allLabel: string;
  getValue(row: ScanRow): string;
}

/** The properties by which scans are filtered and grouped. */
export const FACETS = {
  machine: {
    allLabel: "All machines",
    getValue: ({ scan }) => scan.machine || "Machine not stated",
  },
  energy: {
    allLabel: "All energies",
    getValue: ({ summary }) =>
      [summary.energy_label || "Energy not stated", summary.modifier_label]
        .filter(Boolean)
        .join(", "),
  },
  field: {
    allLabel: "All fields",
    getValue: ({ scan }) => formatFieldSize(scan.field_mm) || "Field not stated",
  },
  depth: {
    allLabel: "All depths",
    getValue: ({ scan }) =>
      scan.depth_mm === null ? "No depth" : `${formatExact(scan.depth_mm)} mm`,
  },
  type: {
    allLabel: "All types",
    getValue: ({ scan }) => (scan.axis ? AXIS_LABELS[scan.axis] : "Direction not stated"),
  },
  status: {
    allLabel: "Any status",
    getValue: ({ isUsed, isSelected }) => ((isUsed ?? isSelected) ? "Used" : "Unused"),
  },
} satisfies Record<string, Facet>;

export type FacetName = keyof typeof FACETS;
export const FACET_NAMES = Object.keys(FACETS) as FacetName[];

const collator = new Intl.Collator("en", { numeric: true });

/** Returns `rows` by their value of a facet, in the values' natural order. */
export function groupRows(rows: ScanRow[], name: FacetName): Map<string, ScanRow[]> {
  const groups = groupBy(rows, FACETS[name].getValue);
  return new Map([...groups].sort(([a], [b]) => collator.compare(a, b)));
}

/** Joins numbers to their units and to the other side of a field: `6 MV` is the one word `6mv`. */
function normaliseSearchText(text: string): string {
  return text
    .toLowerCase()
    .replace(/(\d) ?[x×*] ?(?=\d)/g, "$1×")
    .replace(/(\d) (?=(mv|mev|mm)\b)/g, "$1");
}

/** Returns a test for rows that have every word of `query`. A number matches only as a whole. */
export function compileSearch(query: string): (row: ScanRow) => boolean {
  const patterns = normaliseSearchText(query)
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => {
      const literal = word.replace(
        /[^\p{L}\p{N}]/gu,
        (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`,
      );
      const before = /^\d/.test(word) ? "(?<!\\d\\.?)" : "";
      const after = /\d$/.test(word) ? "(?!\\.?\\d)" : "";
      return new RegExp(before + literal + after, "u");
    });
  // The status is not searched: it quotes the library's energy and fields.
  return ({ scan, summary, label }) => {
    if (patterns.length === 0) return true;
    const radiation = scan.radiation && `${scan.radiation}s`;
    const { file, machine, detector, date } = scan;
    const parts = [label, formatBeam(scan, summary), radiation, file, machine, detector, date];
    const text = normaliseSearchText(parts.join(" | "));
    return patterns.every((pattern) => pattern.test(text));
  };
}
