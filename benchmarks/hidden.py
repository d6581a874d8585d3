"""Verdicts on the claims of tests/cases/hidden.py, as in `python benchmarks/hidden.py HELD_OUT --seeds 1000 1001`."""

import argparse
import runpy
import time
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=["DEVELOPED", "HELD_OUT"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1000])
    parser.add_argument("--summaries", action="store_true")
    options = parser.parse_args()
    claims = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "cases" / "hidden.py"))[options.group]
    for name in options.names or claims:
        for seed in options.seeds:
            start = time.process_time()
            result = claims[name].check(seed)
            mark = "right" if result.verdict == result.expected else "NOT RIGHT"
            print(f"{name:22} {seed:5} {result.verdict:13} {mark:10} {time.process_time() - start:5.1f} s", flush=True)
            if options.summaries:
                print("   ", result.summary, result.remedy)
