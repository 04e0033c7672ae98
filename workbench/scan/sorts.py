"""What the finder's network is taught to tell apart. Its training and its use share these."""

SCRIPTS = ("digit", "letter", "other script")  # "letter" is a Latin one
SIGNS = (".", ",", "-", "+", "/", ":")
SORTS = (*SCRIPTS, "symbol", *SIGNS)
ANY_SCRIPT = tuple((sort in SCRIPTS) / len(SCRIPTS) for sort in SORTS)  # as chances of the sorts

# A text's size is the height of its digits and capitals, in the pixels that the network is given.
SMALLEST_TEXT = 12
LARGEST_TEXT = 48
SMALL_TEXT = 16  # below this, the network asks for a closer look

PLANE_STEP = 2  # pixels for each value of the centres, the offsets and the rules
SORT_STEP = 4  # the same for the sorts, the sizes and the small text
SIDE_MULTIPLE = 16  # the sides of the network's input are multiples of this
