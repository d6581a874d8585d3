import json
import subprocess
import sys
import time

import pytest

pytest.importorskip("distributed")

CLAIMS = """
    from neighbour import halve

    @ec.rate("1/sqrt(n)", twins={"faster": "1/n"}, **N)
    def far_away(rng, n):
        # One worker kills itself halfway, once.
        if n == 100_000 and os.path.exists(FUSE) and rng.spawn(1)[0].random() < 0.02:
            os.remove(FUSE)
            os.kill(os.getpid(), 9)
        return halve(error(rng, n))

    square = ec.forall("<=", x=(0.0, 1.0))(lambda x: (x * x, x))
"""


@pytest.fixture
def scheduler(tmp_path_factory):
    """A real scheduler and two worker processes on loopback, in a folder that holds none of the user's files."""

    folder = tmp_path_factory.mktemp("cluster")
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "s.json",
    ]
    commands = [["scheduler", "--port", "0"], ["worker", "--nworkers", "2", "--nthreads", "1"]]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *c, *common], cwd=folder, **quiet) for c in commands]
    while not ((folder / "s.json").exists() and (folder / "s.json").read_text().endswith("}")):
        assert processes[0].poll() is None
        time.sleep(0.1)
    yield json.loads((folder / "s.json").read_text())["address"]
    for process in reversed(processes):
        process.terminate()
        process.wait()


def test_a_cluster_that_loses_a_worker_agrees_with_one_local_worker(project, scheduler):
    fuse = project.folder / "fuse"
    project.write(f"    FUSE = {str(fuse)!r}" + CLAIMS)
    (project.folder / "neighbour.py").write_text("def halve(x):\n    return x / 2")
    assert project.run("run", "mine.py", "--jobs", "1", "--out", "local") == 0
    fuse.touch()
    assert project.run("run", "mine.py", "--scheduler", scheduler) == 0, project.output
    assert not fuse.exists()
    assert project.findings() == project.findings("local")


def test_a_hang_on_a_cluster_costs_one_claim(project, scheduler):
    project.write("""
        hangs = ec.forall("<=", x=(0.0, 1.0))(lambda x: time.sleep(600))
        true = ec.rate("n**-0.4", **N)(error)
    """)
    assert project.run("run", "mine.py", "--scheduler", scheduler, "--timeout", "15") == 3
    assert [claim["verdict"] for claim in project.claims().values()] == ["inconclusive", "supported"]
