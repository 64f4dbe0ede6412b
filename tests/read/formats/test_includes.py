import pytest

from derive.read.load import load
from tests.read.reading import formulas, maths

W = r"\newcommand{\w}{\theta}"


@pytest.fixture
def project(tmp_path):
    def write(files):
        for name, text in {"LICENSE": "", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path / next(iter(files))

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"a/b/n.tex": r"\input{../../m} $\w$", "m.tex": W + "$other$"},
        {"n.tex": "\\input m\n$\\w$", "m.tex": r"\input{sub/k.tex}", "sub/k.tex": W},
        {"n.tex": r"\usepackage[x]{amsmath, mine} $\w$", "mine.sty": W},
        {"n.tex": r"\documentclass{mine} $\w$", "mine.cls": W},
        {"n.tex": r"\def\root{sub}\input{\root/m} $\w$", "sub/m.tex": W},
        {"ch/n.tex": r"$\w$", "main.tex": r"\documentclass{book}" + W + r"\include{ch/n}\def\w{later}"},
        {"p/n.tex": r"$\w$", "main.tex": r"\documentclass{book}\input{p/all}", "p/all.tex": W + r"\input{p/n}"},
        {
            "n.tex": r"$\w$",
            "a.tex": "\\documentclass{a}\\def\\w{no}%\\input{n}",
            "b.tex": rf"\documentclass{{a}}{W}\input{{n}}",
        },
        {"ch/n.tex": r"\documentclass[../main]{subfiles}$\w$", "main.tex": r"\documentclass{book}" + W},
        {"ch/n.tex": "% !TeX root = ../main.tex\n$\\w$", "main.tex": W},
        {"n.qmd": "{{< include _m.qmd >}}\n$\\w$", "_m.qmd": f"$${W}$$"},
        {"doc/n.rst": r":math:`\w`", "conf.py": 'mathjax3_config = {"tex": {"macros": {"w": r"\\theta"}}}'},
        {"02.Rmd": r"$\w$", "index.Rmd": f"---\nsite: bookdown::bookdown_site\n---\n{W}"},
        {"_posts/n.md": r"$\w$", "_includes/mathjax.html": r'<script>macros: {w: "\\theta"}</script>'},
        {"n.md": r"$\w$", "notation.tex": W},
        {"n.md": r"$\theta$", "unrelated.tex": r"\newcommand{\theta}{x}"},
        {"n.rst": r"`\theta`", "conf.py": 'default_role = "math"'},
        {"n.rst": r":m:`\theta`", "conf.py": 'rst_prolog = """\n.. role:: m(math)\n"""'},
        {"n.md": "$\\theta$\n% $no$", "myst.yml": ""},
        {"n.md": r"$\w$", "_config.yml": 'sphinx:\n  macros:\n    "w": "\\\\theta"\n'},
    ],
)
def test_macros_come_from_other_files(project, files):
    assert formulas(load(project(files))) == [r"\theta"]


def test_a_fragment_without_a_master_takes_the_macro_files_that_fit(project):
    macros = "\\newcommand{\\a}{1}\n\\newcommand{\\b}{2}\n\\newcommand{\\c}{3}\n\\renewcommand{\\xi}{x}"
    document = load(project({"sheets/n.Rnw": r"$\a+\b+\c+\xi$", "macros/m.tex": macros}))
    assert formulas(document) == ["1+2+3+x"]
    assert "folder macros" in document.notices[0]
    assert formulas(load(project({"sheets/k.tex": r"$\xi$"}))) == [r"\xi"]


@pytest.mark.parametrize(
    ("loading", "expected"),
    [
        (r"\usepackage{p}", "plain"),
        (r"\usepackage[a4, bold]{p}", "bold"),
        (r"\documentclass[bold]{article}\usepackage{p}", "bold"),
        (r"\PassOptionsToPackage{bold}{p}\usepackage{p}", "bold"),
        (r"\usepackage[bold]{other}\usepackage{p}", "plain"),
    ],
)
def test_only_the_options_given_to_a_package_take_effect(project, loading, expected):
    package = r"""\DeclareOption{plain}{\def\w{plain}}\DeclareOption{bold}{\def\w{bold}}\DeclareOption{x}{\def\w{x}}
\DeclareOption*{\def\w{other}}\ExecuteOptions{plain}\ProcessOptions\relax"""
    assert formulas(load(project({"n.tex": loading + r"$\w$", "p.sty": package}))) == [expected]


def test_a_file_that_may_not_be_included_leaves_its_redefinitions_in_doubt(project):
    (math,) = maths(load(project({"n.tex": r"\def\w{w}\ifpdf\input{m}\fi $\w$", "m.tex": W})))
    assert "two meanings" in math.fault


def test_the_formulas_of_an_input_are_noticed(project):
    (notice,) = load(project({"n.tex": r"\input{m}\input{ch}", "m.tex": W, "ch.tex": r"\[a = b\]"})).notices
    assert notice.startswith(r"\input{ch} gives only its macros")


def test_a_preamble_serves_any_format(project):
    path = project({"n.md": r"$\w$", "elsewhere/p.tex": W})
    assert formulas(load(path, preambles=[path.parent / "elsewhere/p.tex"])) == [r"\theta"]


def test_content_is_read_as_if_it_were_the_file(project):
    path = project({"n.tex": "$old$", "m.tex": W})
    assert formulas(load(path, content=rb"\input{m}$\w$")) == [r"\theta"]


def test_a_cycle_ends_with_a_notice(project):
    document = load(project({"n.tex": r"\input{m} $\w$", "m.tex": r"\input{n}" + W}))
    assert formulas(document) == [r"\theta"]
    assert "includes itself" in document.notices[0]


def test_inputs_that_multiply_stop_at_the_limit(project):
    document = load(project({f"f{k}.tex": rf"\input{{f{k + 1}}}\input{{f{k + 1}}}$a$" for k in range(18)}))
    assert formulas(document) == ["a"]
    assert any("1,000 files" in notice for notice in document.notices)


def test_only_tex_sources_by_relative_path_are_read(project, tmp_path):
    text = rf"\input{{{tmp_path}/m.tex}}\input{{m.dat}}\input{{link}}$\w$"
    path = project({"n.tex": text, "m.tex": W, "m.dat": W})
    (tmp_path / "link.tex").symlink_to(tmp_path / "m.dat")
    document = load(path)
    assert formulas(document) == [r"\w"]
    assert len(document.notices) == 3
