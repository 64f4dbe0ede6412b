"""The words that hint at a formula's role. They weigh in a reading, so notes in other languages still work."""

import re
from functools import cache, lru_cache

_CUES = {
    "minimise": r"\bminimi[sz](e|es|ing|ation|ers? of)\b|\b(minimum|smallest|least)( value)? of"
    r"|\bmin\b|minimier|minimizar|минимиз|最小化|极小化|최소화",
    "maximise": r"\bmaximi[sz](e|es|ing|ation|ers? of)\b|\b(maximum|largest|greatest)( value)? of"
    r"|\bmax\b|maximier|maximizar|максимиз|最大化|极大化|최대화",
    "is minimal": r"^\W*(is|be|becomes|are) (minimal|minimi[sz]ed|a minimum|as small as)",
    "is maximal": r"^\W*(is|be|becomes|are) (maximal|maximi[sz]ed|a maximum|as large as)",
    "subject to": r"\bs\. ?t\b|^\W*st\W*$|\bsubj|such that|so that|given that|constraints?\b|requir|provided|satisfying"
    r"|while (keep|ensur|maintain)ing|^\W*(on|over|along) the \w+( \w+)?\W*$"
    r"|sous (les? )?contrainte|\bs\. ?[ac]\.|sujet[oa]|sujeit[oa]|nebenbed|u\.d\.n"
    r"|при услови|при ограничени|约束|满足|使得|제약",
    "with respect to": r"respect to|w\.?r\.?t|\bover\b|\bvariables?\W*$",
    "aside": r"\b(where|with|given|here|for|wobei|mit|où|avec|donde|onde)\b|где|其中|여기서|ここで",
    # The three ways in which a clause opens.
    "if": r"\b(if|when|whenever|unless|until|either|whether|wenn|falls|si)\b|если|когда|如果|若|当"
    r"|\b(suppos\w+|assum\w+|case)\b[^.]{,25}",
    "let": r"\b(let|take|choose|pick|fix|put|set|write|define|denote|consider|given|where|with|which|whose"
    r"|for(?! (all|any|each|every))|satisfying"
    r"|provided|such that|s\.t|sei|soit|wobei|mit|für|où|avec|pour|donde|onde)\b|пусть|где|для|其中|令|设|여기서",
    "then": r"\b(then|so(?! that)|thus|hence|therefore|whence|consequently|impl(y|ies|ying)|giv(es?|ing)|yield(s|ing)?"
    r"|gets?|obtain\w*|finds?|follows?|becomes?|leads?|ha(ve|s)|must|means?|says?|shows?|deduce|conclude|infer"
    r"|(?<!that )(?<!which )satisf(y|ies)|dann|folgt|alors|donc|entonces)\b|\bто\b|получ|следова|则|那么|得|따라서",
    "restates": r"\b(i\.e|that is|in other words|namely)\b",
    "since": r"\b(since|because)\b",
    "case": r"\bcase\b ?(\w{,4}\W*)?$",
    "only if": r"\bonly (if|when|for)\b",
    "iff": r"\biff\b|if and only if|if, and only if|exactly when",
    "or": r"^\W*(or|unless|oder|ou|или|либо|或者?|또는|または)\W*$",
    "either": r"\b(or|either|otherwise|else|unless|oder|ou)\b|или|或",
    "otherwise": r"otherwise|\belse\b|o\.w|sonst|sinon|иначе|其他|否则",
    "denied": r"\b(no(?= constraint)|not|never|cannot|violat\w+|wrong|incorrect|false|instead of|rather than|would"
    r"|claim(s|ed)|mistake|missing|contradiction|tempting|allow(ed|s)?|possibl[ey]|may be|might|can happen)\b|n't|\?",
    "governed": r"(?:(?<=\bto)|(?<=might)|(?<=would)|(?<=\bnot)) \w+",
    "in brackets": r"\([^()]*\)",
    "retracted": r"^\W*(this|that|which|it) (is|was|would be) (\w+ )?(wrong|false|incorrect|not|a mistake|an error)"
    r"|^\s*(\?|would\b)|^\W*((which|that) is )?(an? )?(contradict|impossible|absurd|false|infeasible|violat)",
    "ends clause": r"[,;]|\bthen\b",
    "asks": r"\b(which of|true or false|spot the|find the (mistake|error|slip))\b",
    # A supposition in words, or a change to the problem, under which a formula holds.
    "varies": r"\b(if|when|suppose|assum\w+) "
    r"(?!\w+ing\b|we (now )?(differ|take|set|subs|plug|put|insert|solve|look|use|write))[^,]{9,},"
    r"|만약|만일|もし|假设|假如|предположим|angenommen|supposons|supongamos"
    r"|instead|(without|no) (the |an? )?(bias|intercept|offset)|special case|variant|\bdrop|\bomit|ignor|neglect"
    r"|absorb|redefin|reparam|rescal|normalis|normaliz|append|already|enough|origin\b|similarly|analogous|in the limit"
    r"|ridge\b(?<!bridge)|least.squares|perceptron|boost|representer|squared (slack|hinge)|term.{,30} is constant",
    "dual": r"\bdual(?!( problem| program)? (of|to|for)\W*$)(?!ity)|двойствен|对偶|對偶|双対|쌍대|듀얼|\(D\)",
    "primal": r"(?<!to the )(?<!of the )\bprimal|прям(ая|ой|ую) задач|原始?问题|主問題|\(P\)",
    "lagrangian": r"lagrang|лагранж|拉格朗日|라그랑|ラグランジュ",
    "weak": r"\bweak|schwach|faible|d[eé]b[io]l|слаб|弱|약한|약 ?쌍대"
    r"|\balways\b|in general|m(in|ax)\W*i?m(ax|in) inequality|всегда|总是",
    "strong": r"\bstrong|slater|saddle|\bstark|\bforte\b|fuerte|сильн|слейтер|强|強|강한|강 ?쌍대|zero (duality )?gap",
    "not convex": r"(non-?|not (\w+ )?)convex|arbitrary",
    "support vector": r"(?<!non-)(?<!not )(?<!not a )supp(ort(ing)?|\.)[ -]vec|опорн|支持向量|서포트|サポートベクト",
    "on the margin": r"\b(free|unbounded|non-?bound\w*|on (the|a|either) (\w+ )?(margins?|boundary|edge)|strictly"
    r"|margin support|exactly)\b",
    "at the bound": r"at the (upper )?bound|\bbounded\b",
    "positive class": r"positive (examples|class|points|samples|ones|labels?)|^positive\b",
    "negative class": r"negative (examples|class|points|samples|ones|labels?)|^negative\b",
    "slack": r"positive slack|margin (errors|violat)",
    "set": r"\b(set|indices|examples|points|samples|vectors|ones)\b",
    "any": r"\b(any|every|each|arbitrary|all)\b",
    "all samples": r"\b(every|each|all|any) ((training|data) )?(point|sample|example|observation|§)",
    "hard margin": r"\bhard\b|(?<!non-)(?<!not )\bseparable|硬间隔",
    "soft margin": r"\bsoft|non-?separable|软间隔",
    "feasible": r"(?<!in)feasible",
    "optimal": r"optim(al|um|a)\b|solution|\b(max|min)imi[sz]er|\b(maxim|minim)um is|\banswer\b|\bgap\b|attained",
    "substitutes": r"substitut|plug|einsetz|подстав|代入|대입",
    "equivalent": r"equivalent|rewrit|reformulat|\bagain\b|once more|restat|the same as|эквивалент|等价",
    "result": r"stationar|slackness|\bKKT\b|karush|derivative|gradient|to zero|at the optimum|optimality"
    r"|first.order|FOC",
    "demands": r"subject to|\bs\. ?t\b|such that|constrain|requir|demand|impos|\bmust\b|satisf|\bamong\b|\bover\b",
    "some": r"\bfor (some|at least one)\b|\bexists?\b|there is|\bexiste|существу|存在|有下标",
    "remarks": r"solution|optim|minimi[sz]er|\b(note|then|thus|hence|so|follows)\b",
    "alternative": r"\bor\W*$",
    "only for": r"\b(if|when|whenever|for)\b[^.,]*$",
    "is confined": r"^\W*(\w+ ){0,4}(non-?negative|positive|negative|integ(er|ral)|binary|symmetric|sums? to)",
    "is whole": r"^\W*(is|are|be|must be) (an? )?(\w+ )?(integers?|whole numbers?)\b",
    "semidefinite": r"semi-? ?definite?|\bpsd\b|p\.s\.d|non-?negative definite|半正定",
    "definite": r"positive[ -]definite?|\bs?pd\b|(?<!半)正定|covariance",
    "symmetric": r"(?<!non-)(?<!not )(?<!necessarily )\bsymmetri",
    "unsymmetric": r"(non-?|not (necessarily )?|\ba)symmetri|indefinite|negative (semi-?)?definite",
    "diagonal": r"diagonal|диагональ|对角|対角|대각",
    "stands for": r"^\W*(for|to|on|(associated|corresponding|attached) (with|to))( the constraints?)?\W*$",
    "conjugate": r"conjugat|fenchel|legendre|сопряж|共轭|켤레",
    "cone": r"\bcone\b",
    "column": r"\bcolumns? of\b|\b(?:has|have|with) columns\b",
    "row": r"\brows? of\b|\b(?:has|have|with) rows\b",
    "any norm": r"\b(any|arbitrary|general) norm|dual norm",
    "where": r"\bwhere\b",
    "find": r"\bfind\b",
    "predicts": r"predict|decision|classif",
}
_SPACES = re.compile(r"\s+")


@cache
def _pattern(cue: str) -> re.Pattern[str]:
    return re.compile(_CUES[cue], re.IGNORECASE)


@lru_cache(maxsize=1024)
def _unwrapped(text: str) -> str:
    return _SPACES.sub(" ", text)


@lru_cache(maxsize=16384)
def says(text: str, cue: str) -> bool:
    return bool(text) and _pattern(cue).search(_unwrapped(text)) is not None


def last_cue(text: str, *cues: str) -> tuple[str, str]:
    """Which of the cues ends last in the text, if any, and the words after it."""
    text = _unwrapped(text)
    found = [(match.end(), -k) for k, cue in enumerate(cues) for match in _pattern(cue).finditer(text)]
    end, rank = max(found, default=(0, 0))
    return (cues[-rank], text[end:]) if found else ("", text)


def last_said(text: str, *cues: str) -> str:
    return last_cue(text, *cues)[0]


def without(text: str, cue: str) -> str:
    return _pattern(cue).sub("", text)


_FILLER = re.compile(
    r"\b(and|also|for|all|each|every|any|we|have|holds?|the|is|i+|und|et|y|и|n|where|with|constraint)\b|[\W\d_]|和|且|以及",
    re.IGNORECASE,
)


def only_joins(text: str) -> bool:
    """Whether the text merely strings two formulas together: "and", "ii) for all j we have"."""
    return len(_FILLER.sub("", text)) <= 1
