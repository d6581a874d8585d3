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


@lru_cache(maxsize=1024)
def typeset(latex: str) -> Markup:
    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(latex)
    except Exception:  # the library's errors share no base class
        return Markup("<code>{}</code>").format(latex)
    for element in math.iter():
        # The library's own serialiser would let "<" through.
        element.text = element.text and html.unescape(element.text)
        element.attrib = {key: value for key, value in element.attrib.items() if _ATTRIBUTES.fullmatch(key)}
        if element.tag == "mo" and element.text in set("()[]|‖⟨⟩") and "fence" not in element.attrib:
            element.set("stretchy", "false")
    return Markup(tostring(math, encoding="unicode"))
