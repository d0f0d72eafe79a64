"""Makes Python import a copy's code where an editable install names the original's.

Python runs this at start-up, after the .pth files. It is for environments outside the project, which are not copied.
It also notes each install of the project that is not editable, and so cannot be turned to the copy.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

HERE = os.path.dirname(__file__)


def is_below(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def moved(path: str) -> str:
    """Where the copy has what the original has at this path."""
    original, copy = os.path.realpath(os.path.join(HERE, "original")), os.path.realpath(os.path.join(HERE, "copy"))
    real = os.path.realpath(path)
    # An interpreter that is installed in the project keeps its own library.
    own = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
    is_installed = any(is_below(real, prefix) and is_below(prefix, original) for prefix in own)
    # The temporary folder may be inside the project, and with it the copy and the plug-in for pytest.
    temporary = os.path.realpath(os.path.join(HERE, os.pardir, os.pardir))
    is_specruns = is_below(temporary, original) and real.startswith(os.path.join(temporary, "specrun-"))
    if not os.path.isabs(path) or not is_below(real, original) or is_specruns or is_installed:
        return path
    return copy + real[len(original) :]


class MovedFinder:
    """Stands in for the import hook of an editable install."""

    def __init__(self, finder: Any) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        from importlib.util import spec_from_file_location

        spec: ModuleSpec | None = self.finder.find_spec(name, path, target)
        if spec is None or spec.origin is None or moved(spec.origin) == spec.origin:
            return spec
        file = moved(spec.origin)
        return spec_from_file_location(name, file) if os.path.exists(file) else None


def is_editable_hook(finder: object) -> bool:
    return "editable" in getattr(finder, "__module__", "")


def redirect() -> None:
    sys.path[:] = [moved(folder) for folder in sys.path if folder != HERE]
    sys.meta_path[:] = [MovedFinder(each) if is_editable_hook(each) else each for each in sys.meta_path]
    # setuptools finds namespace packages through these tables.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(place) for package, place in mapping.items()})
            for places in getattr(module, "NAMESPACES", {}).values():
                places[:] = map(moved, places)


def is_fixed_install(record: str) -> bool:
    """Whether a direct_url.json tells of an install that copied the project's code, which no trial then changes."""
    import json
    from urllib.parse import unquote, urlsplit

    with open(record, encoding="utf-8") as file:
        origin = json.load(file)
    path = os.path.realpath(unquote(urlsplit(origin["url"]).path))
    is_own = any(is_below(path, os.path.realpath(os.path.join(HERE, top))) for top in ("original", "copy"))
    if "dir_info" in origin:
        return is_own and not origin["dir_info"].get("editable")
    # A wheel anywhere else is more likely a vendored dependency.
    return is_own and os.path.basename(os.path.dirname(path)) == "dist"


def note_fixed_installs() -> None:
    """Leaves a file for each such package, which specrun reads after the run."""
    for folder in (each for each in sys.path if each.endswith("-packages") and os.path.isdir(each)):
        for name in os.listdir(folder):
            record = os.path.join(folder, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.isfile(record) and is_fixed_install(record):
                open(os.path.join(HERE, name.partition("-")[0] + ".installed"), "w").close()


def run_the_hidden_one() -> None:
    """Runs the `sitecustomize` that Python would have run without this one."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


redirect()
run_the_hidden_one()
note_fixed_installs()
