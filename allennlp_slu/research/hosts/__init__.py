"""The seven models that the LCLR paper attaches its decoder to, as interactions of `joint_slu`.

Provisional: these names and options may change.
"""
