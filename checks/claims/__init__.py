"""How a claim is stated."""
