"""Build the whole site into dist/, and the native forest kernel in place."""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the site's folder")
    parser.add_argument(
        "--pyodide",
        type=Path,
        metavar="DIR",
        help="a copy of Pyodide's full distribution, from which to host the second opinion",
    )
    given = parser.parse_args()
    out, pyodide = given.out.resolve(), given.pyodide and given.pyodide.resolve()

    in_venv = Path(sys.prefix).resolve() == (ROOT / ".venv").resolve()
    if not (in_venv and (ROOT / "node_modules").is_dir()):
        # That script installs the pinned tools, then runs this file again with them.
        options = ["--out", out, *(["--pyodide", pyodide] if pyodide else [])]
        sys.exit(subprocess.call(["node", ROOT / "tools/run.js", "build", *options]))

    from tools.assemble import build_site

    try:
        build_site(out, pyodide)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped: {Path(error.cmd[0]).name} failed, as shown above.")


if __name__ == "__main__":
    main()
