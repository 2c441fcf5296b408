"""SpokenCSE and Phoneme-BERT, two hosts that are made robust to ASR errors.

Provisional: these names and options may change.
"""
