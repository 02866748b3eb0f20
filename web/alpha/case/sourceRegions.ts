/** The source regions. */

import { CLUSTER_SOURCES, FIELDS } from "../../generated/api";

export const SOURCES = FIELDS.ExposedCase.source.choices;
export type Source = (typeof SOURCES)[number];

export function isClusterSource(source: Source): boolean {
  return CLUSTER_SOURCES.some((cluster) => cluster === source);
}
