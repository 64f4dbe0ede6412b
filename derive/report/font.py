"""The part of STIX Two Math that a page needs. Without it, a browser may not stretch brackets or enlarge sums."""

from base64 import b64encode
from functools import lru_cache
from importlib.metadata import distribution
from io import BytesIO

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

from derive.report.alphabets import styled

_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
_DRAWN_UNASKED = "√•0123456789. "  # for roots and lists
_NOTICES = [0, 1, 2, 13, 14]  # the copyright, the name and the Open Font License, which every copy must carry


def font_face(text: str) -> str:
    """The CSS rule that embeds the font, for a page that shows this text."""
    characters = "".join({*text, *_DRAWN_UNASKED})
    # The browser itself turns a lone letter into its italic twin.
    font = _subset(frozenset(characters + styled(characters, "italic")))
    return f'@font-face {{ font-family: "Embedded Math"; src: url(data:font/woff;base64,{font}); }}\n'


@lru_cache(maxsize=4)
def _subset(characters: frozenset[str]) -> str:
    # ziamath is not imported, since that would load the font a second time.
    with TTFont(str(distribution("ziamath").locate_file(_FILE)), recalcTimestamp=False, recalcBBoxes=False) as font:
        subsetter = Subsetter(Options(layout_features=["ccmp", "kern"], name_IDs=_NOTICES, hinting=False))
        subsetter.populate(unicodes=map(ord, characters))
        subsetter.subset(font)
        # Browsers apply this to single letters too, unlike TeX, and would set the index of y below that of x.
        font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 0
        font.flavor = "woff"
        font.save(file := BytesIO())
    return b64encode(file.getvalue()).decode()
