"""Every spelling that the grammar knows, as tables."""

GREEK = frozenset(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi omicron pi
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega""".split()  # noqa: SIM905
)
INDEX_LETTERS = frozenset("ijklmnt")
SIZE_LETTERS = frozenset([*"nNmMlLdDpPkKTrqIJ", "ell"])


def _table(*rows: tuple[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in rows for spelling in spellings.split()}


RELATIONS = _table(
    ("=", r"= == \eq \equals"),
    (":=", r":= \coloneqq \coloneq \colonequals \triangleq \equiv \doteq \defeq \eqdef ≔ ≝ ≜ ≡ ≐"),
    ("=:", r"=: \eqqcolon \eqcolon ≕"),
    ("!=", r"!= \ne \neq ≠"),
    ("<", r"< \lt \textless &lt;"),
    (">", r"> \gt \textgreater &gt;"),
    ("<=", r"<= =< \le \leq \leqslant \leqq \eqslantless \preceq \preccurlyeq ≤ ⩽ ≦ ⪯ ≼"),
    (">=", r">= \ge \geq \geqslant \geqq \eqslantgtr \succeq \succcurlyeq ≥ ⩾ ≧ ⪰ ≽"),
    ("in", r"\in \isin ∈ ∊"),
    ("notin", r"\notin ∉"),
    ("subset", r"\subset \subseteq \subsetneq ⊂ ⊆"),
    ("supset", r"\supset \supseteq ⊃ ⊇"),
    ("ni", r"\ni \owns ∋"),
    ("not<=", r"\nleq \nleqslant \npreceq ≰"),
    ("not>=", r"\ngeq \ngeqslant \nsucceq ≱"),
    ("lessgtr", r"\lessgtr \gtrless \lesseqgtr \gtreqless \lesseqqgtr \gtreqqless ≶ ≷"),
    ("lesssim", r"\lesssim ≲"),
    ("gtrsim", r"\gtrsim ≳"),
    ("succ", r"\succ ≻"),
    ("prec", r"\prec ≺"),
    ("approx", r"\approx \simeq \cong \approxeq ≈ ≃ ≅"),
    ("propto", r"\propto ∝"),
    ("sim", r"\sim ∼"),
    ("ll", r"\ll << ≪"),
    ("gg", r"\gg >> ≫"),
    ("perp", r"\perp \bot ⊥ ⟂"),
    ("to", r"\to \rightarrow \longrightarrow \rarr \leadsto \rightsquigarrow -> → ⟶"),
    ("to", r"\downarrow \uparrow \searrow \nearrow"),
    ("mapsto", r"\mapsto \longmapsto ↦"),
    ("gets", r"\gets \leftarrow \longleftarrow \larr ←"),
    (":", r": \colon \vcentcolon ∶"),
)
CURLY = frozenset([r"\preceq", r"\preccurlyeq", r"⪯", r"≼", r"\succeq", r"\succcurlyeq", r"⪰", r"≽"])
INEQUALITIES = frozenset({"<", "<=", ">", ">=", "succ", "prec"})

OPENERS = _table(("(", r"( \lparen \lgroup"), ("[", r"[ \lbrack \llbracket ⟦"), ("{", r"\{ \lbrace"))
OPENERS |= _table(("<", r"\langle \lang ⟨ 〈"), ("floor", r"\lfloor ⌊"), ("ceil", r"\lceil ⌈"))
CLOSERS = _table((")", r") \rparen \rgroup"), ("]", r"] \rbrack \rrbracket ⟧"), ("}", r"\} \rbrace"))
CLOSERS |= _table((">", r"\rangle \rang ⟩ 〉"), ("floor", r"\rfloor ⌋"), ("ceil", r"\rceil ⌉"))

FUNCTIONS = _table(
    ("log", "log ln"),
    ("sign", "sign sgn"),
    ("trace", "trace tr Tr Trace"),
    ("diag", "diag Diag"),
    *((name, name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arccos", "arcsin", "arctan")),
    *((name, name) for name in ("det", "dim", "ker", "rank", "dom", "span", "conv", "card", "abs", "softmax")),
    ("sigmoid", "sigmoid"),
)
EXTREMA = _table(
    ("min", "min minimize minimise minimum minimiere minimizar minimiser"),
    ("max", "max maximize maximise maximum maximiere maximizar maximiser"),
    ("inf", "inf"),
    ("sup", "sup"),
    ("argmin", "argmin"),
    ("argmax", "argmax"),
)

_SIGNS = {
    "relation": RELATIONS,
    "open": OPENERS,
    "close": CLOSERS,
    "bar": _table(("|", r"| \vert \lvert \rvert \mid ∣"), ("||", r"\| \Vert \lVert \rVert \parallel ‖ ∥")),
    "sign": _table(("+", "+"), ("-", "- − – — ‐"), ("±", r"\pm ±")),
    "joint": _table(
        ("dot", r"\cdot \cdotp \centerdot \sdot \ldotp · ⋅ ∙"),
        ("bullet", r"\bullet •"),
        ("times", r"\times ×"),
        ("star", r"* \* \ast \star ∗ ⋆ ★"),
        ("elementwise", r"\odot \circ ⊙ ∘"),
    ),
    "set": _table(("union", r"\cup ∪"), ("intersection", r"\cap ∩"), ("difference", r"\setminus \backslash ∖")),
    "infix": _table(("otimes", r"\otimes ⊗"), ("oplus", r"\oplus ⊕"), ("oslash", r"\oslash ⊘")),
    "postfix": _table(("factorial", "!"), ("percent", r"\% ％")),
    "slash": _table(("/", r"/ \slash \div ÷ ∕")),
    "comma": _table((",", ", 、"), (";", ";")),
    "stop": _table((".", ". 。")),
    "dots": _table(("", r"\dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots \ddots … ⋯ ⋮")),
    "special": _table(("infinity", r"\infty \infin ∞")),
    "big": _table(("sum", r"\sum ∑"), ("prod", r"\prod ∏"), ("int", r"\int \intop ∫"), ("iint", r"\iint ∬"))
    | _table(("bigcup", r"\bigcup ⋃"), ("bigcap", r"\bigcap ⋂"))
    | {"\\" + name: name for name in ("iiint", "oint", "lim", "liminf", "limsup", "bigotimes", "bigoplus")}
    | {"\\" + word: name for word, name in EXTREMA.items() if name[:3] == word[:3]},
    "function": {"\\" + word: name for word, name in FUNCTIONS.items()} | {r"\#": "card"},
    "arg": _table(("arg", r"\arg")),
    "nabla": _table(("", r"\nabla \grad \triangledown \bigtriangledown ∇ ▽")),
    "partial": _table(("", r"\partial \part ∂")),
    "forall": _table(("", r"\forall ∀")),
    "link": _table(
        ("implies", r"\Rightarrow \implies \Longrightarrow \therefore \Rarr \rArr \Downarrow => ==> ⇒ ⟹ ∴"),
        ("iff", r"\iff \Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow \Updownarrow"),
        ("iff", r"\Lrarr \lrArr \Harr <=> ⇔ ⟺ ↔"),
        ("exists", r"\exists \exist ∃"),
    ),
    "connective": _table(("and", r"\land \wedge \& ∧"), ("or", r"\lor \vee ∨")),
    "words": _table(("because", r"\because \Leftarrow \Longleftarrow \impliedby ∵ ⇐"), ("s.t.", r"\st \subjectto")),
    "transpose": _table(("T", r"\top \intercal \T \tran \trans \transpose ⊤ ⊺")),
    "prime": _table(("'", r"\prime")),
    "dagger": _table(("dagger", r"\dagger \dag †")),
    "over": _table(("fraction", r"\over"), ("binomial", r"\choose")),
    "newline": _table(("", r"\cr \newline \atop \tabularnewline \linebreak")),
    "amp": _table(("&", "& &amp;")),
    "letter": {"\\" + name: name for name in GREEK}
    | {"\\var" + name: name for name in GREEK if name[0].isupper()}
    | {"\\up" + name: name for name in GREEK}
    | _table(("ell", r"\ell ℓ"), ("emptyset", r"\emptyset \varnothing ∅"), ("i", r"\imath"), ("j", r"\jmath"))
    | _table(("A", r"\Alpha"), ("B", r"\Beta"), ("Delta", r"\triangle ∆"), ("Pr", r"\Pr")),
}
SYMBOLS = {spelling: (kind, text) for kind, table in _SIGNS.items() for spelling, text in table.items()}
NUMBER_SETS = _table(("R", r"\R \Re \RR \Reals \reals \Real \real ℜ"), ("N", r"\N \NN"), ("Z", r"\Z \ZZ"))

FONTS = _table(
    ("bold", r"\mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf \mathbold \vb \textbf"),
    ("cal", r"\mathcal \mathscr \mathfrak \frak"),
    ("bb", r"\mathbb \mathds \mathbbm \Bbb"),
    ("", r"\mathrm \mathit \mathsf \mathtt \mathnormal \operatorname \operatornamewithlimits"),
    ("", r"\text \textrm \textit \textsf \texttt \textsc \textup \textsl \textnormal \emph \mbox \hbox \fbox"),
)
FONT_SWITCHES = _table(("bold", r"\bf \boldmath"), ("cal", r"\cal \scr"), ("", r"\rm \it \sf \tt"))
ACCENTS = _table(
    ("hat", r"\hat \widehat"),
    ("tilde", r"\tilde \widetilde"),
    ("bar", r"\bar \overline"),
    ("dot", r"\dot"),
    ("ddot", r"\ddot"),
    ("breve", r"\breve"),
    ("mathring", r"\mathring"),
    ("minus", r"\check \widecheck"),
    ("bold", r"\vec \overrightarrow \underline \underbar \va"),
)
SPACES = {r"\,": 3, r"\thinspace": 3, r"\:": 4, r"\>": 4, r"\medspace": 4, r"\;": 5, r"\thickspace": 5, r"\!": -3}
SPACES |= {"\\ ": 6, "~": 6, r"\space": 6, r"\nobreakspace": 6, "&nbsp;": 6, r"\enspace": 9, r"\enskip": 9}
SPACES |= {r"\quad": 18, r"\qquad": 36, r"\hfill": 36, r"\eqno": 36, r"\leqno": 36, "\u2003": 18, "\u3000": 18}

# Commands that show nothing, with the number of arguments that vanish with them.
SILENT = {
    command: int(count)
    for command, count in _table(
        ("0", r"\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \hline"),
        ("0", r"\tiny \scriptsize \footnotesize \small \normalsize \large \Large \LARGE \huge \Huge \normalfont"),
        ("0", r"\toprule \midrule \bottomrule \hdashline \strut \mathstrut \relax \protect \allowbreak \nobreak"),
        ("0", r"\pause \onslide \qed \qedhere \square \blacksquare \Box \checkmark \xspace \negthinspace \/ \- $"),
        ("0", r"\displaybreak \negmedspace \negthickspace \centering \smallskip \medskip \bigskip \noindent \( \)"),
        ("0", r"\[ \] \unboldmath \bfseries \itshape \MoveEqLeft \vline \$ \textdollar \euro € £"),
        ("1", r"\label \tag \color \vphantom \vspace \cline \noalign \footnote \index \require \margintag \cite"),
        ("1", r"\marginnote \tikzmark \cellcolor \rowcolor"),
        ("2", r"\rule \setlength"),
    ).items()
}
# Commands that only decorate their last argument, with the number of arguments before it.
WRAPPERS = {
    command: int(count)
    for command, count in _table(
        ("0", r"\boxed \Aboxed \bbox \mathop \mathrel \mathbin \mathord \mathopen \mathclose \mathinner \mathpunct"),
        ("0", r"\substack \ensuremath \smash \mathclap \mathllap \mathrlap \clap \rlap \llap \lefteqn \cramped"),
        ("0", r"\shoveleft \shoveright \alert \only \uncover \visible \displaylines \eqalign \smashoperator"),
        ("0", r"\red \blue \green \orange \purple \gray \mathlarger \mathsmaller"),
        ("1", r"\textcolor \mathcolor \colorbox \class \cssId \style \htmlClass \href \scalebox \raisebox"),
        ("1", r"\enclose"),
        ("2", r"\fcolorbox \multicolumn \resizebox"),
    ).items()
}
# Commands that stand for a pair of brackets around their argument.
DELIMITED = {
    r"\norm": ("bar", "||", "bar", "||"),
    r"\abs": ("bar", "|", "bar", "|"),
    r"\set": ("open", "{", "close", "}"),
    r"\Set": ("open", "{", "close", "}"),
    r"\braket": ("open", "<", "close", ">"),
}

# Words that join statements, and so never name a quantity.
CUES = frozenset(
    """for all each every any some if and or where with when then else otherwise since because thus hence so subject
    such that given over let iff is are at as by on of to in we get gives implies wrt und mit für
    from using falls wenn sonst si sinon""".split()  # noqa: SIM905
)
