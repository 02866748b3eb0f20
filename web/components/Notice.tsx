import type { ComponentChildren } from "preact";

const MARKS = { info: "i", good: "✓", warning: "!", error: "✕" };

interface Props {
  kind: keyof typeof MARKS;
  action?: [label: string, onClick: () => unknown];
  onDismiss?(): unknown;
  children: ComponentChildren;
}

export function Notice({ kind, action, onDismiss, children }: Props) {
  return (
    <div class={`notice ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <span class="mark" role="img" aria-label={kind}>
        {MARKS[kind]}
      </span>
      <div>{children}</div>
      {action && (
        <button type="button" onClick={action[1]}>
          {action[0]}
        </button>
      )}
      {onDismiss && (
        <button type="button" onClick={onDismiss}>
          Dismiss
        </button>
      )}
    </div>
  );
}

/** Several sentences in one notice, or nothing if there are none. */
export function Notices(props: { messages: readonly string[]; kind?: Props["kind"] }) {
  const { messages, kind = "warning" } = props;
  if (messages.length === 0) return null;
  return (
    <Notice kind={kind}>
      <ul>
        {messages.map((message) => (
          <li key={message}>{message}</li>
        ))}
      </ul>
    </Notice>
  );
}
