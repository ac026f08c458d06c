"""Build steps that run again only when what they read has changed."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / ".cache" / "site"


def cached(name: str, inputs: Iterable[Path | str], make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills from these files and strings. The caller holds the lock."""
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(str(item).encode() + (item.read_bytes() if isinstance(item, Path) else b""))
    folder, stamp = CACHE / name, CACHE / f"{name}.stamp"
    if not (folder.is_dir() and stamp.exists() and stamp.read_text() == digest.hexdigest()):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        stamp.write_text(digest.hexdigest())
    return folder
