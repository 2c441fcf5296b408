from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError


class CalibrationOptions(FromParams):
    """The `calibration` section of `joint_slu`.

    # Parameters

    out_of_scope_share : The share of real traffic that is taken to be out of scope. Where the data
        has such rows, the threshold is the one that gets the most of that traffic right.
    """

    def __init__(self, out_of_scope_share: float = 0.1) -> None:
        if not 0 < out_of_scope_share < 1:
            raise ConfigurationError("out_of_scope_share must be between 0 and 1.")
        self.out_of_scope_share = out_of_scope_share
