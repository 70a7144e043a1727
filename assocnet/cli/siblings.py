"""The command for siblings."""

import logging
from typing import Any, get_args

import click

import assocnet
from assocnet.cli.commands import (
    PLOT,
    PLOT_MIN_GROUP,
    WHERE,
    add_command,
    check_unused,
    get_optional_field,
    open_network,
)
from assocnet.config.common import MIN_GROUP, DatabaseOptions
from assocnet.config.siblings import (
    CorpusOptions,
    NetworkSiblingsOptions,
    NetworkTreeOptions,
    SharedContextsOptions,
    SiblingsOptions,
    SubtreeRanking,
)
from assocnet.core.errors import InputError

log = logging.getLogger(__name__)

_TREE_VIEWS = ("levels", "groups", "subtrees")


@add_command(
    "siblings",
    NetworkSiblingsOptions,
    get_optional_field(SharedContextsOptions, "other"),
    CorpusOptions,
    click.Option(["--store"], is_flag=True, help="Publish the corpus's words and tree to --db."),
    click.Option(["--levels"], is_flag=True, default=None, help="Give a row for each round, and recommend one."),
    click.Option(["--groups"], is_flag=True, default=None, help="Give the groups of the recommended round."),
    click.Option(
        ["--subtrees"], type=click.Choice(get_args(SubtreeRanking.__value__)), help="Give the groups that rank highest."
    ),
    PLOT,
    PLOT_MIN_GROUP,
    click.Option(["--newick"], metavar="FILE", help="Write the tree in Newick format."),
    click.Option(
        ["--force"], is_flag=True, help="Let --newick replace a file, and --store a graph of association data."
    ),
    DatabaseOptions,
    WHERE,
)
def run_siblings(store: bool, **arguments: Any) -> Any:
    """A word's siblings, the contexts that two words share, or the whole tree.

    \b
    assocnet siblings trout --plot trout.svg
    assocnet siblings trout salmon
    assocnet siblings --corpus dialogue.txt --min-count 20 --groups
    """
    tree_arguments = {name: arguments.pop(name) for name in NetworkTreeOptions.get_fields() if name in arguments}
    corpus_arguments = {name: arguments.pop(name) for name in CorpusOptions.get_fields() if name in arguments}
    if "files" not in corpus_arguments:
        if store or corpus_arguments:
            raise InputError("--store, --language and --encoding are for --corpus. A build stores the network's tree.")
        with open_network(arguments) as network:
            return _get_table(network, tree_arguments, **arguments)
    given_arguments = arguments | tree_arguments
    check_unused(given_arguments, given_arguments.keys() - {"where", "allow_few_stimuli"}, "--corpus")
    corpus = assocnet.Corpus(**corpus_arguments)
    db = arguments.pop("db", None)
    if store:
        corpus.store(db, arguments["force"], **tree_arguments).close()
    return _get_table(corpus, tree_arguments, **arguments)


def _get_table(
    source: assocnet.Network | assocnet.Corpus,
    tree_arguments: dict[str, Any],
    force: bool,
    word: str | None = None,
    other: str | None = None,
    top: int | None = SiblingsOptions.top,
    plot: str | None = None,
    newick: str | None = None,
    min_group: int = MIN_GROUP,
    **views: Any,
) -> Any:
    """`views` has those of --levels, --groups and --subtrees that were given."""
    if word is not None:
        check_unused(views, (), "a word")
        table = (
            source.siblings(word, top, **tree_arguments) if other is None else source.shared_contexts(word, other, top)
        )
        if not plot and not newick:
            return table
    view = next(iter(views), "table")
    check_unused(views, [view], f"--{view}")
    tree = source.sibling_tree(**tree_arguments)
    if newick:
        tree.save_newick(newick, force=force, min_group=min_group)
    if plot:
        tree.plot(plot, word, min_group=min_group)
    if word is not None:
        return table
    log.info("The recommended threshold is %g.", tree.recommended)
    return tree.subtrees(views["subtrees"], top) if view == "subtrees" else getattr(tree, view)()
