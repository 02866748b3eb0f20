import { formatSignificant } from "../../formatting/numbers";
import { SHELL_START } from "../../generated/api";
import type { SemiAxes } from "../case/CellShapes";
import { CellShapes, getRegionClass, listGridPoints } from "../case/CellShapes";
import { type CaseInputs, findApplicableInputs, listSources } from "../case/caseRequest";
import type { Source } from "../case/sourceRegions";

const WIDTH = 300;
const HEIGHT = 124;
const MARGIN = 8;
const MAX_NEIGHBOUR_INDEX = 7;

/** For drawing only: Python reads the numbers that are computed with. */
export function parseLength(text: string): number {
  return Math.max(Number(text.replace(",", ".")) || 0, 0);
}

export function parseSemiAxes(inputs: CaseInputs, view: "side" | "top") {
  const { isEllipsoid } = findApplicableInputs(inputs);
  const parsePart = (part: "cell" | "nucleus") => {
    const radius = inputs[`${part}_radius_um`];
    const axes = [
      inputs[`${part}_a`],
      inputs[view === "side" ? (`${part}_c` as const) : (`${part}_b` as const)],
    ];
    return (isEllipsoid ? axes : [radius, radius]).map(parseLength) as SemiAxes;
  };
  return { cell: parsePart("cell"), nucleus: parsePart("nucleus") };
}

/** The cell from the side, to scale, with the longest track of its alphas, if it emits any. */
export function CellDiagram(props: {
  inputs: CaseInputs;
  rangeUm: number | null;
  sources?: Source[];
}) {
  const { inputs, rangeUm, sources = listSources(inputs) } = props;
  const { isCluster, hasMedium } = findApplicableInputs(inputs);
  const axesUm = parseSemiAxes(inputs, "side");
  const barUm = rangeUm || 2 * axesUm.cell[0];
  const scale = Math.min(
    (WIDTH - 2 * MARGIN) / Math.max(barUm, 2 * axesUm.cell[0], 1),
    (HEIGHT / 2 - MARGIN - 6) / axesUm.cell[1],
  );
  const scaleAxes = (axes: SemiAxes, factor = 1) =>
    axes.map((length) => length * scale * factor) as SemiAxes;
  const [cell, nucleus] = [scaleAxes(axesUm.cell), scaleAxes(axesUm.nucleus)];
  const core =
    isCluster && SHELL_START * nucleus[0] < cell[0]
      ? scaleAxes(axesUm.nucleus, SHELL_START)
      : nucleus;
  const isDrawable = [...cell, ...nucleus].every((length) => length > 0 && length < WIDTH);
  // Touching cells, as many as fill the diagram, or a patch of them if they are tiny.
  const countNeighbours = (span: number) =>
    isCluster ? Math.min(Math.ceil(span / (4 * cell[0])), MAX_NEIGHBOUR_INDEX) : 0;
  const halfBar = (barUm * scale) / 2;
  const barY = HEIGHT / 2 - 3;
  return (
    <svg
      class="cells to-scale"
      viewBox={`${-WIDTH / 2} ${-HEIGHT / 2} ${WIDTH} ${HEIGHT + 16}`}
      role="img"
      aria-label="The cell, to scale"
    >
      <svg
        x={-WIDTH / 2}
        y={-HEIGHT / 2}
        width={WIDTH}
        height={HEIGHT - 10}
        viewBox={`${-WIDTH / 2} ${5 - HEIGHT / 2} ${WIDTH} ${HEIGHT - 10}`}
        aria-hidden="true"
      >
        <rect
          class={getRegionClass(sources, "outside")}
          x={-WIDTH / 2}
          y={-HEIGHT / 2}
          width={WIDTH}
          height={HEIGHT}
        />
        {isDrawable && hasMedium && inputs.medium === "above" && (
          <rect class="dish" x={-WIDTH / 2} y={cell[1]} width={WIDTH} height={HEIGHT} />
        )}
        {isDrawable && (
          <CellShapes
            centres={listGridPoints(2 * cell[0], countNeighbours(WIDTH), countNeighbours(HEIGHT))}
            {...{ sources, cell, core, nucleus }}
          />
        )}
      </svg>
      <path class="track" d={`M${-halfBar} ${barY - 4}v8m0 -4H${halfBar}m-6 -4l6 4l-6 4`} />
      <text y={barY + 16} text-anchor="middle">
        {rangeUm ? "Alpha range" : "Cell width"}, {formatSignificant(barUm, 3)} µm
      </text>
    </svg>
  );
}
