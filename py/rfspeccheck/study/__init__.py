"""How the study was done: what the user has stated, and what its values suggest of the rest."""
