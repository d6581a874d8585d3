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
def processes():
    return []


@pytest.fixture
def scheduler(tmp_path_factory, processes):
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
    processes += [subprocess.Popen([sys.executable, "-m", "dask", *c, *common], cwd=folder, **quiet) for c in commands]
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


def test_a_module_that_is_not_sent_to_the_workers_is_explained(project, scheduler):
    project.write('lazy = ec.rate("1", **N)(lambda rng, n: __import__("neighbour").ONE)')
    project.write("ONE = 1", "neighbour.py")
    assert project.run("run", "mine.py", "--scheduler", scheduler) == 2
    assert "import it at the top of the file" in project.output


def test_a_lost_scheduler_is_one_line_and_the_run_can_be_resumed(project, scheduler, processes):
    hold, waiting = project.folder / "hold", project.folder / "waiting"
    project.write(f"""
        @ec.rate("n**-0.4", **N)
        def held(rng, n):
            while os.path.exists({str(hold)!r}):
                open({str(waiting)!r}, "w").close()
                time.sleep(0.05)
            return error(rng, n)
    """)
    hold.touch()
    with project.start("run", "mine.py", "--scheduler", scheduler) as run:
        while not waiting.exists():
            assert run.poll() is None
            time.sleep(0.05)
        processes[0].kill()
        [line] = run.communicate(timeout=60)[0].splitlines()
    hold.unlink()
    assert run.returncode == 2
    assert "was lost" in line and "ermcheck run --resume --out ermcheck-out" in line
    assert project.run("run", "--resume") == 0
