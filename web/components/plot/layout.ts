/** Positions a figure's legend, axes and colour bar, in pixels. */

import { type Figure, type Heatmap, listSeries, type StyledSeries, type Values } from "./figure";
import { createScale, findDomain, type Interval, type Scale } from "./scales";

export const FONT_FAMILY = "system-ui, 'Segoe UI', sans-serif";
export const FONT_SIZE = 12;
export const LINE_HEIGHT = 16;
export const LEGEND_SAMPLE_WIDTH = 30;
export const COLOUR_BAR_WIDTH = 12;
const BOTTOM_MARGIN = 38;
const LEGEND_GAP = 14;

export interface Zoom {
  x: Interval;
  y?: Interval;
}

export interface Layout {
  width: number;
  height: number;
  series: StyledSeries[];
  legend: Array<{ series: StyledSeries; lines: string[]; x: number; y: number }>;
  x: Scale;
  y: Scale;
  lower: Scale | null;
  colour: Scale | null;
}

const textContext = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
textContext.font = `${FONT_SIZE}px ${FONT_FAMILY}`;

export function measureText(text: string): number {
  return textContext.measureText(text).width;
}

export function wrapText(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && measureText(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

/** Returns the boundaries of the cells whose centres are `centres`. */
export function findCellEdges(centres: Values): number[] {
  const values = centres.map(Number);
  const getCentre = (index: number) => values[index] as number;
  const last = values.length - 1;
  if (last < 1) return values.flatMap((value) => [value - 0.5, value + 0.5]);
  return [
    1.5 * getCentre(0) - 0.5 * getCentre(1),
    ...values.slice(1).map((value, index) => (value + getCentre(index)) / 2),
    1.5 * getCentre(last) - 0.5 * getCentre(last - 1),
  ];
}

/** A legend of more than one line adds to `plotHeight`, so that it never crowds out the data. */
export function computeLayout(
  figure: Figure,
  width: number,
  plotHeight: number,
  zoom: Zoom | null,
): Layout {
  const series = listSeries(figure);
  const { heatmap } = figure;
  const { legend, legendHeight } = arrangeLegend(series, width);
  const height = plotHeight + Math.max(legendHeight - LINE_HEIGHT, 0);
  const [top, bottom] = [legendHeight + 8, height - BOTTOM_MARGIN];

  const listValues = (isLower: boolean) =>
    series.filter((each) => Boolean(each.lower) === isLower).flatMap(listYExtents);
  const hasMarkers = series.some(({ style }) => style.includes("points") || style === "bars");
  const xColumns = heatmap ? [findCellEdges(heatmap.x)] : series.map((each) => each.x);
  const xDomain = zoom?.x ?? findDomain(figure.x, xColumns, hasMarkers && !heatmap ? 0.03 : 0);
  const yColumns = heatmap ? [findCellEdges(heatmap.y)] : listValues(false);
  const yDomain = zoom?.y ?? findDomain(figure.y, yColumns, heatmap ? 0 : 0.05);

  let yBottom = figure.lower ? top + 0.68 * (bottom - top) : bottom;
  const createYScale = () =>
    createScale(figure.y, yDomain, [yBottom, top], Math.max((yBottom - top) / 40, 4));
  const lowerRange: Interval = [bottom, top + 0.75 * (bottom - top)];
  const lower = figure.lower
    ? createScale(figure.lower, findDomain(figure.lower, listValues(true), 0.1), lowerRange, 2)
    : null;
  const colour = heatmap ? createColourScale(heatmap, [bottom, top]) : null;

  const left = LINE_HEIGHT + 12 + Math.max(measureTicks(createYScale()), measureTicks(lower));
  let right = width - (colour ? COLOUR_BAR_WIDTH + measureTicks(colour) + LINE_HEIGHT + 22 : 14);
  if (figure.square) {
    const aspectRatio = Math.abs((xDomain[1] - xDomain[0]) / (yDomain[1] - yDomain[0]));
    right = Math.min(right, left + (yBottom - top) * aspectRatio);
    yBottom = top + (right - left) / aspectRatio;
  }
  const x = createScale(figure.x, xDomain, [left, right], Math.max((right - left) / 85, 2));
  return { width, height, series, legend, x, y: createYScale(), lower, colour };
}

function listYExtents({ y, yError }: StyledSeries): Values[] {
  const addError = (sign: number) =>
    y.map((value, index) => (value === null ? null : value + sign * (yError?.[index] ?? 0)));
  return yError ? [y, addError(-1), addError(1)] : [y];
}

function createColourScale(heatmap: Heatmap, range: Interval): Scale {
  const axis = { label: heatmap.label, log: heatmap.log };
  return createScale(axis, findDomain(axis, heatmap.z, 0), range, 5);
}

export function measureTicks(scale: Scale | null): number {
  return Math.max(0, ...(scale?.ticks.map(({ label }) => measureText(label)) ?? []));
}

function arrangeLegend(series: StyledSeries[], width: number) {
  const listed = series.filter((each) => !(each.lower || each.unlisted || each.style === "guide"));
  const legend: Layout["legend"] = [];
  let [x, y, legendHeight] = [0, 0, 0];
  for (const each of listed) {
    const lines = wrapText(each.name, width - LEGEND_SAMPLE_WIDTH);
    const entryWidth = LEGEND_SAMPLE_WIDTH + Math.max(...lines.map(measureText));
    if (x > 0 && x + entryWidth > width) [x, y] = [0, legendHeight];
    legend.push({ series: each, lines, x, y });
    x += entryWidth + LEGEND_GAP;
    legendHeight = Math.max(legendHeight, y + lines.length * LINE_HEIGHT);
  }
  return { legend, legendHeight };
}
