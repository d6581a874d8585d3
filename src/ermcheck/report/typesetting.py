"""LaTeX as MathML, which browsers typeset with no script and no network."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import tostring

from markupsafe import Markup

# Layout only: a formula may not link to anything or restyle the page.
_ATTRIBUTES = re.compile(
    r"display(style)?|stretchy|fence|form|[lr]space|width|accent|mathvariant|column\w+|m(in|ax)size"
)
_WORD = re.compile(r"\\(?:text|operatorname|math[a-z]+|begin|end)\{[^}]*\}|\\[A-Za-z]+|\\.|( ?)([A-Za-z]{2,})( ?)")
_BEFORE_A_FUNCTION = re.compile(r"(?<=[\w})]) (?=\\(?:log|exp|sin|cos|tan|min|max|operatorname))")


def with_upright_words(latex: str) -> str:
    """SymPy writes gap·n as "gap n", which would be set as the four letters gapn."""

    def upright(match: re.Match[str]) -> str:
        before, word, after = (part and part.replace(" ", r"\,") for part in match.groups())
        return rf"{before}\operatorname{{{word}}}{after}" if word else match[0]

    return _WORD.sub(upright, latex)


@lru_cache(maxsize=1024)
def typeset(latex: str) -> Markup:
    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(with_upright_words(_BEFORE_A_FUNCTION.sub(r"\\,", latex)))
    except Exception:  # the library's errors share no base class
        return Markup("<code>{}</code>").format(latex)
    for element in math.iter():
        # The library's own serialiser would let "<" through.
        element.text = element.text and html.unescape(element.text)
        element.attrib = {key: value for key, value in element.attrib.items() if _ATTRIBUTES.fullmatch(key)}
    for row in math.iter():
        # Browsers pad a bracket that may stretch, so only those around something tall do.
        is_tall = any(part.tag in ("mfrac", "mtable", "msqrt") for part in row.iter())
        for bracket in row.findall("mo"):
            if bracket.text in set("()[]|‖⟨⟩") and not (is_tall and "fence" in bracket.attrib):
                bracket.set("stretchy", "false")
    return Markup(tostring(math, encoding="unicode"))
