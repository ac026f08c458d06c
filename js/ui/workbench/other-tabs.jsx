// The page stores nothing, so a second tab starts empty. It then says where the work is.
import { useEffect, useState } from "preact/hooks";

/** @param {{bench: import("./bench.js").Bench}} props */
export function WorkElsewhere({ bench }) {
  const [elsewhere, setElsewhere] = useState(false);
  useEffect(() => {
    const tabs = new BroadcastChannel(`rfspeccheck ${location.pathname.replace(/[^/]*$/, "")}`);
    tabs.onmessage = ({ data }) => {
      if (data === "here") setElsewhere(true);
      else if (bench.present.value) tabs.postMessage("here");
    };
    const ask = () => {
      setElsewhere(false);
      tabs.postMessage("where");
    };
    ask();
    document.addEventListener("visibilitychange", () => document.hidden || ask());
  }, []);
  return elsewhere && !bench.present.value ? (
    <p class="notice elsewhere" role="status">
      Your work is open in another tab of this browser. Go back to that tab to go on with it, or
      start another analysis here.
    </p>
  ) : null;
}
