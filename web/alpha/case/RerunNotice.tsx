import { Notice } from "../../components/Notice";

/** For a computation that has inputs but no result, which happens only after Cancel. */
export function RerunNotice({ onRun }: { onRun(): void }) {
  return (
    <Notice kind="info" action={["Run again", onRun]}>
      The computation was cancelled.
    </Notice>
  );
}
