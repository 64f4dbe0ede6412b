import pytest

from derive.read.load import from_text
from tests.read.reading import formulas, maths, paragraphs, source_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a$ and $$b$$ and $ c $", ["a", "b", "c"]),
        ("$a$$b$", ["a", "b"]),
        (r"\(a_1\) and \[b = 1\]", ["a_1", "b = 1"]),
        (r"\\(\\alpha\\) and \\[\\frac{a}{b} \\\\ c\\]", [r"\alpha", r"\frac{a}{b} \\ c"]),
        ("$`a_i`$ and {math}`b`", ["a_i", "b"]),
        ("| $`a`$ | $`b`$ |\n|--|--|\n- $`c`$", ["a", "b", "c"]),
        ("```math\na = b\n```\n- item\n  ```math\n  c\n  ```", ["a = b", "c"]),
        ("```{math}\n:label: dual\na = b\n```\n:::{math}\nc\n:::", ["a = b", "c"]),
        ("````{note}\n$a$\n```{code-cell}\n$no$\n```\n````\n$b$", ["a", "b"]),
        ("::: {.callout-note}\n$$a$$ {#eq-a}\n:::", ["a"]),
        (">$$\n>a\n> > 0\n>$$", ["a > 0"]),
        ("$$a\n> 0$$", ["a > 0"]),
        ("\\begin{align}\na &= b\n\n\\end{align}", [r"\begin{align} a &= b \end{align}"]),
        ("$\\begin{aligned}\na\n\nb\\end{aligned}$", [r"\begin{aligned} a b\end{aligned}"]),
        ("$$\na = 1\n\nb = 2\n$$", ["a = 1 b = 2"]),
        (r"$a \text{ if $b$ holds}$", [r"a \text{ if $b$ holds}"]),
        (r"$x\_i^\* \text{a\_b}$", [r"x_i^* \text{a\_b}"]),
        (r"$y \in \\{1\\}, \\|w\\|$", [r"y \in \{1\}, \|w\|"]),
        (r"$$a \\\\ b \\\ c \\\alpha \\y_i$$", [r"a \\ b \\ c \\\alpha \\y_i"]),
        ("$$a &lt; b &amp; c<br>$$", ["a < b & c"]),
        ("{% raw %}$${{a}}$${% endraw %} {% katex %}b{% endkatex %}", ["{{a}}", "b"]),
        ('<script type="math/tex">a</script><d-math>b</d-math>', ["a", "b"]),
        ("`$a$`, `$b$` and `$c$`", ["a", "b", "c"]),
        ("one $a$\n\n~~~\ntwo $b$\n\n~~~\n$c$\n~~~\n$d$", ["a", "b", "c", "d"]),
        ("- item\n\n    $a$ here\n\ntext\n\n    $$b$$", ["a", "b"]),
        ("text\n\n    $$a$$\n\n    where $\\xi$", ["a", r"\xi"]),
        ("$$\nax + by = cz\n\nb = 2\n$$", ["ax + by = cz b = 2"]),
        ("- ```\n  $no$\n\n$a$\n\n```\n$no$\n```", ["a"]),
        ("> ~~~text\n> $no$\n\n$a$", ["a"]),
        ("````\n```\n$no$\n     ````\n$no$\n````\n$a$", ["a"]),
        ("```\n> ```\n$no$\n```\n$a$", ["a"]),
        ("<!--\n```\n-->\n$a$\n\n```\n$no$\n```", ["a"]),
        ("<div>\n```\n$no$\n\n$no$\n```\n</div>\n\n<center>\n\n    $a$", ["a"]),
        ("!!! note\n    ```math\n    a\n    ```\n\n    so $b$\n\ntext\n\n    $no$", ["a", "b"]),
        ("> quoted\n    and $a$\n\n> again\n\n    $no$", ["a"]),
        ("- item\n\n      $no$\n\n  $a$", ["a"]),
        ("```{novel-box} On $a$\n:class: x\n$b$\n```\n$c$", ["a", "b", "c"]),
        ("```{python}\n$no$\n```\n:::{code-cell}\n$no$\n:::\n$a$", ["a"]),
        ("```{eval-rst}\nSo :math:`a`.\n\n.. math:: b\n```\n   :math:`c` `$no$`", ["a", "b", "c"]),
        ("```{math}\na = 1\n\nb = 2\n```", [r"a = 1 \\ b = 2"]),
        ("> ```{math}\n> a\n>\n> b\n> ```", [r"a \\ b"]),
        ("A rise of 3\n% gives $a$", ["a"]),
        ("(label)=\nWords\n% $no$\n$a$", ["a"]),
        ("---\nNote: this\n\n$$a$$\n\n---\n$b$", ["a", "b"]),
        ("변수 $x$는 $ y $와 $2 x$", ["x", "y", "2 x"]),
    ],
)
def test_finds_formulas(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "`$no$`",
        "```python\n$no$\n```",
        "~~~\n$no$\n~~~",
        "```{r}\nd$x + d$y\n```",
        "text\n\n    $no$\n    $no$",
        "<!-- $no$\n\n$$no$$ -->",
        "% $no$",
        "<pre>$no$</pre><code>$no$</code>",
        "{% comment %}$no${% endcomment %}",
        "![$no$](a.png) https://example.org/$a$",
        r"\$no\$ and \[1\] and \(see above\)",
        "It costs $5 or $10, or $3-$4.",
        "A price of $5",
        "$$ left open\n\nThe next paragraph has many words.",
    ],
)
def test_skips_what_is_no_formula_and_goes_on(text):
    assert formulas(f"{text}\n\n$yes$ and $$too$$") == ["yes", "too"]


@pytest.mark.parametrize("stray", ["$5 for", "US$ 5 for", r"$\alpha is left open here and"])
def test_a_stray_dollar_leaves_its_own_sentence_readable(stray):
    assert formulas(f"We pay {stray} $x_i$ and $y$.") == ["x_i", "y"]


def test_an_unclosed_display_is_noticed():
    assert from_text("text\n\n$$ a").notices == ("line 3: $$ is never closed",)


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (r"so w = \sum_i a_i x_i", "line 1: mathematics outside any known delimiters is skipped"),
        ("![the line $y = 1$](a.png)", "line 1: formulas in the caption of an image are skipped"),
        ('<img src="https://latex.codecogs.com/svg?a=b">', "formulas that are images are skipped"),
        ("    so $a = b$", "line 1: formulas in indented code are skipped"),
        ("% so $a = b$", "line 1: formulas in a line that starts with % are skipped"),
        ("```\n$a$", "line 1: ``` is never closed"),
    ],
)
def test_skipped_mathematics_is_noticed(text, notice):
    assert from_text(text).notices == (notice,)


def test_a_lone_symbol_among_words_is_not_worth_a_notice():
    assert from_text(r"Take \alpha so that $a = b$. ![$x$](a.png)").notices == ()


def test_double_dollars_within_a_sentence_are_inline():
    found = maths("Let $$a$$ be.\n\n$$b$$ is\n\n$$c$$\n\nso $$\nd\n$$")
    assert [math.display for math in found] == [False, False, True, True]


def test_prose_keeps_words_and_drops_markup():
    text = "---\ntitle: T\n---\n## The $a$ dual\n"
    text += "**Bold** _f_0_ x_k, λ^* [link](u) &amp; <b>tag</b>\n- one\n- two\n\nEnd\n==="
    assert paragraphs(text) == ["THE ∎ DUAL", "Bold f_0 x_k, λ^* link & tag", "one", "two", "END"]


def test_plain_text_has_no_indented_code():
    assert formulas("text\n\n    so $a$", ".txt") == ["a"]


def test_origins_pass_over_quote_marks_and_escapes():
    (math,) = maths("> $$\n> a +\n> x\\_i &lt; 1\n> $$")
    assert source_of(math, "x_i <") == "x\\_i &lt;"
    assert math.part.position(math.origins[math.text.index("x")][0]) == (3, 3)


@pytest.mark.parametrize(
    "header",
    [
        "---\nmath:\n  '\\w': '\\mathbf{w}'\n  '\\n': '\\|#1\\|'\n---\n",
        "---\nheader-includes:\n  - \\newcommand{\\w}{\\mathbf{w}}\n  - \\def\\n#1{\\|#1\\|}\n---\n",
        '<script>MathJax = {tex: {macros: {w: "\\\\mathbf{w}", n: ["\\\\|#1\\\\|", 1]}}}</script>\n',
        "\\newcommand{\\w}{\\mathbf{w}}\n\\newcommand{\\n}[1]{\\|#1\\|}\n",
        "$$\\newcommand{\\w}{\\mathbf{w}} \\def\\n#1{\\|#1\\|}$$\n",
    ],
)
def test_macros_are_declared_in_many_places(header):
    assert formulas(header + r"$\n{\w}$") == [r"\|\mathbf{w}\|"]
