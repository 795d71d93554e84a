"""The tags that the teacher predicts: the Chinese Treebank's, with proper nouns divided by name type."""

PERSON, PLACE, ORGANIZATION = "NR-PER", "NR-LOC", "NR-ORG"
# An index into this tuple is a tag id. Stored labels contain those ids, so append only.
TAGS = (
    *"AD AS BA CC CD CS DEC DEG DER DEV DT ETC FW IJ JJ LB LC M MSP NN NR NT OD ON P PN PU SB SP".split(),
    *"URL VA VC VE VV X".split(),
    PERSON,
    PLACE,
    ORGANIZATION,
)
TAG_IDS = {tag: tag_id for tag_id, tag in enumerate(TAGS)}
