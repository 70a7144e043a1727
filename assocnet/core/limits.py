"""Maximum input sizes. Each is far above realistic use, and is checked before the computation starts."""

from assocnet.core.errors import InputError

FILE_BYTES = 2_000_000_000  # per file, after decompression
UPLOAD_BYTES = 200_000_000  # per request of `ui`
COLUMNS = 50_000
CELLS = 1_000_000_000  # a sheet's row count times the length of its longest row
WORD_CHARACTERS = 1_000  # at four bytes each, this stays within Neo4j's 8 kB index key
ATTRIBUTES = 100
COUNT = 10**12  # one pair's count in aggregated norms
DATASET_ANSWERS = 100_000_000  # in a graph of several data sets, whose aggregated counts are expanded in memory
RESAMPLES = 1_000_000
REFITS = 1_000  # resamples that each refit an embedding, or random graphs
NEIGHBOURS = 1_000  # per word
STEPS = 10_000  # of spreading activation
TREE_WORDS = 200_000
DENSE_WORDS = 20_000  # in a katz model; also the dimensions of external vectors
LIST_NETWORK_WORDS = 10_000  # nodes of a network that is estimated from lists, which needs dense matrices
VECTOR_BYTES = 16_000_000_000
MODEL_CELLS = 500_000_000  # of the regressors of an adjusted comparison
SLICES = 200  # groups whose neighbours one build stores

# Defaults that both an option's help text and an analysis need.
SIBLING_MIN_COUNT = 10
DEFAULT_PERMUTATIONS = 9_999
NETWORK_PERMUTATIONS = 999


def check_limit(subject: str, size: int, limit: int, unit: str) -> None:
    """Raise InputError if `size` exceeds `limit`. `subject` and `unit` are for the message."""
    if size > limit:
        raise InputError(f"{subject} has more than {limit:,} {unit}, which is the limit.")


MAX_NUMERIC_GROUPS = 7  # values of a number that count as groups, so that waves and the points of a rating scale do
DEFAULT_MAX_REACTIONS = 60  # that the default minimum count of zones and co-occurrence keeps
