# The bit layout of an element of `heads`: the parent in the low bits, then fields at these bit offsets.
cdef enum:
    PARENT_BITS = 24
    WORD_BUCKET = 24     # two bits: positional weight 0
    HAS_BASE = 26
    SEQUENTIAL_ID = 27   # the node is a word whose id follows from the node order
    SKIPS_WEIGHT = 28    # positional weight 1 is zero and is not stored
    N_WEIGHTS = 29       # three bits: the number of stored positional weights
