import json

from derive.cli import main
from derive.commands import demo
from derive.report.plots.fit import fit_of


def test_the_demo_finds_its_four_slips_and_keeps_the_users_copy(tmp_path, capsys):
    (tmp_path / demo.LECTURE.name).write_text("mended")
    assert main(["demo", "-o", str(tmp_path), "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    findings = report["files"][0]["findings"]
    assert sum(finding["verdict"] == "wrong" for finding in findings) == 4
    assert {finding["verdict"] for finding in findings} == {"given", "proved", "wrong"}
    assert report["solution"]["status"] == "optimal"
    assert (tmp_path / "derivation.html").read_text(encoding="utf-8").count("<figure>") == 3
    assert "<math" in (tmp_path / "proofreading.html").read_text(encoding="utf-8")
    assert (tmp_path / demo.LECTURE.name).read_text() == "mended"


def test_the_soft_margin_gives_up_only_the_outlier():
    _, result = demo.worked_example()
    fit = fit_of(result)
    assert (fit.signs * fit.decision(fit.points) < 0).tolist() == [False] * (len(fit.points) - 1) + [True]
