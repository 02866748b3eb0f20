import type { ComponentChildren } from "preact";
import { useFocusTarget } from "../../hooks/useFocusTarget";

/** Inputs on the left and results on the right, or one above the other on a narrow screen. */
export function SplitLayout(props: { inputs: ComponentChildren; children: ComponentChildren }) {
  const [results, focusResults] = useFocusTarget<HTMLElement>();
  return (
    <div class="split">
      <section class="inputs" aria-label="Inputs">
        <button type="button" class="primary skip" onClick={focusResults}>
          Go to the results
        </button>
        {props.inputs}
      </section>
      <section ref={results} class="stack" tabIndex={-1} aria-label="Results">
        {props.children}
      </section>
    </div>
  );
}
