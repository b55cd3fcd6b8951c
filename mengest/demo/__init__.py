"""A small model-labelled English treebank, train.conllu and test.conllu, for `mengest demo`.

A language model wrote and labelled its sentences, so a score on it is no claim about accuracy.
"""
