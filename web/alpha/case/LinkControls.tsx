import { useState } from "preact/hooks";
import { Notice } from "../../components/Notice";
import { formatCaseLink, type LinkedView, replacedCase, restoreReplacedCase } from "./caseLink";

/** Copies the address of the case. `omittedFiles` names the files that a link cannot hold. */
export function CopyLinkButton({
  view,
  omittedFiles = [],
}: {
  view: LinkedView;
  omittedFiles?: string[];
}) {
  const link = formatCaseLink(view);
  const [copiedLink, setCopiedLink] = useState("");
  const copyLink = async () => {
    try {
      await navigator.clipboard.writeText(link);
      setCopiedLink(link);
    } catch {
      // Plain HTTP pages have no clipboard API, and a policy can deny it.
      prompt("Copy this link", link);
    }
  };
  const omission = omittedFiles.length > 0 ? `: send ${omittedFiles.join(" and ")} with it` : "";
  return (
    <button type="button" aria-live="polite" onClick={copyLink}>
      {copiedLink === link ? `Link copied${omission}` : "Copy link"}
    </button>
  );
}

export function ReplacedCaseNotice() {
  if (!replacedCase.value.parts) return null;
  return (
    <Notice
      kind="info"
      action={["Restore my case", restoreReplacedCase]}
      onDismiss={() => replacedCase.set(replacedCase.initial)}
    >
      A link replaced your own case.
    </Notice>
  );
}
