import { SelectField } from "../../components/fields/SelectField";
import { Plot } from "../../components/plot/Plot";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatFixed } from "../../formatting/numbers";
import type { FitResult, FittedParameter, TradeOff } from "../../generated/api";
import { stored } from "../../work/store";

const selection = stored("beam.trade-off", { pair: "" });

/** Posterior samples of two parameters; by default the two with the strongest correlation. */
export function TradeOffs({ result }: { result: FitResult }) {
  const getParameter = (name: string) => result.parameters[name] as FittedParameter;
  const formatPairName = (pair: TradeOff) =>
    `${getParameter(pair.y_name).label} against ${getParameter(pair.x_name).label}`;
  const pairs = result.trade_offs.toSorted(
    (a, b) => Math.abs(b.correlation) - Math.abs(a.correlation),
  );
  const pair = pairs.find((each) => formatPairName(each) === selection.value.pair) ?? pairs[0];
  if (!pair) return null;
  const buildAxis = (name: string) => ({
    label: formatTitleWithUnit(getParameter(name)),
    range: getParameter(name).range,
  });
  return (
    <div class="stack trade-off">
      <Plot
        title={`Posterior samples (r = ${formatFixed(pair.correlation, 2)})`}
        height={220}
        x={buildAxis(pair.x_name)}
        y={buildAxis(pair.y_name)}
        series={[{ name: "Samples", x: pair.x, y: pair.y, style: "points", unlisted: true }]}
      />
      {pairs.length > 1 && (
        <div class="row actions">
          <SelectField
            label="Parameters"
            options={result.trade_offs.map(formatPairName)}
            {...selection.bind("pair")}
            value={formatPairName(pair)}
          />
        </div>
      )}
    </div>
  );
}
