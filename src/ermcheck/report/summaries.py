"""The verdicts as a LaTeX table and as Markdown."""

import re
import unicodedata
from collections.abc import Sequence

from ermcheck.report.outline import SIGNS, Outline, Record, interval, number
from ermcheck.report.typesetting import with_upright_words

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SIGNS = "lesssim gtrsim asymp le ge ne approx in to infty times cdot pm surd nabla partial Vert langle rangle"
_SYMBOLS = zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ≲≳≍≤≥≠≈∈→∞×·±√∇∂‖⟨⟩", f"{_GREEK} {_SIGNS}".split(), strict=True)
_LATEX_ESCAPES = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "–": "--", "—": "---", "−": "$-$"}
    | {character: rf"$\{command}$" for character, command in _SYMBOLS}
    | {
        letter: rf"\{command}{{}}"
        for letter, command in zip("ßæÆøØłŁ", ["ss", "ae", "AE", "o", "O", "l", "L"], strict=True)
    }
    | dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030a\u030c\u0327", "`'^~=u\"rvc", strict=True))
# The commands that SymPy writes for a formula. One with any other is set as text.
_MATHEMATICS = re.compile(
    r"(?:[A-Za-z0-9 _{}()\[\]|+\-*/=.,!<>]|\^(?!\^)"
    r"|\\(?:lesssim|gtrsim|asymp|le|ge|frac|sqrt|left|right|cdot|log|exp|min|max"
    r"|sinh?|cosh?|tanh?|[lr]floor|[lr]ceil|binom|operatorname|infty|alpha|beta|[gG]amma|[dD]elta|(?:var)?epsilon|zeta|eta"
    r"|[tT]heta|kappa|[lL]ambda|mu|nu|xi|pi|rho|[sS]igma|tau|[pP]hi|chi|psi|[oO]mega)(?![A-Za-z]))+"
)


def latex_table(outline: Outline) -> str:
    rows = [["Claim", "Formula", "Verdict", r"Constant (95\%)", "Exponents (claimed)"]]
    for claim in outline.claims:
        latex = claim.get("latex", "")
        formula = (
            f"${with_upright_words(latex)}$" if _MATHEMATICS.fullmatch(latex) else _latex(claim.get("formula", ""))
        )
        cells = [_verdict(outline, claim), interval(claim.get("constant")), _exponents(claim)]
        rows.append([rf"\texttt{{{_latex(claim['id'])}}}", formula, *map(_latex, cells)])
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    lines = [r"% Needs \usepackage{amsmath,amssymb,booktabs}.", r"\begin{tabular}{lllll}", r"\toprule", head]
    return "\n".join([*lines, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def markdown_summary(outline: Outline) -> str:
    blocks = [f"## {_markdown(outline.answer)}", *map(_markdown, outline.sentences)]
    notes = [(claim["id"], f"{_verdict(outline, claim)}. {claim.get('summary', '')}") for claim in outline.surprises]
    notes += [(change["id"], change["message"]) for change in outline.baseline.get("moved", [])]
    notes += [
        (name, f"{kind} since the baseline") for kind in ("new", "vanished") for name in outline.baseline.get(kind, [])
    ]
    blocks.append("\n".join(f"- **{_markdown(name)}**: {_markdown(text)}" for name, text in notes))
    rows = [
        [
            claim["id"],
            f"{SIGNS[claim['verdict']]} {_verdict(outline, claim)}",
            claim.get("formula", ""),
            interval(claim.get("constant")),
            _exponents(claim),
        ]
        for claim in outline.claims
    ]
    blocks.append(_markdown_table(["Claim", "Verdict", "Formula", "Constant (95%)", "Exponents (claimed)"], rows))
    blocks.append(_markdown(" · ".join(f"{label}: {text}" for label, text in outline.provenance)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _verdict(outline: Outline, claim: Record) -> str:
    if outline.is_surprise(claim):
        return f"{claim['verdict']}, expected {claim['expected']}"
    return claim["verdict"] + ", as expected" * (claim["verdict"] == "refuted" and not outline.audit)


def _exponents(claim: Record) -> str:
    exponents = claim.get("exponents", {}).items()
    return "; ".join(f"{name}: {number(e['measured']['value'])} ({number(e['claimed'])})" for name, e in exponents)


def _latex(text: str) -> str:
    """ASCII that pdflatex can set. A character that it has no glyph for becomes its code point."""
    parts: list[str] = []
    for whole in " ".join(text.split()):
        for character in whole if whole in _LATEX_ESCAPES else unicodedata.normalize("NFKD", whole):
            if character in _ACCENTS and parts:
                parts[-1] = rf"\{_ACCENTS[character]}{{{parts[-1]}}}"
            else:
                plain = character if " " <= character <= "~" else f"{{[}}U+{ord(character):04X}{{]}}"
                parts.append(_LATEX_ESCAPES.get(character, plain))
    return "".join(parts)


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$#@]|^[-+]|:(?=//)", r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _markdown_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *([_markdown(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""
