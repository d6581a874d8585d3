"""From finished rounds of replicates to a verdict or the next round."""
