/** Cells as SVG, tinted where a source has its activity. */

import type { Source } from "./sourceRegions";
import { isClusterSource } from "./sourceRegions";

type Region = "outside" | "membrane" | "shell" | "core" | "nucleus";

/** The cytoplasm is drawn as a `core` round the nucleus and a `shell` round that. */
const ACTIVE_REGIONS: Record<Source, Region[]> = {
  nucleus: ["nucleus"],
  surface: ["membrane"],
  cytoplasm: ["shell", "core"],
  medium: ["outside"],
  "cluster-uniform": ["outside", "shell", "core", "nucleus"],
  "cluster-extranuclear": ["outside", "shell", "core"],
  "cluster-shell": ["shell"],
  "cluster-cytoplasm": ["shell", "core"],
};

/** The class of a region's shape: tinted if any of the sources has activity there. */
export function getRegionClass(sources: readonly Source[], region: Region): string {
  return sources.some((source) => ACTIVE_REGIONS[source].includes(region))
    ? `${region} active`
    : region;
}

/** Half-width and half-height. */
export type SemiAxes = [number, number];
export type Point = [x: number, y: number];

/** Equal cells at `centres`. Each region is one path, however many cells there are. */
export function CellShapes(props: {
  sources: readonly Source[];
  centres: Point[];
  cell: SemiAxes;
  core: SemiAxes;
  nucleus: SemiAxes;
}) {
  const { cell, core, nucleus } = props;
  const outlines = Object.entries({ shell: cell, core, nucleus, membrane: cell });
  return (
    <>
      {outlines.map(([region, [rx, ry]]) => {
        const ellipse = `m${-rx},0a${rx},${ry} 0 1 0 ${2 * rx},0a${rx},${ry} 0 1 0 ${-2 * rx},0z`;
        return (
          <path
            key={region}
            class={getRegionClass(props.sources, region as Region)}
            d={props.centres.map(([x, y]) => `M${x.toFixed(2)},${y.toFixed(2)}${ellipse}`).join("")}
          />
        );
      })}
    </>
  );
}

/** Returns the points `(i, j)` times `spacing`, with `|i| ≤ maxColumn` and `|j| ≤ maxRow`. */
export function listGridPoints(spacing: number, maxColumn: number, maxRow = maxColumn): Point[] {
  const listOffsets = (maxIndex: number) =>
    Array.from({ length: 2 * maxIndex + 1 }, (_, index) => (index - maxIndex) * spacing);
  return listOffsets(maxColumn).flatMap((x) => listOffsets(maxRow).map((y): Point => [x, y]));
}

export function SourceDiagram({ source }: { source: Source }) {
  const [radius, maxIndex] = isClusterSource(source) ? [11, 1] : [16, 0];
  const scaleCircle = (fraction: number): SemiAxes => [fraction * radius, fraction * radius];
  return (
    <svg class="cells" viewBox="-30 -19 60 38" width="60" height="38" aria-hidden="true">
      <rect class={getRegionClass([source], "outside")} x="-30" y="-19" width="60" height="38" />
      <CellShapes
        sources={[source]}
        centres={listGridPoints(2 * radius, maxIndex)}
        cell={scaleCircle(1)}
        core={scaleCircle(0.7)}
        nucleus={scaleCircle(0.45)}
      />
    </svg>
  );
}
