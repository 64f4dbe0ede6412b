"""LaTeX source to a flat run of tokens. Whatever a reader would not see is dropped here."""

import re
from collections.abc import Iterable

from derive.read.grammar import characters, commands, words
from derive.read.grammar.grids import flatten
from derive.read.grammar.source import Source
from derive.read.grammar.tokens import NOTHING, OPERAND_ENDS, WORD_SPACE, Token, at, is_extremum, merged
from derive.read.grammar.vocabulary import GREEK, NUMBER_SETS, SPACES, SYMBOLS

_BLANK = re.compile(r"[^\S\u2003\u3000]+")
_LEXEME = re.compile(
    r"\\[a-zA-Z]+|\\.|&(?:lt|gt|amp|nbsp);|<=>|==>|:=|=:|=<(?=\s)|==|!=|<=|>=|=>|->|<<|>>|.", re.DOTALL
)
_ONE_SIGN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
# Digits are in groups of three after a thin space, and where no list or decimal would be typed so.
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?:(?:\\,[0-9]{3})+|(?:\{,\}[0-9]{3}){2,}|\{,\}[0-9]{2}0"
    r"|(?:,[0-9]{3})?,0[0-9]{2}(?:,[0-9]{3})*)(?:\.[0-9]+)?(?![0-9])"
)
_GROUPED_OR_DECIMAL = re.compile(r"[1-9][0-9]{0,2}\{,\}[0-9]{3}")
_NUMBER = re.compile(r"[0-9]+(?:(?:\.|\{[,.]\})[0-9]+)?|(?<![\w.})])\.[0-9]+")
_LETTERS = re.compile(r"[a-zA-Z]+")
_DOTS = re.compile(r"\.(?: ?\.)+|\\cdot(?:\s*\\cdot\b){2,}|···")
_ROW_END = re.compile(r"\*?(?:\s*\[\s*-?[\d.]*\s*(?:pt|em|ex|mm|cm|in|\\[a-z]+(?:skip|amount)|\\jot)\s*\])?")
_DOUBLED = re.compile(r"[{}|]")
_FOREIGN = re.compile(r"[^\W\d_]+(?: +[^\W\d\x00-\x7f\u0370-\u03ff]+)*")
_VECTOR = re.compile(r"(?!min|max|\\min|\\max|\\inf|\\math|\\R|[ℝℕ])(?:[^\W\d_]|[01]|\\[a-zA-Z]+)")
_TWO_INDICES = re.compile(r"_\{[a-z]{2}\}")
_BOOKDOWN_LABEL = re.compile(r"\(\\#eq:[\w:/-]+\)")
_FAKED_REALS = re.compile(r"I(?:\\!)+ ?R")
_ARGUMENT = re.compile(r"\*?(?:\[[^\[\]]{0,80}\])?\s*\{(?!\})")
_DIVERGENCE = re.compile(r"KL(?=\s*(?:[(\[]|\\left|\\[bB]ig))")
_GLUED_FUNCTION = re.compile(r"([a-zA-Z]?)(log|ln|exp)([a-zA-Z]?)")
_RUN_START = re.compile(r"[a-zA-Z0-9.·]|\\cdot|\(\\#")
_SELF_RAISING = frozenset({r"\T", r"\tran", r"\trans", r"\transpose"})  # often defined with their ^
_PLAIN_SIGNS = frozenset([*"+-=(),", *("\\" + name for name in GREEK)])  # the commonest, tried first
_MAX_DIGITS = 60


class Lexer(Source):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.lefts: list[tuple[list[Token], int, Token | None]] = []  # each open `\left`: its run, place and bracket
        self.in_matrix = False

    def run(self, stop: int) -> None:
        outer, self.stop = self.stop, stop
        count = len(self.tokens)
        while self.position < stop:
            if not (self.text[self.position].isspace() and self.take(_BLANK)):
                self.step()
        self.stop = outer
        self._divide(count)

    def inside(self) -> None:
        """Read the next argument into the current run."""
        if braces := self.braces():
            self.position = braces[0]
            self.run(braces[1])
            self.position += 1
        elif self.position < self.stop:
            self.step(single=True)

    def argument(self, *, font: str | None = None) -> list[Token]:
        with self.apart(font) as tokens:
            self.inside()
        return flatten(tokens, paired=False)

    def skip_argument(self) -> str:
        braces = self.braces()
        if braces:
            self.position = braces[1] + 1
            return self.text[braces[0] : braces[1]]
        found = self.take(_ONE_SIGN)
        return found[0] if found else ""

    def step(self, *, single: bool = False) -> None:
        """Read one lexeme with its arguments. A `single` one is an argument without braces: one letter or digit."""
        start = self.position
        if not single and self.sees(_RUN_START) and self._run_of_characters():
            return
        found = self.take(_ONE_SIGN if single else _LEXEME)
        assert found
        lexeme = found[0]
        if lexeme in _PLAIN_SIGNS:
            self._symbol(lexeme, start)
        elif lexeme == "{" and start in self.partners and self.partners[start][0] < self.stop:
            with self.scoped(start) as scope:
                scope.plain = True
                self.run(self.partners[start][0])
                self.position += 1
        elif lexeme in ("_", "^", r"\_"):
            self.emit("sup" if lexeme == "^" else "sub", "", start, self.argument(font=""))
        elif lexeme in ("'", "′", "’", "″"):
            prime = Token("prime", "'", start, self.position, self.scope)
            self.emit("sup", "", start, [prime] * (2 if lexeme == "″" else 1))
        elif lexeme == "\\\\":
            self._row_end(start)
        elif lexeme in ("\\\n", "\\\r"):  # what Markdown leaves of `\\`
            self.emit("newline", "", start)
        elif lexeme in ("→", "⇉", "⇶") and self.sees(_VECTOR):
            commands.accent(self, start, "bold")
        elif lexeme in SPACES:
            self.space += SPACES[lexeme]
        elif lexeme.rstrip() == "\\":  # a typed space that is a tab, or that was trimmed off the formula's end
            self.space += SPACES["\\ "]
        elif not commands.read(self, lexeme, start):
            self._symbol(lexeme, start)

    def say(self, text: str, start: int) -> None:
        for kind, meaning in words.classify(text):
            token = self.symbol(kind, meaning, start)
            token.hint = "word" if text.isascii() and text.replace("-", "").isalpha() else ""
            if text[:1].isspace():
                token.space += WORD_SPACE

    def symbol(self, kind: str, text: str, start: int) -> Token:
        token = self.emit(kind, text, start)
        if kind in ("letter", "number"):
            token.font = self.font
        elif kind == "big" and text in ("min", "max"):
            self._join_arg(token)
        elif kind == "relation" and text == "=" and at(self.tokens, len(self.tokens) - 2).is_a("relation", ":"):
            self.tokens[-2:] = [merged("relation", ":=", self.tokens[-2], token)]
        return token

    def _join_arg(self, token: Token) -> None:
        for distance in (2, 3):
            first = at(self.tokens, len(self.tokens) - distance)
            if first.kind == "arg" and (distance == 2 or self.tokens[-2].kind in ("sub", "gap")):
                limits = [merged("sub", "", token, token, *t.args) for t in self.tokens[-2:-1] if t.kind == "sub"]
                self.tokens[-distance:] = [merged("big", "arg" + token.text, first, token), *limits]
                return

    def _run_of_characters(self) -> bool:
        start, first = self.position, self.text[self.position]
        if first.isalpha():
            self._run_of_letters(start)
        elif self.take(_DOTS):
            self.emit("dots", "", start)
        elif found := self.take(_GROUPED):
            self._number(re.sub(r"[^0-9.]", "", found[0]), start)
        elif found := self.take(_NUMBER):
            self._number(found[0], start)
        elif self.take(_BOOKDOWN_LABEL):
            self.emit("gap", "", start)
        return self.position > start

    def _run_of_letters(self, start: int) -> None:
        first = self.text[start]
        if first == "I" and self.take(_FAKED_REALS):
            self.emit("letter", "R", start).font = "bb"
        elif first in "sSu" and self.take(words.BARE_SUBJECT_TO):
            self.emit("words", "s.t.", start)
        elif first == "K" and self.take(_DIVERGENCE):
            self.emit("letter", "KL", start).font = "text"
        elif found := self.take(_LETTERS):
            self._letters(found[0], start)

    def _number(self, digits: str, start: int) -> None:
        if len(digits) > _MAX_DIGITS:
            self.emit("bad", f"a number has more than {_MAX_DIGITS} digits", start)
        elif _GROUPED_OR_DECIMAL.fullmatch(digits):
            self.emit("bad", "a comma may be a decimal point", start)
        else:
            self.symbol("number", digits.replace("{,}", ".").replace("{.}", "."), start)

    def _letters(self, letters: str, start: int) -> None:
        pieces: Iterable[str] = letters
        if len(letters) > 1:
            if letters in GREEK and len(letters) > 3:  # its backslash is missing
                self.symbol("letter", letters, start)
                return
            is_index = self.text.endswith("_{", 0, start)
            if not is_index and (glued := _GLUED_FUNCTION.fullmatch(letters)):
                pieces = filter(None, glued.groups())
            elif words.is_bare_word(letters) and not _TWO_INDICES.match(self.text, max(0, start - 2)):
                pieces = [letters]
        for piece in pieces:
            self.position = start + len(piece)
            if len(piece) > 1:
                self.say(piece, start)
            else:
                self.symbol("letter", piece, start)
            start = self.position

    def _row_end(self, start: int) -> None:
        if self.doubled and (found := self.take(_DOUBLED)):
            self._symbol("\\" + found[0], start)
        else:
            self.take(_ROW_END)
            self.emit("newline", "", start)

    def _symbol(self, lexeme: str, start: int) -> None:
        previous = self.tokens[-1] if self.tokens else NOTHING
        if lexeme == "!" and is_extremum(previous):
            return
        if lexeme in _SELF_RAISING and previous.kind in OPERAND_ENDS:
            self.emit("sup", "", start, [Token("transpose", "T", start, self.position, self.scope)])
        elif lexeme in SYMBOLS:
            token = self.symbol(*SYMBOLS[lexeme], start)
            if token.kind == "bar":
                token.hint = {"\\l": "opens", "\\r": "closes"}.get(lexeme[:2], "")
        elif lexeme in NUMBER_SETS:
            self.emit("letter", NUMBER_SETS[lexeme], start).font = "bb"
        elif lexeme in ("{", "}"):
            self.emit("bad", f"a {lexeme} has no partner", start)
        elif lexeme[1:].isalpha() and not self.sees(_ARGUMENT):
            self.emit("letter", lexeme[1:], start).font = "unknown"
        elif len(lexeme) > 1:
            self.emit("bad", f"unknown command {lexeme}", start)
        else:
            self._character(lexeme, start)

    def _character(self, character: str, start: int) -> None:
        plain, font = characters.unstyled(character)
        previous = at(self.tokens, len(self.tokens) - 1)
        if characters.shifted(character)[0]:
            self._shifted(character, start)
        elif name := characters.letter_name(plain):
            self.symbol("letter", name, start).font = font or self.font
        elif plain in "0123456789":
            self.symbol("number", plain, start).font = font or self.font
        elif plain in SYMBOLS:
            self._symbol(plain, start)
        elif character in characters.COMBINING and previous.kind == "letter":
            previous.end = self.position
            commands.put_accent(previous, characters.COMBINING[character])
        elif accented := characters.accented(character):
            commands.put_accent(self.symbol("letter", accented[0], start), accented[1])
        elif parts := characters.vulgar_fraction(character):
            halves = ([Token("number", part, start, self.position, self.scope)] for part in parts)
            self.emit("fraction", "", start, *halves)
        elif "①" <= character <= "⒛":
            self.emit("gap", "label", start)
        elif character == "√":
            self.emit("root", "", start, self.argument(), [])
        elif character.isalpha():
            self.position = start
            self.position = max(start + 1, found.end() if (found := self.take(_FOREIGN)) else 0)
            self.say(self.text[start : self.position], start)
        elif not characters.is_invisible(character) and not character.isspace():
            self.emit("bad", f"unknown sign {character if character.isprintable() else ascii(character)}", start)

    def _shifted(self, character: str, start: int) -> None:
        kind = characters.shifted(character)[0]
        self.position = start
        with self.apart("") as tokens:
            while self.position < self.stop and (sign := characters.shifted(self.text[self.position]))[0] == kind:
                self.position += 1
                if sign[1].isdigit() and tokens and tokens[-1].kind == "number" and len(tokens[-1].text) < _MAX_DIGITS:
                    tokens[-1].text += sign[1]
                    tokens[-1].end = self.position
                elif sign[1].isascii() or sign[1] in SYMBOLS or characters.letter_name(sign[1]):
                    self._symbol(sign[1], self.position - 1)
                else:
                    self.emit("bad", f"unknown sign {self.text[self.position - 1]}", self.position - 1)
        self.emit(kind, "", start, tokens)

    def _divide(self, count: int) -> None:
        r"""`{a \over b}` is a fraction."""
        run = self.tokens[count:]
        for place, token in enumerate(run):
            if token.kind == "over":
                self.tokens[count:] = [merged(token.text, "", run[0], run[-1], run[:place], run[place + 1 :])]
                return


def tokenise(text: str) -> list[Token]:
    lexer = Lexer(text)
    lexer.run(len(text))
    return flatten(lexer.tokens, paired=True)
