"""A built graph, or a selection of its respondents."""

from typing import Self

from assocnet.api.methods.cypher import CypherMethods
from assocnet.api.methods.datasets import DatasetMethods
from assocnet.api.methods.embeddings import EmbeddingMethods
from assocnet.api.methods.groups import GroupMethods
from assocnet.api.methods.norms import NormsMethods
from assocnet.api.methods.pairs import PairMethods
from assocnet.api.methods.properties import PropertyMethods
from assocnet.api.methods.publishing import PublishingMethods
from assocnet.api.methods.reliability import ReliabilityMethods
from assocnet.api.methods.siblings import SiblingMethods
from assocnet.api.methods.structure import StructureMethods
from assocnet.api.methods.study import StudyMethods
from assocnet.api.methods.themes import ThemeMethods
from assocnet.api.methods.zones import ZoneMethods
from assocnet.config.common import DatabaseOptions
from assocnet.config.documentation import uses_options
from assocnet.config.settings_file import resolve_database_address
from assocnet.core.files import PathLike
from assocnet.core.selection import Selection
from assocnet.services.snapshot import SnapshotManager
lazy from assocnet.output.html import render_result


class Network(
    StudyMethods,
    NormsMethods,
    ThemeMethods,
    StructureMethods,
    SiblingMethods,
    EmbeddingMethods,
    ZoneMethods,
    GroupMethods,
    PropertyMethods,
    ReliabilityMethods,
    PairMethods,
    DatasetMethods,
    CypherMethods,
    PublishingMethods,
):
    """A built graph, or a selection of its respondents. `assocnet.build` and `assocnet.open` return one.

    It follows its database through rebuilds, and each call answers from one build. Every method raises `InputError`
    for an unknown keyword, an invalid value or type, or a word or attribute that the graph lacks.

    Each result has an `attrs` dictionary with the `parameters` that made it, the `build_id`, the `selection`, the
    numbers of `respondents` and `answers` that it used, and those `excluded` for each reason. Its `note` says the
    same in words, and is logged as a warning unless it is empty.

    In the examples, `net` is `assocnet.demo()`.
    """

    @uses_options()
    def close(self) -> None:
        """Release the database, as leaving a `with` block does. The next call opens it again."""
        self._manager.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Network {self._manager.store.address}, {self._selection}>"

    def _repr_html_(self) -> str:
        status = self.status()
        return render_result(text=repr(self)[1:-1], table=status, note=status.attrs["note"])


@uses_options(DatabaseOptions)
def open(db: PathLike | None = None) -> Network:
    """Open the graph in a file or on a Neo4j server.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If the database holds no graph.
    """
    return Network(SnapshotManager(resolve_database_address(DatabaseOptions.from_arguments(locals()).db)), Selection())
