"""Presets and treebank configs, installed as mengest.configs."""
