"""The CoNLL 2017 shared task: which model parses which test set (§3), and the tables (§4)."""
