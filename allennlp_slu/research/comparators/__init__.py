"""Other ways of using a parse, which the SAT paper compares itself with.

None was designed for spoken intents, and that paper does not say how it adapted them. So these are
our readings. Provisional: these names and options may change.
"""
