import { Disclosure } from "../components/layout/Disclosure";
import { Panel } from "../components/layout/Panel";
import { PropertyList } from "../components/layout/PropertyList";
import { Notice } from "../components/Notice";
import { OperationResult } from "../components/OperationResult";
import { Report } from "../components/Report";
import { type Column, Table } from "../components/Table";
import { countDecimals, formatCount, formatFixed, formatSignificant } from "../formatting/numbers";
import type { Check, CheckGroup } from "../generated/api";
import { useOperation } from "../hooks/useOperation";

export function SelfCheckView() {
  const selfCheck = useOperation("selfcheck", {});
  const record = selfCheck.running ? null : selfCheck.result;
  return (
    <Panel
      title="Reference cases, recomputed on this computer"
      actions={
        <>
          <button type="button" disabled={selfCheck.running} onClick={selfCheck.run}>
            Run again
          </button>
          <Report title="Self-check record" label="Pass/fail record" disabled={!record}>
            {record && (
              <>
                <PropertyList
                  items={[["Browser", navigator.userAgent], ...Object.entries(record.versions)]}
                />
                <Verdict groups={record.groups} />
                {record.groups.map((group) => (
                  <Panel key={group.title} title={<Heading group={group} />}>
                    <Checks group={group} />
                  </Panel>
                ))}
              </>
            )}
          </Report>
        </>
      }
    >
      <OperationResult computation={{ ...selfCheck, result: record }}>
        {({ groups }) => (
          <>
            <Verdict groups={groups} />
            {groups.map((group, index) => (
              <Disclosure
                key={group.title}
                title={<Heading group={group} />}
                open={index === 0 || countFailures(group.checks) > 0}
              >
                <Checks group={group} />
              </Disclosure>
            ))}
          </>
        )}
      </OperationResult>
    </Panel>
  );
}

function countFailures(checks: Check[]): number {
  return checks.filter((check) => !check.passed).length;
}

function Verdict({ groups }: { groups: CheckGroup[] }) {
  const checks = groups.flatMap((group) => group.checks);
  const failed = countFailures(checks);
  return failed ? (
    <Notice kind="error">
      <strong>FAIL.</strong> {failed} of {formatCount(checks.length, "check")} failed. Do not rely
      on results from this computer.
    </Notice>
  ) : (
    <Notice kind="good">
      <strong>PASS.</strong> All {formatCount(checks.length, "check")} are within their tolerances.
    </Notice>
  );
}

function Heading({ group: { title, checks } }: { group: CheckGroup }) {
  return (
    <>
      {title}{" "}
      <span class={countFailures(checks) ? "failed" : "hint"}>
        {checks.length - countFailures(checks)} of {checks.length} pass
      </span>
    </>
  );
}

/** Enough digits to see the difference that the tolerance judges. */
function createNumberColumn(title: string, member: "value" | "reference"): Column<Check> {
  return {
    title,
    value: (check) => check[member],
    show: (check) => formatFixed(check[member], Math.min(countDecimals(check.tolerance), 8)),
  };
}

function Checks({ group }: { group: CheckGroup }) {
  return (
    <>
      <p class="hint">{group.basis}</p>
      <Table
        title={group.title}
        rows={group.checks}
        columns={[
          { title: "Case", value: (check) => check.case },
          { title: "Quantity", value: (check) => check.quantity },
          createNumberColumn("DoseDesk", "value"),
          createNumberColumn("Reference", "reference"),
          {
            title: "Tolerance",
            value: (check) => check.tolerance,
            show: (check) => formatSignificant(check.tolerance, 2),
          },
          { title: "Unit", value: (check) => check.unit },
          {
            title: "Result",
            value: (check) => (check.passed ? "pass" : "FAIL"),
            show: ({ passed }) => (
              <span class={passed ? "passed" : "failed"}>{passed ? "pass" : "FAIL"}</span>
            ),
          },
        ]}
      />
    </>
  );
}
