/** The x axis of survival curves: dose, decays or activity. */

import { SelectField } from "../../components/fields/SelectField";
import type { DoseCurve } from "../../generated/api";
import { AMOUNT_LABELS } from "../../generated/api";
import { stored } from "../../work/store";
import type { Amount } from "./caseSummary";

export type ResponseCurve = Omit<DoseCurve, "scale">;

const amountAxes = stored("alpha.amount-axes", {
  cell: "dose_gy" as Amount,
  experiment: "dose_gy" as Amount,
  spheroid: "dose_gy" as Amount,
  comparison: "dose_gy" as Amount,
});

export function getAmounts(curve: ResponseCurve, amount: Amount): number[] | null {
  return amount === "dose_gy" ? curve.dose_gy : curve.amounts[amount];
}

/** Returns the axis chosen in `view`, among those that all `curves` have, and its field. */
export function useAmountAxis(
  view: keyof typeof amountAxes.initial,
  curves: Array<ResponseCurve | null | undefined>,
  label = "Plot against",
) {
  const { value: requested, onChange } = amountAxes.bind(view);
  const options = (Object.entries(AMOUNT_LABELS) as Array<[Amount, string]>).filter(([name]) =>
    curves.every((curve) => !curve || getAmounts(curve, name)),
  );
  const amount = options.some(([name]) => name === requested) ? requested : "dose_gy";
  const field = (
    <div class="row">
      <SelectField
        label={label}
        options={Object.fromEntries(options)}
        value={amount}
        onChange={onChange}
      />
    </div>
  );
  return [amount, field] as const;
}
