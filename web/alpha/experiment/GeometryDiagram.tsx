/** Each geometry to scale: a dish from the side, and the others from above or in section. */

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { formatExact, formatSignificant } from "../../formatting/numbers";
import type { CellDose } from "../../generated/api";
import { GEOMETRY_LABELS } from "../../generated/api";
import type { Point } from "../case/CellShapes";
import { CellShapes, getRegionClass, listGridPoints } from "../case/CellShapes";
import { listSources } from "../case/caseRequest";
import type { Source } from "../case/sourceRegions";
import { CellDiagram, parseLength, parseSemiAxes } from "../cell/CellDiagram";
import type { Scenario } from "../scenario/scenario";

const WIDTH = 300;
const HEIGHT = 140;
const SIDE_VIEW_HEIGHT = 70;
const MIN_OPACITY = 0.25;
const OPACITY_LEVEL_COUNT = 8;
const MAX_DRAWN_CELLS = 500;

interface Props {
  scenario: Scenario;
  result: CellDose;
}

/** Redrawn only for a new result, so that it never mixes that with later inputs. */
export function GeometryDiagram(props: Props) {
  const Diagram = {
    suspension: SuspensionDiagram,
    monolayer: MonolayerDiagram,
    colony: DiscDiagram,
    spheroid: DiscDiagram,
    positions: PositionsDiagram,
  }[props.result.geometry];
  return useMemo(() => <Diagram {...props} />, [props.result]);
}

function SuspensionDiagram(props: Props) {
  return (
    <CellDiagram
      inputs={props.scenario.inputs}
      rangeUm={props.result.alpha_range_um}
      sources={listActiveSources(props)}
    />
  );
}

function listActiveSources({ scenario, result }: Props): Source[] {
  const sources = listSources(scenario.inputs);
  return result.medium_dose_gy > 0 ? [...sources, "medium"] : sources;
}

interface FrameProps extends Props {
  heightUm: number;
  /** In the units of `WIDTH`. */
  height?: number;
  caption: string;
  children: ComponentChildren;
}

/** Draws `children`, whose unit is the µm, with `heightUm` in view and a scale bar. */
function ScaledFrame(props: FrameProps) {
  const { heightUm, height = HEIGHT, result } = props;
  if (!(heightUm > 0)) return null;
  const widthUm = (heightUm * WIDTH) / height;
  const rangeUm = result.alpha_range_um ?? 0;
  const isRangeShown = rangeUm > widthUm / 50 && rangeUm < widthUm / 2.2;
  const barUm = isRangeShown ? rangeUm : Number((widthUm / 5).toPrecision(1));
  const barWidth = (barUm * WIDTH) / widthUm;
  const label = `${GEOMETRY_LABELS[result.geometry]}, to scale`;
  return (
    <svg
      class="cells to-scale"
      viewBox={`0 0 ${WIDTH} ${height + 36}`}
      role="img"
      aria-label={label}
    >
      <rect
        class={getRegionClass(listActiveSources(props), "outside")}
        width={WIDTH}
        height={height}
      />
      <svg
        class="micrometres"
        width={WIDTH}
        height={height}
        viewBox={`${-widthUm / 2} ${-heightUm / 2} ${widthUm} ${heightUm}`}
        aria-hidden="true"
      >
        {props.children}
      </svg>
      <path class="track" d={`M1 ${height + 6}v8m0 -4h${barWidth}m0 -4v8`} />
      <text x={barWidth + 8} y={height + 14}>
        {isRangeShown ? `Alpha range, ${formatSignificant(barUm, 3)}` : formatExact(barUm)} µm
      </text>
      <text y={height + 32}>{props.caption}</text>
    </svg>
  );
}

/** `activities`, from 0 to 1, fade the cells that hold less. */
function FadedCells(
  props: Props & { centres: Point[]; view: "side" | "top"; activities?: number[] },
) {
  const { cell, nucleus } = parseSemiAxes(props.scenario.inputs, props.view);
  const sources = listSources(props.scenario.inputs);
  const levels = props.centres.map((_, index) =>
    Math.ceil(OPACITY_LEVEL_COUNT * (props.activities?.[index] ?? 1)),
  );
  return (
    <>
      {[...new Set(levels)].map((level) => (
        <g key={level} opacity={MIN_OPACITY + ((1 - MIN_OPACITY) * level) / OPACITY_LEVEL_COUNT}>
          <CellShapes
            sources={level > 0 ? sources : []}
            centres={props.centres.filter((_, index) => levels[index] === level)}
            {...{ cell, nucleus, core: nucleus }}
          />
        </g>
      ))}
    </>
  );
}

function MonolayerDiagram(props: Props) {
  const { cell_spacing_um, well_diameter_mm, medium_depth_mm, alpha_range_um } = props.result;
  const spacingUm = cell_spacing_um ?? 0;
  const [, halfHeightUm] = parseSemiAxes(props.scenario.inputs, "side").cell;
  const widthUm = Math.max(5 * spacingUm, 2.3 * (alpha_range_um ?? 0));
  const heightUm = Math.max((widthUm * SIDE_VIEW_HEIGHT) / WIDTH, 4 * halfHeightUm);
  const dishUm = 0.4 * heightUm;
  const halfCount = Math.min(Math.ceil((heightUm * WIDTH) / SIDE_VIEW_HEIGHT / spacingUm / 2), 100);
  const centres = listGridPoints(spacingUm, halfCount, 0).map(
    ([x]): Point => [x, dishUm - halfHeightUm],
  );
  return (
    <ScaledFrame
      {...props}
      heightUm={heightUm}
      height={SIDE_VIEW_HEIGHT}
      caption={`Side view. Well ${formatExact(well_diameter_mm)} mm, medium ${formatExact(medium_depth_mm)} mm deep`}
    >
      <rect class="dish" x={-5 * heightUm} y={dishUm} width={10 * heightUm} height={heightUm} />
      <FadedCells {...props} centres={centres} view="side" />
    </ScaledFrame>
  );
}

/** A colony from above, or the central section of a spheroid. */
function DiscDiagram(props: Props) {
  const { experiment, spheroid } = props.scenario;
  const { geometry, profile } = props.result;
  const radiusUm = parseLength(
    geometry === "colony" ? experiment.colony_radius_um : spheroid.spheroid_radius_um,
  );
  const [cellUm] = parseSemiAxes(props.scenario.inputs, "top").cell;
  // A cell's self-dose is proportional to its activity.
  const maxDoseGy = Math.max(0, ...(profile?.self_dose_gy ?? []));
  const shells = (profile?.radius_um ?? []).map((shellUm, index, radii) => ({
    outerUm: (shellUm + (radii[index + 1] ?? 2 * radiusUm - shellUm)) / 2,
    activity: maxDoseGy ? (profile?.self_dose_gy[index] ?? 0) / maxDoseGy : 1,
  }));
  const centres = listDiscCentres(props, radiusUm);
  const findActivity = (centre: Point) =>
    (shells.find((shell) => Math.hypot(...centre) <= shell.outerUm) ?? shells.at(-1))?.activity ??
    1;
  const caption = `${geometry === "colony" ? "From above" : "Central section"}. Radius ${formatExact(radiusUm)} µm`;
  return (
    <ScaledFrame {...props} heightUm={2.1 * (radiusUm + cellUm)} caption={caption}>
      {centres ? (
        <FadedCells
          {...props}
          centres={centres}
          view="top"
          activities={centres.map(findActivity)}
        />
      ) : (
        shells.toReversed().map(({ outerUm, activity }, index) => (
          <g key={index}>
            <circle class="tissue" r={outerUm} />
            <circle class="tissue active" r={outerUm} opacity={maxDoseGy && activity} />
          </g>
        ))
      )}
    </ScaledFrame>
  );
}

/** Returns null if there are too many cells to tell apart. */
function listDiscCentres({ scenario, result }: Props, radiusUm: number): Point[] | null {
  const spacingUm = result.cell_spacing_um ?? 0;
  if (!(Math.PI * (radiusUm / spacingUm) ** 2 < MAX_DRAWN_CELLS)) return null;
  // The step from one row to the next, along and across the rows, in units of the spacing.
  const [shift, rowStep] = result.geometry === "colony" ? [0.5, Math.sqrt(0.75)] : [0, 1];
  const isDiagonal = result.geometry === "spheroid" && scenario.inputs.lattice !== "simple-cubic";
  return listGridPoints(spacingUm, Math.ceil((1.2 * radiusUm) / spacingUm))
    .map(([x, y]): Point => [x + shift * y, rowStep * y])
    .map(([x, y]): Point => (isDiagonal ? [(x - y) / Math.SQRT2, (x + y) / Math.SQRT2] : [x, y]))
    .filter((centre) => Math.hypot(...centre) <= radiusUm * (1 + 1e-9));
}

function PositionsDiagram(props: Props) {
  const { positions } = props.result;
  if (!positions) return null;
  const { x_um, y_um, is_labelled, height_um } = positions.preview;
  const centres = x_um.map((x, index): Point => [x, -(y_um[index] ?? 0)]);
  const extent = positions.extent_um.map((length) => formatSignificant(length, 3)).join(" × ");
  return (
    <ScaledFrame {...props} heightUm={height_um} caption={`The centre of ${extent} µm`}>
      <FadedCells {...props} centres={centres} view="top" activities={is_labelled.map(Number)} />
    </ScaledFrame>
  );
}
