// Each question's estimate with one cluster left out at a time.
import { useContext, useState } from "preact/hooks";
import { PictureFigure } from "../chart.jsx";
import { MenuField, named } from "../controls.jsx";
import { Printed, Section, Table } from "../widgets.jsx";

/** @param {{views: import("../../python.js").Outcome["influence"]}} props */
export function InfluenceSection({ views }) {
  const [title, choose] = useState("");
  const view = views.find((one) => one.title === title) ?? views[0];
  return (
    <Section title="Each cluster’s influence" name="influence">
      <p>
        The estimate with each cluster left out in turn, and the variances held. Some cluster always
        moves it most, and that is no reason to drop the cluster.
      </p>
      {useContext(Printed) ? (
        <h4>{view.title}</h4>
      ) : (
        <MenuField
          label="Influence on"
          choices={named(views.map((one) => one.title))}
          value={view.title}
          onChange={choose}
        />
      )}
      <div class="columns">
        <PictureFigure picture={view.picture} height={300} />
        <Table {...view.table} captioned />
      </div>
    </Section>
  );
}
