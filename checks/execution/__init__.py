"""Tasks, and the loop that feeds judges from an executor and a store."""
