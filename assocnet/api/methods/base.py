"""The state that all methods of `Network` share."""

import pandas as pd

from assocnet.config.options import Options
from assocnet.core.selection import Selection
from assocnet.services.context import AnalysisContext, Service
from assocnet.services.result import Result, to_dataframe
from assocnet.services.snapshot import SnapshotManager


class NetworkBase:
    """A database and a selection of its respondents."""

    def __init__(self, manager: SnapshotManager, selection: Selection) -> None:
        self._manager = manager
        self._selection = selection

    def _get_table[O: Options](self, service: Service[O, pd.DataFrame], options: O) -> pd.DataFrame:
        return to_dataframe(run_service(self, service, options))


def run_service[O: Options, T](
    network: NetworkBase, service: Service[O, T], options: O, is_quiet: bool = False
) -> Result[T]:
    """Run a service on one build of a network, restricted to its selection. `is_quiet` does not log its note."""
    return network._manager.retry_on_rebuild(
        lambda snapshot: AnalysisContext(snapshot, network._selection, is_quiet).run_service(service, options)
    )
