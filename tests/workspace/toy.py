"""A toy checker, so that files, settings and fixing are tested apart from the mathematics."""

from derive.check.finding import FileReport, Finding, Place
from derive.read.document import Math

# A formula, its verdict, and each fix offered. Any other formula is proved.
RULES = {
    "bad": ("wrong", ["good"]),
    "worse": ("wrong", ["better", "other"]),
    "hopeless": ("wrong", [None]),
    "stubborn": ("wrong", ["hopeless"]),
    "odd": ("warning", ["even"]),
    "unsure": ("wrong", [None]),
    "iffy": ("unchecked", [None]),
    "vague": ("unchecked", [None]),
}


def toy_check(document, assume=(), problem=None):
    findings = []
    for piece in document.pieces:
        if isinstance(piece, Math):
            formula = piece.text.strip()
            if formula == "crash":
                raise ZeroDivisionError("planted")
            verdict, fixes = ("proved", [None]) if formula in assume else RULES.get(formula, ("proved", [None]))
            if formula == "hidden":  # judged only once every `bad` is mended
                verdict = "unchecked" if "bad" in piece.part.text else "wrong"
            start, end = piece.source_span(0, len(piece.text))
            place = Place(*piece.part.position(start), *piece.part.position(end), piece.part.cell)
            code = "doubtful" if formula == "iffy" else f"toy-{verdict}"
            more = {"suggestion": "good" if formula == "unsure" else None, "problem": problem.path if problem else ""}
            findings += [
                Finding(place, verdict, code, formula, piece.part.text[start:end], fix=f, **more) for f in fixes
            ]
    faults = ["line 1 met a fault in dualcheck: planted" for finding in findings if finding.message == "stumble"]
    return FileReport(document.path, tuple(findings), notices=tuple(faults))


def use_toy(monkeypatch):
    monkeypatch.setattr("derive.workspace.job.check_document", toy_check)
    monkeypatch.setattr("derive.workspace.settings.CODES", {"toy-wrong": "", "toy-warning": ""})
    monkeypatch.setattr("derive.workspace.parallel._cores", lambda: 1)  # a new process may not inherit the toy


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
