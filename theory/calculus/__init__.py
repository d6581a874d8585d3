"""Every built-in model's derived calculus."""
