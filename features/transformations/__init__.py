"""Class-preserving transformations (the paper's section 4)."""
