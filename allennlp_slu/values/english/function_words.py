"""Words that say something about a value, and are none."""

# Around a bare reply, as in "um, it's nine please".
FILLERS = frozenset(
    """
    um uh er erm hmm oh ah well so ok okay yes yeah yep sure right please thanks thank you just
    maybe probably perhaps about around roughly like say let lets it its that thats this is are
    was be will would ll s m re d ve i we there think guess make for at on under my name
    """.split()
)
COMMON = FILLERS | frozenset(
    """
    a an the and or but if then than not no nope yet t me us our your his her their he she they
    them him who what when where why how which whose am were been do does did don doesn didn can
    cant could should shall may might must have has had haven want need know get got go going
    come tell said repeat again pardon sorry excuse huh hello hi hey bye goodbye wait hold hang
    moment second minute never mind nothing none anything something whatever any some all both
    other another else more less same to of in by with from up down out off over here now later
    back help stop cancel start hear heard understand mean matter care idea remember forgot
    forget speak talk good great fine wrong actually really very too also only still rather
    instead
    """.split()
)

# One of these marks a correction, as in "six no wait eight".
CORRECTING = frozenset(
    """
    no nope not wait sorry actually rather mean meant scratch instead oops correction make
    change better forget thought thoughts opposed apologies
    """.split()
)
BETWEEN_CORRECTIONS = CORRECTING | frozenset(
    """
    or but i that it s let lets say hang hold on um uh er erm oh well of than to as second my
    bad never mind yet is maybe think should be
    """.split()
)
PREPOSITIONS = frozenset(["at", "for", "on", "the", "to", "in", "by", "around", "about"])
