"""Build the whole site into dist/, and the native forest kernel in place."""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the site's folder")
    out = parser.parse_args().out.resolve()

    if Path(sys.prefix).resolve() != (ROOT / ".venv").resolve():
        # That script installs the pinned tools, then runs this file again with them.
        sys.exit(subprocess.call(["node", ROOT / "tools/run.js", "build", "--out", out]))

    from tools.assemble import build_site

    try:
        build_site(out)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped: {Path(error.cmd[0]).name} failed, as shown above.")


if __name__ == "__main__":
    main()
