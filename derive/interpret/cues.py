"""The words that hint at a formula's role. Formulas decide; these only break ties, so other languages still work."""

import re
from functools import lru_cache

_CUES = {
    "minimise": r"\bminimi[sz](e|es|ing|ation|er)\b|\bminimum of|\bmin\b|minimier|minimizar"
    r"|минимиз|最小化|极小化|최소화",
    "maximise": r"\bmaximi[sz](e|es|ing|ation|er)\b|\bmaximum of|\bmax\b|maximier|maximizar"
    r"|максимиз|最大化|极大化|최대화",
    "is minimal": r"^\W*(is|be|becomes|are) (minimal|minimi[sz]ed|a minimum|as small as)",
    "is maximal": r"^\W*(is|be|becomes|are) (maximal|maximi[sz]ed|a maximum|as large as)",
    "subject to": r"\bs\. ?t\b|^\W*st\W*$|\bsubj|such that|so that|given that|constraints?\b|requir|provided|satisfying"
    r"|while (keep|ensur|maintain)ing"
    r"|sous (les? )?contrainte|\bs\. ?[ac]\.|sujet[oa]|sujeit[oa]|nebenbed|u\.d\.n"
    r"|при услови|при ограничени|约束|满足|使得|제약",
    "with respect to": r"respect to|w\.?r\.?t|\bover\b",
    "aside": r"\b(where|with|given|here|for|wobei|mit|où|avec|donde|onde)\b|где|其中|여기서|ここで",
    "if": r"\b(if|when|whenever|suppose|assuming|case|wenn|falls|si)\b|если|когда|如果|若|当",
    "only if": r"\bonly (if|when|for)\b",
    "iff": r"\biff\b|if and only if",
    "then": r"\b(then|implies|imply|dann|alors|entonces)\b|\bто\b|则|那么",
    "has": r"^\W*(must |all |always )?(have|has|satisf(y|ies))\W*$",
    "restricts": r"\b(if|when|whenever|where|with|for|which|whose|case|such that|satisf\w+|provided|unless|i\.e|s\.t"
    r"|wenn|falls|für|mit|si|pour)\b|если|для|где|其中",
    "either": r"\b(or|either|otherwise|else|unless|oder|ou)\b|или|或",
    "or": r"^\W*(or|unless|oder|ou|или|либо|或者?|또는|または)\W*$",
    "otherwise": r"otherwise|else|o\.w|sonst|sinon|иначе|其他|否则",
    "denied": r"\b(not|no|never|cannot|violat\w+|wrong|incorrect|false|instead of|rather than|would|mistake"
    r"|missing|without|drop\w*|lose|absent)\b|n't|\?",
    "dual": r"\bdual|двойствен|对偶|對偶|双対|쌍대|듀얼",
    "primal": r"\bprimal|прям(ая|ой|ую) задач|原始?问题|主問題",
    "lagrangian": r"lagrang|лагранж|拉格朗日|라그랑|ラグランジュ",
    "weak": r"\bweak|schwach|faible|d[eé]b[io]l|слаб|弱|약한|약 ?쌍대"
    r"|\balways\b|in general|m(in|ax)\W*i?m(ax|in) inequality|всегда|总是",
    "weak duality": r"^\W*(the )?weak duality(?!.*(tight|equal|\bif\b|when))",
    "strong": r"\bstrong|slater|saddle|\bstark|\bforte\b|fuerte|сильн|слейтер|强|強|강한|강 ?쌍대",
    "support vector": r"supp(ort(ing)?|\.)[ -]vec|опорн|支持向量|서포트|サポートベクト",
    "on the margin": r"\b(free|unbounded|non-?bound\w*|margins?|boundary|strictly|edge|exactly)\b",
    "any": r"\b(any|every|each|arbitrary|all)\b",
    "hard margin": r"\bhard\b|(?<!non-)(?<!not )\bseparable|硬间隔",
    "soft margin": r"\bsoft|non-?separable|软间隔",
    "contrast": r"unlike|in contrast|compared|\bthan\b|differ",
    "no support vector": r"\b(non-?|not (an? )?)support",
    "set of support vectors": r"(set|indices) of (all )?(the )?support vectors",
    "any sample": r"\b(any|every|each|all) (training |data )?(point|sample|example|observation)s?\W*$",
    "feasible": r"(?<!in)feasible",
    "optimal": r"optim(al|um|a)\b|solution|\bgap\b|if and only|\biff\b|\bif\b.*\band\W*$",
    "example": r"example|beispiel|exemple|ejemplo|пример|例",
    "variant": r"(without|no) (the |an? )?(bias|intercept|offset)|squared (slack|hinge)|special case"
    r"|(get back|recover) the (separable|hard)|ridge|least.squares|perceptron|boost|logistic|representer"
    r"|term.{,30} is constant",
    "substitutes": r"substitut|plug|einsetz|подстав|代入|대입",
    "equivalent": r"equivalent|rewrit|reformulat|эквивалент|等价",
    "result": r"stationar|slackness|\bKKT\b|karush|derivative|gradient|to zero|at the optimum|optimality",
    "demands": r"subject to|\bs\. ?t\b|such that|constrain|requir|demand|impos|\bmust\b|satisf|\bamong\b|\bover\b",
    "some": r"\bfor (some|at least one)\b|\bexists?\b|there is|\bexiste|существу|存在|有下标",
    "remarks": r"solution|optim|minimi[sz]er|\b(note|then|thus|hence|so|follows)\b",
    "alternative": r"\bor\W*$",
    "only for": r"\b(if|when|whenever|for)\b[^.,]*$",
    "is confined": r"^\W*(\w+ ){0,4}(non-?negative|positive|negative|integ(er|ral)|binary|symmetric|sums? to)",
    "semidefinite": r"semi-? ?definite?|\bpsd\b|p\.s\.d|non-?negative definite|半正定",
    "definite": r"positive[ -]definite?|\bs?pd\b|(?<!半)正定",
    "symmetric": r"(?<!non-)(?<!not )\bsymmetri",
    "diagonal": r"diagonal|диагональ|对角|対角|대각",
    "predicts": r"predict|decision|classif",
}


@lru_cache(maxsize=8192)
def says(text: str, cue: str) -> bool:
    return re.search(_CUES[cue], text, re.IGNORECASE) is not None


def last_said(text: str, *cues: str) -> str:
    """Which of the cues comes last in the text, if any."""
    found = [(match.start(), cue) for cue in cues for match in re.finditer(_CUES[cue], text, re.IGNORECASE)]
    return max(found)[1] if found else ""


def first_said(text: str, cue: str) -> str:
    found = re.search(_CUES[cue], text, re.IGNORECASE)
    return found[0].lower() if found else ""


def recalls_hard_margin(text: str) -> bool:
    return last_said(text[-300:], "hard margin", "soft margin") == "hard margin" and not says(text[-120:], "contrast")


def without(text: str, cue: str) -> str:
    return re.sub(_CUES[cue], "", text, flags=re.IGNORECASE)


_FILLER = re.compile(
    r"\b(and|also|for|all|each|every|any|we|have|holds?|the|is|i+|und|et|y|и|n|where|with|constraint)\b|[\W\d_]|和|且|以及",
    re.IGNORECASE,
)


def only_joins(text: str) -> bool:
    """Whether the text merely strings two formulas together: "and", "ii) for all j we have"."""
    return len(_FILLER.sub("", text)) <= 1


FUNCTION_LETTERS = ("f", "g", "h", "F", "L", "l", "ell", "phi", "varphi", "psi", "sigma")

# Letters that are easily written for one another.
LOOKALIKES = (
    {"a", "alpha"},
    {"epsilon", "varepsilon"},
    {"xi", "zeta", "epsilon", "varepsilon"},
    {"theta", "vartheta"},
    {"u", "mu"},
    {"v", "nu"},
    {"w", "omega"},
    {"p", "rho"},
    {"l", "ell"},
    {"r", "gamma"},
)
