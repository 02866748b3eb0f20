/** The inputs of a case. What most cases do not need is collapsed. */

import { NumberField } from "../../components/fields/NumberField";
import { RadioField } from "../../components/fields/RadioField";
import { SelectField } from "../../components/fields/SelectField";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import {
  CELL_BOUND_SOURCES,
  LATTICE_LABELS,
  MEDIUM_LABELS,
  METHOD_LABELS,
  SOURCE_LABELS,
} from "../../generated/api";
import type { Geometry } from "../scenario/scenarioInputs";
import { SourceDiagram } from "./CellShapes";
import {
  alphaCase,
  findApplicableInputs,
  listSources,
  parsePairs,
  SOLVER_MEMBERS,
  setPair,
} from "./caseRequest";
import { EmitterFields } from "./EmitterFields";
import { CaseField } from "./numberFields";
import type { Source } from "./sourceRegions";
import { isClusterSource, SOURCES } from "./sourceRegions";
import { hasChanges } from "./storeChanges";

interface Props {
  geometry?: Geometry;
  /** Whether the medium can be the only source. */
  hasMedium?: boolean;
  /** Whether emitters without alphas are offered. */
  hasElectrons?: boolean;
  /** Whether a suspension offers the cluster sources, which count alphas only. */
  hasClusters?: boolean;
}

export function CaseFields({
  geometry = "suspension",
  hasMedium = geometry !== "positions",
  hasElectrons,
  hasClusters = !hasElectrons,
}: Props) {
  const inputs = alphaCase.value;
  const applies = findApplicableInputs(inputs);
  const isIsolated = geometry === "suspension";
  const sources = SOURCES.filter(
    (source) =>
      CELL_BOUND_SOURCES.some((bound) => bound === source) ||
      (source === "medium" ? hasMedium : isIsolated && hasClusters) ||
      // A source that was chosen on another tab stays visible, beside the error that it causes.
      listSources(inputs).includes(source),
  );
  const isShaped = Boolean(inputs.size_spread) || applies.isEllipsoid;
  const hasShape = !applies.isCluster && (geometry !== "spheroid" || isShaped);
  const disclosureTitle = hasShape ? "Shape, sizes and mixed sources" : "Mixed sources";
  return (
    <>
      <SourceField
        sources={sources}
        value={inputs.mixture ? ("" as Source) : inputs.source}
        onChange={(source) => alphaCase.set({ source, mixture: "" })}
      />
      <EmitterFields hasElectrons={hasElectrons} />
      <FieldGroup title="Cell">
        <CellSizeFields isEllipsoid={applies.isEllipsoid} />
        <Disclosure
          title={applies.isCluster ? "Lattice and mixed sources" : disclosureTitle}
          open={
            isShaped ||
            hasChanges(alphaCase, applies.isCluster ? ["mixture", "lattice"] : ["mixture"])
          }
        >
          {applies.isCluster && <LatticeField />}
          {hasShape && (
            <>
              <ShapeField />
              {(isIsolated || inputs.size_spread) && (
                <CaseField
                  name="size_spread"
                  placeholder="0"
                  hint="SD of the logarithm of the radii: 0.1 is about 10%."
                />
              )}
            </>
          )}
          <MixtureFields
            sources={sources.filter((source) => isClusterSource(source) === applies.isCluster)}
          />
        </Disclosure>
        {isIsolated && applies.hasMedium && (
          <SelectField label="Medium" options={MEDIUM_LABELS} {...alphaCase.bind("medium")} />
        )}
      </FieldGroup>
    </>
  );
}

/** The cell's shape and size alone. */
export function CellFields() {
  return (
    <FieldGroup title="Cell">
      <ShapeField />
      <CellSizeFields isEllipsoid={alphaCase.value.shape === "ellipsoid"} />
    </FieldGroup>
  );
}

export function LatticeField() {
  return <SelectField label="Lattice" options={LATTICE_LABELS} {...alphaCase.bind("lattice")} />;
}

function ShapeField() {
  const options = { round: "Sphere", ellipsoid: "Ellipsoid or flat" };
  return <RadioField label="Shape" options={options} {...alphaCase.bind("shape")} />;
}

function CellSizeFields({ isEllipsoid }: { isEllipsoid: boolean }) {
  return isEllipsoid ? (
    <>
      <SemiAxisFields part="nucleus" label="Nucleus" />
      <SemiAxisFields part="cell" label="Cell" />
    </>
  ) : (
    <>
      <CaseField name="nucleus_radius_um" />
      <CaseField name="cell_radius_um" />
    </>
  );
}

export function SourceField(props: {
  sources: readonly Source[];
  value: Source;
  onChange(source: Source): void;
}) {
  return (
    <FieldGroup title="Source region">
      <RadioField
        label="Source region"
        options={Object.fromEntries(props.sources.map((source) => [source, SOURCE_LABELS[source]]))}
        renderPicture={(source) => <SourceDiagram source={source} />}
        value={props.value}
        onChange={props.onChange}
      />
    </FieldGroup>
  );
}

function SemiAxisFields({ part, label }: { part: "nucleus" | "cell"; label: string }) {
  return (
    <>
      {(["a", "b", "c"] as const).map((axis, index) => (
        <NumberField
          key={axis}
          label={`${label} semi-axis ${"xyz"[index]}`}
          unit="µm"
          hint={part === "cell" && axis === "c" && "z is the half-height, normal to the dish."}
          path={`${part}_axes_um.${index}`}
          {...alphaCase.bind(`${part}_${axis}`)}
        />
      ))}
    </>
  );
}

function MixtureFields({ sources }: { sources: readonly Source[] }) {
  const inputs = alphaCase.value;
  return (
    <>
      <p class="hint">To mix sources, give each its fraction of the decays.</p>
      {sources.map((source) => (
        <NumberField
          key={source}
          label={`Fraction: ${SOURCE_LABELS[source].toLowerCase()}`}
          path={`mixture.${source}`}
          hint={
            source === "medium" &&
            listSources(inputs).includes(source) &&
            inputs.mixture &&
            "Counted in one cell's volume of medium."
          }
          value={parsePairs(inputs.mixture)[source] ?? ""}
          onChange={(fraction) =>
            alphaCase.set({ mixture: setPair(inputs.mixture, source, fraction) })
          }
        />
      ))}
    </>
  );
}

export function Z0Field() {
  return (
    <CaseField
      name="z0_gy"
      hint={
        <>
          The specific energy that a cell survives with probability 1/e. It is not D0.{" "}
          <a href="#/alpha/assay">Fit it to an assay</a>
        </>
      }
    />
  );
}

export function MethodFields() {
  return (
    <Disclosure title="Method" open={hasChanges(alphaCase, SOLVER_MEMBERS)}>
      <SelectField label="Solver" options={METHOD_LABELS} {...alphaCase.bind("method")} />
      <CaseField name="precision" hint="Monte Carlo's relative standard error." />
      <CaseField name="seed" />
    </Disclosure>
  );
}
