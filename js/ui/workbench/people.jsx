// Whether rows of wide data that share an id are one person: the guess, and the way to turn it round.
import { Button } from "../widgets.jsx";

/** @param {import("./data.jsx").Props} props */
export function SharedIds({ bench, doc: { preview } }) {
  if (!preview.shared_id) return null;
  const { example, numbered } = preview.shared_id;
  const label = numbered ? "They are one person" : "They are different people";
  const turn = () =>
    bench.clean(label, ({ reshape }) => ({
      reshape: reshape && { ...reshape, number_rows: !numbered },
    }));
  return (
    <div class="notice warning">
      <p>
        {example}. Such rows were taken as{" "}
        {numbered ? "different people, and numbered afresh" : "one person"}.
      </p>
      <div>
        <Button onClick={turn}>{label}</Button>
      </div>
    </div>
  );
}
