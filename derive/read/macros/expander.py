"""Expands macros in a stream of tokens, and records the definitions that it passes."""

from dataclasses import replace

from derive.read.limits import MACRO_DEPTH, MACRO_TOKENS
from derive.read.macros.conditionals import Conditionals
from derive.read.macros.definitions import DEFINERS
from derive.read.macros.groups import Groups
from derive.read.macros.names import MATH_COMMANDS, commands
from derive.read.macros.predicates import FALSE, NO_VALUE, TRUE
from derive.read.macros.standard import defaults, may_define
from derive.read.macros.table import Macro, Macros, Parameter
from derive.read.macros.tokens import Stream, Token, Unexpandable, doubted, spell

# TeX gives these a macro as one argument before it expands it: `\frac\top\bottom`.
_ARGUMENT_COUNTS = dict.fromkeys(commands("frac dfrac tfrac overset underset stackrel"), 2) | dict.fromkeys(
    commands("sqrt hat widehat tilde widetilde bar overline vec bm boldsymbol mathbf pmb"), 1
)


class Expander:
    """Without `groups` every definition is global, as in MathJax."""

    def __init__(self, stream: Stream, macros: Macros, groups: Groups | None = None) -> None:
        self.stream = stream
        self.macros = macros
        self.in_math = False
        self.fault = ""  # why the latest call that failed did so
        self._groups = groups
        self._global = False  # whether the next definition is
        self._conditionals = Conditionals(stream, macros)
        self._produced = 0

    def begin(self, *, in_math: bool) -> None:
        """Starts a formula, or a stretch of prose, with a clean record."""
        self.in_math = self.stream.within_paragraph = in_math
        self.fault, self._produced = "", 0

    def next(self) -> Token | None:
        """The next token that stands for itself."""
        while (token := self.stream.next()) and token.text[0] == "\\" and self.expand(token):
            pass
        return token

    def expand(self, token: Token) -> bool:
        """Acts on a command that was just taken from the stream. False if it stands for itself."""
        name, mark = token.text, self.stream.mark()
        macro = (None if token.frozen else self.macros.get(name)) or defaults(self.in_math).get(name)
        if self._groups:
            self._groups.follow(name)
        try:
            if name in DEFINERS:
                self._define(token)
            elif name == "\\global":
                self._global = True
            elif macro and not (macro.is_switch and macro.doubt):
                self._call(token, macro)
            elif name == "\\csname":
                spelled = "\\" + spell(self.stream.until(("\\endcsname",), short=True))
                self.stream.push([token._replace(text=spelled)])
            elif self.in_math and name in _ARGUMENT_COUNTS:
                self._brace_macro_arguments(_ARGUMENT_COUNTS[name])
                return False
            else:
                return self._conditionals.handle(name, self.in_math)
        except Unexpandable as error:
            self.stream.restore(mark)
            self.fault = self.fault or f"{name} cannot be expanded: {error}"
            return False
        return True

    def _define(self, definer: Token) -> None:
        is_global, self._global = self._global or definer.text in ("\\gdef", "\\xdef"), False
        for name, macro in list(DEFINERS[definer.text](self.stream, self.macros)):
            if may_define(name, macro):
                if self._groups:
                    (self._groups.forget if is_global else self._groups.keep)(name)
                old = self.macros.get(name)
                self.macros.define(name, _either(name, old, macro, definer.doubt) if definer.doubt else macro)

    def _call(self, token: Token, macro: Macro) -> None:
        if token.text in token.trail and not token.frozen:
            raise Unexpandable("it is defined in terms of itself")
        if len(token.trail) >= MACRO_DEPTH:
            raise Unexpandable(f"macros nest more than {MACRO_DEPTH} deep")
        if self._produced > MACRO_TOKENS:
            raise Unexpandable(f"the expansion passes {MACRO_TOKENS:,} tokens")
        given = [self._argument(parameter) for parameter in macro.parameters]
        start, end = min(token.start, self.stream.last.start), max(token.end, self.stream.last.end)
        trail, doubt = (*token.trail, token.text), token.doubt or macro.doubt
        if self.in_math and (macro.doubt or any(not each.doubt for tokens in given for each in tokens or ())):
            self.fault = self.fault or doubt  # which would be lost if the call left nothing
        if macro.doubt:
            given = [tokens and doubted(tokens, doubt) for tokens in given]

        def made(each: Token) -> Token:
            return Token(each.text, start, end, trail, each.frozen, doubt)

        arguments = [
            [made(each) for each in _absent(parameter)] if tokens is None else tokens
            for parameter, tokens in zip(macro.parameters, given, strict=True)
            if parameter.kind != "literal"
        ]
        size = sum(len(arguments[item]) if isinstance(item, int) else 1 for item in macro.body)
        self._produced += size + 1
        if size > MACRO_TOKENS:
            raise Unexpandable(f"the expansion passes {MACRO_TOKENS:,} tokens")
        self.stream.budget.spend(1)
        self.stream.push(
            [each for item in macro.body for each in (arguments[item] if isinstance(item, int) else [made(item)])]
        )

    def _argument(self, parameter: Parameter) -> list[Token] | None:
        stream = self.stream
        match parameter.kind:
            case "plain":
                return stream.argument()
            case "optional":
                return stream.optional(*parameter.delimiter)
            case "group":
                return stream.argument() if stream.peek() == "{" else None
            case "flag":
                return [stream.last._replace(text=TRUE)] if stream.take(parameter.delimiter[0]) else None
            case "until":
                return stream.until(parameter.delimiter)
        if not all(stream.take(text) for text in parameter.delimiter):
            raise Unexpandable(f"{''.join(parameter.delimiter)} should follow it")
        return []

    def _brace_macro_arguments(self, count: int) -> None:
        stream, mark = self.stream, self.stream.mark()
        tokens: list[Token] = []
        needed = False
        try:
            for place in range(count):
                macro = self.macros.get(stream.peek())
                whole = macro is not None and not macro.parameters
                if not whole and (macro is not None or place == count - 1):
                    break
                needed |= whole
                argument = stream.argument()
                edges = argument or [stream.last]
                tokens += [edges[0]._replace(text="{"), *argument, edges[-1]._replace(text="}")]
        except Unexpandable:
            needed = False
        if needed:
            stream.push(tokens)
        else:
            stream.restore(mark)


def _either(name: str, old: Macro | None, new: Macro, cause: str) -> Macro:
    """The meaning of a command after a definition that may not have been made."""
    if old is None and name not in MATH_COMMANDS:  # any use of it shows that the definition was made
        return new
    if old and old.text == new.text:
        return old
    hides_arguments = old and not any(isinstance(item, int) for item in new.body) and new.parameters
    return replace(old if old and hides_arguments else new, doubt=f"{name} has two meanings: {cause}")


def _absent(parameter: Parameter) -> tuple[Token, ...]:
    if parameter.default is not None:
        return parameter.default
    return (Token(FALSE if parameter.kind == "flag" else NO_VALUE, 0, 0),)


def expand_formula(tokens: list[Token], macros: Macros) -> tuple[list[Token], str]:
    """The tokens with their macros expanded, and why that failed if it did."""
    stream = Stream("", macros.budget)
    stream.push(tokens)
    expander = Expander(stream, macros)
    expander.begin(in_math=True)
    stream.within_paragraph = False
    return list(iter(expander.next, None)), expander.fault


def learn(text: str, macros: Macros) -> None:
    """Records the definitions in a piece of TeX."""
    expander = Expander(Stream(text, macros.budget), macros)
    while token := expander.stream.next():
        if token.text in DEFINERS:
            expander.expand(token)
