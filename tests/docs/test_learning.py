"""The walk through docs/learning.md, on the real default models."""

import csv
import shlex
import shutil

from click.testing import CliRunner

from zlavi.cli.main import main


def test_the_walk_from_label_names_to_a_shipped_classifier(
    root, code_blocks, tmp_path, monkeypatch
):
    shutil.copytree(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    said = ""
    for line in "".join(code_blocks("learning.md", "sh")).splitlines():
        done = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert done.exit_code == 0, (line, done.output)
        said += done.stdout
    for finding in ("Cross-validated accuracy on 48", "it abstains below", "with its teacher"):
        assert finding in said
    with (tmp_path / "answered.csv").open(encoding="utf-8-sig") as file:
        assert sum(row["answer"] == row["label"] for row in csv.DictReader(file)) >= 10

    names = {}
    exec("\n".join(code_blocks("learning.md", "python")), names)
    assert names["tickets"]["answer"].notna().all()
    assert names["scores"].min() > 0.8
