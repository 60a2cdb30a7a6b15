"""Finds rows that depend on each other, so that shuffled folds would flatter: entities, time and file order."""
