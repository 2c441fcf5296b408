"""SpokenCSE, Phoneme-BERT and CapuBERT: three hosts that are made robust to ASR errors.

Provisional: these names and options may change.
"""
