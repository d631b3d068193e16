"""Where things live outside the vault: configuration, state and templates."""

import hashlib
import os
import sys
from pathlib import Path

APP = "vaultcollab"


def expanded(path: str | os.PathLike[str]) -> Path:
    """Unlike `Path.expanduser`, it accepts a name such as `~$report.docx`."""
    return Path(os.path.expanduser(path))


def config_file(given: str | os.PathLike[str] | None = None) -> Path:
    if chosen := given or os.environ.get("VAULTCOLLAB_CONFIG"):
        return expanded(chosen).absolute()
    import platformdirs

    return as_others_see(platformdirs.user_config_path(APP, appauthor=False)) / "config.yaml"


def state_root(given: str | os.PathLike[str] | None = None) -> Path:
    if chosen := given or os.environ.get("VAULTCOLLAB_STATE_DIR"):
        return expanded(chosen).absolute()
    import platformdirs

    return as_others_see(platformdirs.user_state_path(APP, appauthor=False))


def as_others_see(path: Path) -> Path:
    """The Microsoft Store's Python puts what it creates under AppData somewhere else, unseen by us."""
    return Path(os.path.realpath(path)) if sys.platform == "win32" else path


def state_folder(root: Path, space: Path) -> Path:
    """One folder for each space, so that several can share a state root."""
    return root / short_hash(os.path.normcase(space), 12)


def short_hash(text: str, length: int) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length]


def packaged(name: str) -> Path:
    """A wheel carries the templates and the manual inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).exists() else package.parent / name


def template(language: str, name: str) -> str:
    return (packaged("templates") / language / name).read_text(encoding="utf-8")
