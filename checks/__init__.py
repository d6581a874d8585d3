"""How things are measured and judged. Nothing here knows a paper."""
