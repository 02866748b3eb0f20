import { useState } from "preact/hooks";
import { SelectField } from "../components/fields/SelectField";
import { Panel } from "../components/layout/Panel";
import { PropertyList } from "../components/layout/PropertyList";
import { OperationResult } from "../components/OperationResult";
import type { Series } from "../components/plot/figure";
import { Plot } from "../components/plot/Plot";
import { Report } from "../components/Report";
import { createTextColumns, Table } from "../components/Table";
import type { Card, CardChart } from "../generated/api";
import { useOperation } from "../hooks/useOperation";

export function CardsView() {
  const [title, setTitle] = useState("");
  return (
    <OperationResult computation={useOperation("cards", {})}>
      {({ cards }) => {
        const card = cards.find((each) => each.title === title) ?? (cards[0] as Card);
        const titles = cards.map((each) => each.title);
        return (
          <Panel
            title={card.title}
            actions={
              <>
                <SelectField
                  label="Model"
                  options={titles}
                  value={card.title}
                  onChange={setTitle}
                />
                <Report title={`Model card: ${card.title}`}>
                  <CardContents card={card} />
                </Report>
              </>
            }
          >
            <CardContents key={card.title} card={card} />
          </Panel>
        );
      }}
    </OperationResult>
  );
}

function CardContents({ card }: { card: Card }) {
  return (
    <>
      <PropertyList items={[["Version", card.version], ...Object.entries(card.facts)]} />
      {card.tables.map(({ title, header, rows }) => (
        <div key={title}>
          <h3>{title}</h3>
          <Table title={title} columns={createTextColumns(header)} rows={rows} />
        </div>
      ))}
      <div class="columns">
        {card.charts.map((chart) => (
          <Plot
            key={chart.title}
            title={chart.title}
            x={{ label: chart.x_label }}
            y={{ label: chart.y_label }}
            series={buildChartSeries(chart)}
            height={300}
          />
        ))}
      </div>
    </>
  );
}

function buildChartSeries({ kind, series }: CardChart): Series[] {
  if (kind === "lines") return series.map((each) => ({ ...each, style: "line+points" }));
  const truths = series.flatMap((each) => each.x);
  const ends = [Math.min(...truths), Math.max(...truths)];
  return [
    ...series.map((each): Series => ({ ...each, style: "points" })),
    { name: "Equality", x: ends, y: ends, style: "guide" },
  ];
}
