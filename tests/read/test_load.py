import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.errors import InputError
from derive.read.document import Directive, Math, Part
from derive.read.limits import TEXT_BYTES
from derive.read.load import from_text, load
from tests.read.reading import maths

SAMPLES = {
    ".md": "# T\n\n> $$\n> a\n> $$\n\n```\n$no$\n```\né $b$",
    ".tex": "% $no$\n\\[\n  a\n\\]\n\n\\iffalse\n$no$\n\\fi\n\né $b$",
    ".rst": ".. math::\n\n  a\n\n::\n\n  :math:`no`\n\n\né :math:`b`",
}


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_line_ends_and_byte_order_marks_change_nothing(tmp_path, suffix, line_end, mark):
    text = SAMPLES[suffix].replace("\n", line_end)
    path = tmp_path / f"notes{suffix}"
    path.write_bytes((mark + text).encode())
    a, b = maths(load(path))
    assert (a.text, b.text, a.part.text) == ("a", "b", text)
    assert a.part.position(a.origins[0][0]) == (3 + (suffix == ".md"), 3)
    assert b.part.position(b.start) == (10, 10 if suffix == ".rst" else 4)


def test_offset_inverts_position():
    part = Part("a\r\nb\rc\n\nd")
    assert [part.offset(*part.position(k)) for k in range(10)] == list(range(10))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_need_the_option(tmp_path, encoding):
    path = tmp_path / "notes.md"
    path.write_bytes("x\né $a$".encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        load(path)
    assert maths(load(path, encoding=encoding))[0].text == "a"


def test_unusable_files_are_refused(tmp_path):
    path = tmp_path / "notes.md"
    with pytest.raises(InputError, match="No such file"):
        load(path)
    path.write_text("a")
    with pytest.raises(InputError, match="not a known text encoding"):
        load(path, encoding="rot13")
    path.write_bytes(b"a" * (TEXT_BYTES + 1))
    with pytest.raises(InputError, match="5 MB"):
        load(path)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".tex", "%% dualcheck: assume $C > 0$\n$a$"),
        (".md", "<!-- dualcheck: assume\n$C > 0$ -->\n$a$"),
        (".md", "% dualcheck: assume $C > 0$\n$a$"),
        (".md", "[//]: # (dualcheck: assume $C > 0$)\n$a$"),
        (".rst", ".. dualcheck: assume $C > 0$\n\n:math:`a`"),
    ],
)
def test_directives_use_the_comments_of_each_format(suffix, text):
    directive, math = (p for p in from_text(text, suffix).pieces if isinstance(p, Directive | Math))
    assert (directive.verb, directive.text, directive.formulas[0].text) == ("assume", "$C > 0$", "C > 0")
    assert math.text == "a"


FRAGMENTS = [
    *r"""$ $$ { } [ ] \ \\ \[ \] \( \) # #1 #2 % & ` `` ``` ~~~ ::: > < <1> * _ x 1 = , é \a \b \def \let \newcommand
    \def\a \def\b#1 \newcommand{\a}[2][ \newenvironment{e} \begin{e} \end{e} \NewDocumentCommand\a{ \newif \csname
    \endcsname \DeclarePairedDelimiter \if \ifx \ifnum \iffalse \else \fi \begin{align} \end{align} \begin{frame}
    \begin{document} \begin{verbatim} \section \item \input \verb \ensuremath \frac \text{ \mathop \only \alt \kern
    \norm \' <!-- --> <script> </script> <h1> macros: dualcheck: {math} {note} math :math: .. math:: :: --- &lt;
    \unless \ifpdf \iftoggle \ifthenelse \equal \edef \global \begingroup \frametitle \begin{overprint} \end{overprint}
    \onslide \temporal \question {eval-rst} {only} !!! - :f: role:: ![ ](a)
    &#0; <<a>>= @""".split(),  # noqa: SIM905
    *(" ", "    ", "\n", "\n\n", "\r\n", "\r", "\t"),
]


@pytest.mark.parametrize("suffix", [".md", ".tex", ".rst"])
@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(fragments=st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), min_size=5, max_size=40))
def test_any_text_is_read_with_origins_inside_it(suffix, fragments):
    text = "".join(fragments)
    for math in maths(text, suffix):
        assert len(math.origins) == len(math.text)
        assert all(0 <= start <= end <= len(text) for start, end in (*math.origins, (math.start, math.end)))
        assert len((edited := math.edited(math.start, math.end, "x")).origins) == len(edited.text)
