"""Our stored run of the published grid against the author's rates, as Markdown.

python -m bench.published_gap
"""

import json
from statistics import mean

from scipy.stats import fisher_exact

from bench.page import table
from rfspeccheck.simulation.generators import STUDIES
from rfspeccheck.simulation.published import data_text

PUBLISHED_REPLICATES = 100
LEVEL = 0.01  # Chance alone would put a cell or so past this.


def main() -> None:
    cells = json.loads(data_text("stored_study.json"))["cells"]
    for cell in cells:
        ours, theirs = cell["rule"], round(cell["published"] * PUBLISHED_REPLICATES)
        counts = [
            [ours["hits"], ours["trials"] - ours["hits"]],
            [theirs, PUBLISHED_REPLICATES - theirs],
        ]
        cell |= {"gap": abs(ours["rate"] - cell["published"]), "p": fisher_exact(counts).pvalue}
    parts = {name: [cell for cell in cells if cell["study"] == name] for name in STUDIES}
    gaps = table(
        ["Study", "Cells", "Mean absolute gap", "Failed fits"],
        [
            [name, len(own), mean(c["gap"] for c in own), sum(c["failed"] for c in own)]
            for name, own in (parts | {"all": cells}).items()
        ],
    )
    differing = table(
        ["Study", "Clusters", "Size", "σ", "Effect", "Published", "Ours"],
        [
            [c["study"], *(f"{c[key]:g}" for key in ("clusters", "size", "sigma", "effect"))]
            + [f"{rate:.2f}" for rate in (c["published"], c["rule"]["rate"])]
            for c in cells
            if c["p"] < LEVEL
        ],
    )
    print(gaps, differing, sep="\n\n")


if __name__ == "__main__":
    main()
