"""What a run's numbers depend on: the versions, the code, and the commit."""

import hashlib
import platform
import site
import subprocess
import sys
import sysconfig
from importlib import metadata, util
from pathlib import Path
from types import ModuleType

_LIBRARIES = ("ermcheck", "numpy", "scipy", "sympy", "hypothesis", "numba")


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in _LIBRARIES}}


def commit() -> str | None:
    """The commit of the repository that the run started in, if there is one."""
    try:
        command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def local_modules() -> list[ModuleType]:
    """The imported modules that are the user's own: neither installed nor ermcheck's."""
    installed = (*sysconfig.get_paths().values(), *site.getsitepackages(), site.getusersitepackages())
    return [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("ermcheck", "__main__", "__mp_main__")
        and str(file := getattr(module, "__dict__", {}).get("__file__")).endswith(".py")
        and Path(str(file)).is_file()
        and not str(file).startswith(tuple(path for path in installed if path != sysconfig.get_path("data")))
    ]


def code_digest() -> str:
    """A hash of ermcheck's source and of the user's imported modules."""
    specs = [util.find_spec(f"ermcheck{part}") for part in ("", ".models", ".checks", ".theory")]
    files = {file for spec in specs if spec and spec.origin for file in Path(spec.origin).parent.rglob("*.py")}
    files |= {Path(str(module.__file__)) for module in local_modules()}
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()
