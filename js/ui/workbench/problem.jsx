// Why a step failed or a model cannot run, as a question where options can answer it.
import { useLayoutEffect, useRef } from "preact/hooks";
import { InputError } from "../../engine/errors.js";
import { Button, Disclosure, ErrorNotice } from "../widgets.jsx";
import { ReadingOptions } from "./reading-options.jsx";
import { withOptions } from "./recipe.js";

/** @import { ReadOptions } from "../../source.js" */
/** @import { Bench } from "./bench.js" */
/** @typedef {{problem: string, fixes: {label: string, options: ReadOptions}[]}} Question */

/** @param {{error: unknown, retry: () => unknown, file?: string, answer: (label: string, options: ReadOptions) => unknown, children?: import("preact").ComponentChildren}} props */
export function QuestionNotice({ error, retry, file, answer, children }) {
  if (!(error instanceof InputError && error.details.fixes)) {
    return (
      <ErrorNotice error={error} retry={retry} file={file}>
        {children}
      </ErrorNotice>
    );
  }
  const { problem, fixes } = /** @type {Question} */ (error.details);
  return (
    <div class="notice warning" role="alert">
      {file && (
        <p>
          <strong>{file}</strong> needs an answer before it can be opened.
        </p>
      )}
      <p>{problem}</p>
      <div class="row">
        {fixes.map(({ label, options }) => (
          <Button onClick={() => answer(label, options)}>{label}</Button>
        ))}
      </div>
      {children}
    </div>
  );
}

/** Settles a doubt about the open data. @param {Bench} bench */
export const answerer = (bench) => (/** @type {string} */ label, /** @type {ReadOptions} */ more) =>
  bench.clean(label, ({ options }) => ({ options: withOptions(options, more) }));

/** The last step's failure, if it began at this place. @param {{bench: Bench, place: import("./types.js").Problem["place"]}} props */
export function ProblemAt({ bench, place }) {
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const problem = bench.problem.value;
  useLayoutEffect(() => box.current?.scrollIntoView({ block: "nearest" }), [problem]);
  if (problem?.place !== place) return null;
  const { error, retry, file, reading } = problem;
  /** @type {ReturnType<typeof answerer>} */
  const answer = async (label, more) =>
    Boolean(
      await (reading
        ? reading.tryWith(withOptions(reading.options, more))
        : answerer(bench)(label, more)),
    );
  return (
    <div class="problem" ref={box}>
      <QuestionNotice error={error} retry={retry} file={file} answer={answer}>
        {reading && error instanceof InputError && (
          <Disclosure summary="Read it in another way">
            <ReadingOptions
              options={reading.options}
              set={(_, changes) => reading.tryWith({ ...reading.options, ...changes })}
            />
          </Disclosure>
        )}
        {bench.present.value && (
          <div class="row">
            <span class="hint">Your work is as it was.</span>
            <Button look="quiet" onClick={() => (bench.problem.value = null)}>
              Dismiss
            </Button>
          </div>
        )}
      </QuestionNotice>
    </div>
  );
}
