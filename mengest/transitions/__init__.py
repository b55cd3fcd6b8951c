"""The transition system (§2.1), its features (§2.2) and its oracle (§2.3), without DyNet."""
