"""Prints the package's modules that the live panel imports, found by running its studies."""

import json
import sys

from rfspeccheck.browser.session import operation_named
from rfspeccheck.forest import run
from rfspeccheck.simulation.generators import STUDIES

if __name__ == "__main__":
    for study in STUDIES:
        source = {"simulation": {"study": study}}
        run(operation_named("analysis.check")(source, {"B": 40, "trees": 20}), workers=1)
    print(json.dumps(sorted(name for name in sys.modules if name.startswith("rfspeccheck"))))
