"""Gonen and Shalev-Shwartz, Fast Rates for Empirical Risk Minimization of Strict Saddle Problems."""
