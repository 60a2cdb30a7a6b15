"""The problem, the out-of-fold record, the results and the errors. Needs numpy only."""
