import json
import shlex

import pytest

import ermcheck as ec

TRUE = 'true = ec.rate("1/sqrt(n)", twins={"faster": "1/n"}, **N)(error)\n'
FALSE = 'false = ec.rate("1/n", **N)(error)\n'
OPEN = 'short = ec.rate("1/n", n=(100, 200))(error)\n'
BROKEN = 'broken = ec.rate("1/sqrt(n", **N)(error)\n'


@pytest.mark.parametrize(
    ("body", "status"), [(TRUE, 0), (TRUE + OPEN, 3), (TRUE + OPEN + FALSE, 1), (TRUE + FALSE + BROKEN, 2)]
)
def test_the_exit_status_names_the_worst_outcome_and_no_result_is_lost(project, body, status):
    project.write(body)
    assert project.run("run", "mine.py") == status
    claims = project.claims()
    assert len(claims) == body.count("\n")
    assert claims["mine.true"]["verdict"] == "supported"
    assert [(twin["id"], twin["verdict"]) for twin in claims["mine.true"]["twins"]] == [("mine.true.faster", "refuted")]
    assert "mine.true" in (project.folder / "ermcheck-out" / "report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["calculus.logistc"], "did you mean calculus.logistic"),
        (["absent.py"], "no file absent.py"),
        (["mine.py::tru"], "did you mean true"),
        (["mine.py", "--at", "n"], "cannot read --at"),
        (["mine.py", "--at", "n=5"], "outside the claim's range"),
        (["mine.py", "--baseline", "mine.py"], "not a results file"),
        (["mine.py", "--resume"], "no run to resume"),
        (["mine.py", "--out", "mine.py"], "is a file"),
    ],
)
def test_a_bad_call_names_its_cause(project, arguments, cause):
    project.write(TRUE)
    assert project.run("run", *arguments) == 2
    assert cause in project.output
    assert "Traceback" not in project.output


def test_a_file_that_cannot_be_imported_costs_only_its_own_claims(project):
    project.write(TRUE)
    project.write("1 / 0", "bad.py")
    assert project.run("run", "bad.py", "mine.py") == 2
    assert {name: claim["verdict"] for name, claim in project.claims().items()} == {
        "bad": "error",
        "mine.true": "supported",
    }


def test_the_replay_line_refutes_again(project):
    project.write('coin = ec.bound("0.2", p=(0.01, 0.9), side=["a b", "1"])(lambda rng, p, side: rng.random() < p)')
    assert project.run("run", "mine.py", "--seed", "7") == 1
    first = project.claims()["mine.coin"]
    assert project.run(*shlex.split(first["replay"])[1:]) == 1
    assert [reading["at"] for reading in project.claims()["mine.coin"]["readings"]] == [first["witness"]]


def test_one_worker_two_workers_and_python_agree(project):
    project.write(TRUE + FALSE)
    for jobs in "12":
        project.run("run", "mine.py", "--seed", "5", "--jobs", jobs, "--out", jobs)
    assert project.findings("1") == project.findings("2")
    [result] = ec.run(f"{project.folder / 'mine.py'}::true", seed=5, jobs=1)
    assert result.constant.value == project.claims("1")["mine.true"]["constant"]["value"]


def test_a_dead_worker_and_a_hang_cost_one_claim_each(project):
    project.write(
        TRUE
        + 'dies = ec.rate("1", **N)(lambda rng, n: os._exit(1))\n'
        + 'hangs = ec.rate("1", **N)(lambda rng, n: time.sleep(600))\n'
    )
    assert project.run("run", "mine.py", "--timeout", "5", "--jobs", "2") == 2
    assert [claim["verdict"] for claim in project.claims().values()] == ["supported", "error", "inconclusive"]


def test_a_claim_that_cannot_be_pickled_still_runs(project):
    project.write("""
        import threading
        from hypothesis import strategies as st
        lock = threading.Lock()

        @ec.rate("n**-0.4", **N)
        def guarded(rng, n):
            with lock:
                return error(rng, n)

        square = ec.forall(">=", x=st.floats(-9, 9))(lambda x: (x * x, 0))
    """)
    assert project.run("run", "mine.py") == 0


def test_a_script_runs_its_claims_on_workers(project):
    project.write(TRUE + "print([result.verdict.value for result in ec.run([true], jobs=2)])")
    assert project.run(module="mine") == 0
    assert "['supported']" in project.output


def test_the_catalogue_lists_as_json(project):
    assert project.run("list", "--json", "gonen2017.lemma20") == 0
    listed = {claim["id"]: claim["expected"] for claim in json.loads(project.output)}
    assert listed["gonen2017.lemma20.printed"] == "refuted"
    assert listed["gonen2017.lemma20.corrected"] == "supported"


def test_a_closed_pipe_does_not_lose_the_results(project):
    project.write(TRUE + FALSE + OPEN + BROKEN)
    with project.start("run", "mine.py") as process:
        process.stdout.close()
    assert len(project.claims()) == 4
