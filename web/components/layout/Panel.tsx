import type { ComponentChildren } from "preact";

interface Props {
  title: ComponentChildren;
  children: ComponentChildren;
  actions?: ComponentChildren;
}

export function Panel({ title, actions, children }: Props) {
  return (
    <section class="panel">
      <header>
        <h2>{title}</h2>
        {actions && <div class="row actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
