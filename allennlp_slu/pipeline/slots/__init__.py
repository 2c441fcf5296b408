"""From a network's tags to filled slots, with the help of types and of what was asked."""
