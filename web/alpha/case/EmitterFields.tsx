import { NumberField } from "../../components/fields/NumberField";
import { RadioField } from "../../components/fields/RadioField";
import { SelectField } from "../../components/fields/SelectField";
import { TextArea } from "../../components/fields/TextArea";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { useOperation } from "../../hooks/useOperation";
import { alphaCase, type CaseInputs, EMITTER_LABELS, parsePairs, setPair } from "./caseRequest";
import { CaseField } from "./numberFields";

/** With `hasElectrons`, it also offers emitters that give no alphas. */
export function EmitterFields({ hasElectrons = false }: { hasElectrons?: boolean }) {
  const { emitter } = alphaCase.value;
  const { electron, ...alphaLabels } = EMITTER_LABELS;
  const options =
    hasElectrons || emitter === "electron"
      ? { ...alphaLabels, energy: "Alpha", electron }
      : alphaLabels;
  return (
    <FieldGroup title="Emitter">
      <RadioField label="Emitter" options={options} {...alphaCase.bind("emitter")} />
      {emitter === "energy" && <CaseField name="energy_mev" />}
      {emitter === "electron" && <CaseField name="electron_kev" />}
      {emitter === "nuclide" && <NuclideFields hasElectrons={hasElectrons} />}
      {emitter === "lines" && (
        <TextArea
          label="Alpha lines"
          hint="One per row: the energy in MeV, then the alphas per decay."
          path="lines"
          rows={3}
          {...alphaCase.bind("lines")}
        />
      )}
    </FieldGroup>
  );
}

/** Whether the emitter gives alphas. True until Python has listed the nuclides that give none. */
export function useEmitsAlphas({ emitter, nuclide }: CaseInputs): boolean {
  const electronNuclides = useOperation("alpha.emitters", {}).result?.electron_nuclides ?? [];
  return emitter === "nuclide" ? !electronNuclides.includes(nuclide) : emitter !== "electron";
}

/** The short-lived daughters. They stay the same while a fraction is being typed. */
export function useDaughters(inputs: CaseInputs) {
  const chain = useOperation(
    "alpha.chain",
    inputs.emitter === "nuclide" ? { nuclide: inputs.nuclide } : null,
  );
  const members = chain.current ? (chain.result?.members.slice(1) ?? []) : [];
  return members.filter((member) => !member.is_long_lived);
}

function NuclideFields({ hasElectrons }: { hasElectrons: boolean }) {
  const { nuclide, retain } = alphaCase.value;
  const { nuclides = [], electron_nuclides = [] } = useOperation("alpha.emitters", {}).result ?? {};
  const options = new Set([...nuclides, ...(hasElectrons ? electron_nuclides : []), nuclide]);
  return (
    <>
      <SelectField
        label="Nuclide"
        path="nuclide"
        options={[...options].sort()}
        value={nuclide}
        onChange={(selected) => alphaCase.set({ nuclide: selected, retain: "" })}
      />
      <Disclosure title="Retained daughters" open={Boolean(retain)}>
        <RetentionFields hasElectrons={hasElectrons} />
      </Disclosure>
    </>
  );
}

function RetentionFields({ hasElectrons }: { hasElectrons: boolean }) {
  const inputs = alphaCase.value;
  const fractions = parsePairs(inputs.retain);
  // A fraction that was set on another tab stays visible.
  const daughters = useDaughters(inputs).filter(
    (member) => hasElectrons || member.leads_to_alphas || member.nuclide in fractions,
  );
  return (
    <>
      {daughters.map(({ nuclide, retained }) => (
        <NumberField
          key={nuclide}
          label={`${nuclide} retained`}
          path={`retain.${nuclide}`}
          placeholder={String(retained)}
          value={fractions[nuclide] ?? ""}
          onChange={(fraction) =>
            alphaCase.set({ retain: setPair(inputs.retain, nuclide, fraction) })
          }
        />
      ))}
      <p class="hint">
        {daughters.length > 0
          ? "Fractions from 0 to 1. A daughter that escapes takes its descendants with it."
          : "This nuclide has no short-lived daughter that adds dose here."}
      </p>
    </>
  );
}
