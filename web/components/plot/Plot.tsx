import { createContext } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { downloadCsv, downloadFile, formatFileStem } from "../../formatting/download";
import { useStableValue } from "../../hooks/useOperation";
import { Chart } from "./Chart";
import { renderPng, renderSvg } from "./exportImage";
import { type Figure, tabulateFigure } from "./figure";
import { computeLayout, type Zoom } from "./layout";
import { PointerLayer } from "./PointerLayer";

/** The inputs behind the plots and tables inside, for their exports. */
export const FigureCaption = createContext("");

/** A titled plot, with its PNG, SVG and CSV. Drag to zoom; double-click to zoom out. */
export function Plot({ height = 260, ...props }: Figure & { height?: number }) {
  const figure = useStableValue(props);
  const defaultCaption = useContext(FigureCaption);
  const container = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  // A zoom belongs to the data that it was chosen on.
  const [zoomed, setZoomed] = useState<{ figure: Figure; zoom: Zoom | null } | null>(null);
  const zoom = zoomed?.figure === figure ? zoomed.zoom : null;

  useLayoutEffect(() => {
    const element = container.current as HTMLElement;
    const measureWidth = () => setWidth((previous) => element.clientWidth || previous);
    const observer = new ResizeObserver(measureWidth);
    observer.observe(element);
    measureWidth();
    return () => observer.disconnect();
  }, []);

  const [layout, chart] = useMemo(() => {
    const layout = computeLayout(figure, width, height, zoom);
    return [layout, width > 0 && <Chart key="chart" figure={figure} layout={layout} />] as const;
  }, [figure, width, height, zoom]);

  const exported = { ...figure, caption: figure.caption ?? defaultCaption };
  const downloads = {
    PNG: async () =>
      downloadFile(`${formatFileStem(figure.title)}.png`, await renderPng(exported, layout)),
    SVG: () => downloadFile(`${formatFileStem(figure.title)}.svg`, renderSvg(exported, layout)),
    CSV: () => downloadCsv(figure.title, ...tabulateFigure(figure), exported.caption),
  };

  return (
    <figure class="plot" ref={container}>
      <figcaption>
        <span>{figure.title}</span>
        <span class="tools">
          {Object.entries(downloads).map(([format, onClick]) => (
            <button
              key={format}
              type="button"
              aria-label={`Download ${figure.title} as ${format}`}
              onClick={onClick}
            >
              {format}
            </button>
          ))}
        </span>
      </figcaption>
      <svg
        role="img"
        aria-label={`${figure.y.label} against ${figure.x.label}. Its CSV holds the numbers.`}
        width="100%"
        height={layout.height}
        viewBox={width ? `0 0 ${width} ${layout.height}` : undefined}
      >
        {chart}
        <PointerLayer
          figure={figure}
          layout={layout}
          onZoom={(zoom) => setZoomed({ figure, zoom })}
        />
      </svg>
    </figure>
  );
}
