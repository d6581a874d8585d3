"""Time ermcheck beside JAX, in double precision on one core, from an empty kernel cache.

python benchmarks/speed.py [--quick] [JOB ...]
"""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

JOBS = sorted(
    {path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py")} - {"timing", "jax"}
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="smaller sizes and fewer rounds")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no job {unknown.pop()}; choose from {', '.join(JOBS)}")
    # A worker has one core. All of this must precede the imports of NumPy and JAX.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "JAX_ENABLE_X64": "1", "JAX_PLATFORMS": "cpu"}
    for job in options.jobs or JOBS:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["ERMCHECK_CACHE"] = cache
            importlib.import_module(f"speed_{job}").run(options.quick)


if __name__ == "__main__":
    main()
