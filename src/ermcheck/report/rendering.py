"""The Jinja environment for the HTML templates. Everything from a results file is escaped."""

from functools import cache

import jinja2

from ermcheck.report.outline import SIGNS, facts, interval, number
from ermcheck.report.scene import lay_out
from ermcheck.report.svg import to_svg
from ermcheck.report.typesetting import typeset


@cache
def html_templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ermcheck.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"typeset": typeset, "facts": facts, "interval": interval, "number": number}
    environment.filters |= {"scene": lay_out, "svg": to_svg}
    environment.globals["SIGNS"] = SIGNS
    return environment
