import { useEffect, useRef } from "preact/hooks";
import { DropZone, FileButton } from "../../components/FileInput";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { Disclosure } from "../../components/layout/Disclosure";
import { Panel } from "../../components/layout/Panel";
import { PropertyList } from "../../components/layout/PropertyList";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { Table } from "../../components/Table";
import { downloadFile } from "../../formatting/download";
import {
  CAMPAIGN_CODES,
  CAMPAIGN_DEFAULTS,
  CAMPAIGN_SHARED_NAMES,
  type Campaign,
  FIELDS,
  type LineChange,
} from "../../generated/api";
import { type RequestOf, useOperation } from "../../hooks/useOperation";
import { applyReplacement, applyUndoable } from "../../work/undo";
import { useFileLoader } from "../files/useFileLoader";
import { campaign, isCampaignFocusPending } from "./campaign";

const CODE_LABELS = Object.fromEntries(
  Object.entries(CAMPAIGN_CODES).map(([code, { label }]) => [code, label]),
) as Record<keyof typeof CAMPAIGN_CODES, string>;

const listNames = (files: Array<{ name: string }>) => files.map(({ name }) => name).join(", ");

function buildRequest(): RequestOf<"beam.library.write_campaign"> | null {
  const { downloaded: _, plan, code, existing, ...settings } = campaign.value;
  if (!plan) return null;
  // An extension takes its templates and geometry from the existing campaign.
  if (existing.length > 0) return { plan, code, existing };
  if (settings.templates.length === 0 && !CAMPAIGN_CODES[code].is_interactive) return null;
  // Python parses the list of field sizes from the text as typed.
  return { ...settings, plan, code, field_mm: settings.field_mm as never };
}

export function CampaignPanel() {
  const { plan, code, templates, existing } = campaign.value;
  const isExtension = existing.length > 0;
  const written = useOperation("beam.library.write_campaign", buildRequest());
  const { error, withContents } = useFileLoader();
  const introduction = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (!isCampaignFocusPending.value) return;
    isCampaignFocusPending.value = false;
    // After the effect with which a newly opened tab scrolls to its top.
    setTimeout(() => {
      introduction.current?.focus();
      introduction.current?.scrollIntoView({ block: "center" });
    });
  }, [isCampaignFocusPending.value]);
  const addTemplates = withContents((files) => {
    const kept = templates.filter((old) => !files.some(({ name }) => name === old.name));
    applyReplacement(kept.length < templates.length && "Replaced a template.", () =>
      campaign.set({ templates: [...kept, ...files] }),
    );
  });
  const removeTemplates = () =>
    applyUndoable(`Removed ${listNames(templates)}.`, () => campaign.set({ templates: [] }));

  return (
    <Panel
      title="2. Write the inputs"
      actions={
        <>
          <FileButton
            label="Open a plan"
            onFiles={withContents(([file]) => campaign.set({ plan: file }))}
          />
          <FileButton
            label="Extend a campaign"
            multiple
            onFiles={withContents((files) => campaign.set({ existing: files }))}
          />
        </>
      }
    >
      <p ref={introduction} tabIndex={-1}>
        {plan ? (
          <>
            Plan: <strong>{plan.name}</strong>.
          </>
        ) : (
          "Plan the runs above, or open a plan."
        )}{" "}
        <span class="hint">
          From one input that works, DoseDesk writes every job's input, the run table, and scripts
          for one machine and for Slurm. To extend a campaign, choose its{" "}
          {CAMPAIGN_SHARED_NAMES.join(", ")}.
        </span>
      </p>
      {error && <Notice kind="error">{error.message}</Notice>}
      {isExtension && (
        <Notice kind="info" action={["Start a new campaign", () => campaign.set({ existing: [] })]}>
          This extends a campaign. Unpacking the zip file there replaces {listNames(existing)}; if
          you have edited them, first choose your copies with Extend a campaign.
        </Notice>
      )}
      <FieldErrorProvider errors={[written.error]}>
        <div class="row options">
          <SelectField label="Code" path="code" options={CODE_LABELS} {...campaign.bind("code")} />
          {!isExtension && <CampaignFields />}
        </div>
        {!isExtension && (
          <>
            <div class="compact">
              <DropZone
                prompt={
                  templates.length > 0
                    ? `Templates: ${listNames(templates)}`
                    : `Drop ${CAMPAIGN_CODES[code].template_prompt}`
                }
                label="Choose templates"
                multiple
                onFiles={addTemplates}
              >
                {templates.length > 0 && (
                  <button type="button" onClick={removeTemplates}>
                    Remove templates
                  </button>
                )}
              </DropZone>
            </div>
            <CommandFields />
          </>
        )}
      </FieldErrorProvider>
      <OperationResult computation={written}>
        {(result) => <CampaignPreview result={result} />}
      </OperationResult>
    </Panel>
  );
}

function CampaignFields() {
  const specs = FIELDS.WriteCampaignRequest;
  return (
    <>
      <TextField
        label="Field sizes"
        path="field_mm"
        unit="mm"
        placeholder={CAMPAIGN_DEFAULTS.field_mm.join(", ")}
        {...campaign.bind("field_mm")}
      />
      {(["ssd_mm", "jobs_per_run", "seed"] as const).map((name) => (
        <NumberField
          key={name}
          spec={specs[name]}
          placeholder={String(CAMPAIGN_DEFAULTS[name])}
          {...campaign.bind(name)}
        />
      ))}
    </>
  );
}

function CommandFields() {
  const { code, command, output } = campaign.value;
  return (
    <Disclosure title="Command and output" open={code === "generic" || command + output !== ""}>
      <div class="command-fields">
        <TextField
          label="Command for one job"
          path="command"
          placeholder="such as mycode {input}"
          {...campaign.bind("command")}
        />
        <TextField
          label="Output file of one job"
          path="output"
          placeholder="such as {name}.mhd"
          {...campaign.bind("output")}
        />
      </div>
    </Disclosure>
  );
}

function CampaignPreview({ result }: { result: Campaign }) {
  const { archive, changes, definitions, example_job, shared_files, summary, warnings } = result;
  const downloadArchive = () => {
    downloadFile(archive.name, archive.content);
    campaign.set({ downloaded: shared_files });
  };
  const { code, command } = campaign.value;
  const hasScripts = !CAMPAIGN_CODES[code].is_interactive || command !== "";
  const renderLines = (text: string) => <code class="input-lines">{text}</code>;
  return (
    <>
      <Notices messages={warnings} />
      <PropertyList items={Object.entries(definitions)} />
      {changes.length > 0 && (
        <>
          <h3>Lines that change, for example in {example_job}</h3>
          <div class="stacked">
            <Table<LineChange>
              title="Changed lines"
              csv={false}
              rows={changes}
              columns={[
                { title: "Template", value: (change) => change.template },
                { title: "Line", numeric: true, value: ({ line }) => String(line ?? "new") },
                { title: "In your template", show: ({ before }) => renderLines(before) },
                { title: "In the job's input", show: ({ after }) => renderLines(after) },
              ]}
            />
          </div>
        </>
      )}
      <div class="row">
        <button type="button" class="primary" onClick={downloadArchive}>
          Download {archive.name}
        </button>
        <span>{summary}</span>
      </div>
      {hasScripts && (
        <p class="hint">
          Unpack it where the code is installed, and run <code>bash run.sh</code> or{" "}
          <code>sbatch run.sbatch</code>. <a href="#/manual/campaign">Campaigns</a> has the details.
        </p>
      )}
    </>
  );
}
