"""Which code counts as the user's own, so that a change to it makes saved replicates stale."""

import json
import subprocess
import sys

# INSTALLED is read from sys.path on import, so this needs an interpreter of its own.
SCRIPT = """
import json, pathlib, site
site.addsitedir("environment")
import borrowed, editable
from ermcheck.runs.provenance import code_digest, local_modules

digests = [code_digest()]
for module in (borrowed, editable):
    pathlib.Path(module.__file__).write_text("changed = True")
    digests.append(code_digest())
print(json.dumps([[module.__name__ for module in local_modules()], digests]))
"""


def test_a_pth_file_may_name_borrowed_libraries_or_the_users_own_code(tmp_path):
    modules = [tmp_path / "other" / "site-packages" / "borrowed.py", tmp_path / "src" / "editable.py"]
    for module in modules:
        module.parent.mkdir(parents=True)
        module.touch()
    (tmp_path / "environment").mkdir()
    (tmp_path / "environment" / "paths.pth").write_text("".join(f"{module.parent}\n" for module in modules))

    run = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True, check=True)
    local, (before, after_the_library, after_the_users_code) = json.loads(run.stdout)
    assert "editable" in local and "borrowed" not in local
    assert before == after_the_library != after_the_users_code
