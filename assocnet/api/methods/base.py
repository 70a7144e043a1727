"""The state that all methods of `Network` share."""

import logging
from functools import partial

import pandas as pd

from assocnet.config.options import Options
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.selection import Selection
from assocnet.services.context import AnalysisContext, Service
from assocnet.services.result import Result, to_dataframe
from assocnet.services.snapshot import Snapshot, SnapshotManager
lazy from assocnet.services.disclosure import run_for_file

log = logging.getLogger(__name__)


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
    """Run a service on one build of a network, restricted to its selection. `is_quiet` does not log its note.

    If `options` name an output file, the disclosure control of files applies. Otherwise a result with groups gets
    `recompute_for_file`, through which its view saves files.
    """

    def compute_result(snapshot: Snapshot) -> Result[T]:
        context = AnalysisContext(snapshot, network._selection, is_quiet)
        if options.has_output_file:
            return run_for_file(context, service, options, vars(options)["min_group"])
        result = context.run_service(service, options)
        if not context.has_grouped_result:
            return result
        return result._replace(recompute_for_file=partial(_recompute_for_file, network, service, options, result))

    return network._manager.retry_on_rebuild(compute_result)


def _recompute_for_file[O: Options, T](
    network: NetworkBase, service: Service[O, T], options: O, result: Result[T], min_group: int, shows_groups: bool
) -> Result[T]:
    """Return `result` as a file may show it. The service runs again only if the rules of files can change its value."""

    def run_if_needed(context: AnalysisContext, resolved_options: O) -> T:
        is_same_sample = (
            context.selection == network._selection and context.snapshot.build["id"] == result.attrs["build_id"]
        )
        if is_same_sample and not (shows_groups and "min_group" in options.get_fields()):
            context.remarks += result.remarks
            return result.value
        try:
            return service(context, resolved_options)
        except InputError as error:
            if context.selection == network._selection:
                raise
            raise InputError(
                t"The answers of {context.selection} that a file may show do not suffice. {context.withheld_note} "
                t"Change the selection, or lower {OptionRef('min_group')}. Without those cells: {error.message}"
            ) from None

    def compute_result(snapshot: Snapshot) -> Result[T]:
        context = AnalysisContext(snapshot, network._selection, is_quiet=True)
        return run_for_file(context, run_if_needed, options, min_group)

    file_result = network._manager.retry_on_rebuild(compute_result)
    if file_result.withheld_note not in ("", result.withheld_note):
        log.warning("In the file: %s", file_result.withheld_note)
    return file_result
