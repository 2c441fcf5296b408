from allennlp_slu.modules.fusers.dcfm import Dcfm
from allennlp_slu.modules.fusers.fuser import Fuser
from allennlp_slu.modules.fusers.simple import Add, Concat, SyntaxAlone

__all__ = ["Add", "Concat", "Dcfm", "Fuser", "SyntaxAlone"]
