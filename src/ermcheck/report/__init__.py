"""Pages, figures and tables drawn from a results file."""
