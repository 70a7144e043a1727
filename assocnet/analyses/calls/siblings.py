"""The command that combines the three sibling analyses, for a graph or for a corpus."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated, Any, override

from assocnet.analyses.calls.call import Call
from assocnet.analyses.calls.command import Command, Conditions, iterate_result_fields, raise_conflict
from assocnet.analyses.network.sibling_tree import SubtreeRanking, Tree, grow_sibling_tree
from assocnet.analyses.network.siblings import find_shared_contexts, find_siblings
from assocnet.analyses.options import Language
from assocnet.analyses.registry import AnyAnalysis
from assocnet.analyses.result import Result
from assocnet.analyses.sources import Source, run_analysis
from assocnet.config.common import MIN_GROUP, CorpusFiles, Database, Encoding
from assocnet.config.options import Field, Option, Options, create_field
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike
from assocnet.core.messages import Message, OptionRef
lazy from assocnet.analyses.network.corpus import CorpusContext, store_corpus
lazy from assocnet.analyses.snapshot import SnapshotManager

_VIEWS = ("levels", "groups", "subtrees", "show")


class _CommandOptions(Options):
    """The options that belong to none of the three analyses."""

    corpus: CorpusFiles = ()
    language: Language = None
    encoding: Encoding = None
    store: Annotated[bool, Option("Publish the corpus's words and tree to the database.")] = False
    levels: Annotated[bool, Option("Give a row for each round, and recommend one.")] = False
    groups: Annotated[bool, Option("Give the groups of the recommended round.")] = False
    subtrees: Annotated[SubtreeRanking | None, Option("Give the groups that rank highest.")] = None
    newick: Annotated[
        PathLike | None,
        Option("Write the tree in Newick format.", is_output=True, extensions=("nwk", "newick", "tre", "tree")),
    ] = None
    force: Annotated[bool, Option("Replace the Newick file, or a graph of association data with the corpus.")] = False


class SiblingsCommand(Command):
    """The number of words selects the analysis. Each mode has the options of the tree, which is its figure."""

    @property
    @override
    def description(self) -> str:
        return "List a word's siblings, the contexts that two words share, or the whole tree."

    @property
    @override
    def examples(self) -> list[Mapping[str, object]]:
        return [
            {"word": "trout", "plot": "trout.svg"},
            {"word": "trout", "other": "salmon"},
            {"corpus": "dialogue.txt", "min_count": 20, "groups": True},
        ]

    @cached_property
    def fields(self) -> dict[str, Field]:
        fields = [
            *find_siblings.fields.values(),
            find_shared_contexts.fields["other"]._replace(default=None),
            *_CommandOptions.get_fields().values(),
            *iterate_result_fields(grow_sibling_tree),
            create_field("db", Database, None),
            create_field("where", Conditions, ()),
        ]
        return {field.command_name: field for field in fields if field.option.is_command_option}

    @override
    def get_mode_fields(self, analysis: AnyAnalysis) -> dict[str, Field]:
        return self.fields

    @override
    def select_mode(self, names: Collection[str]) -> AnyAnalysis:
        for name in names:
            if name in ("where", "allow_few_stimuli") and "corpus" in names:
                raise_conflict(name, Message(t"{OptionRef('corpus')}"))
            if name in ("store", "language", "encoding") and "corpus" not in names:
                raise InputError(t"{OptionRef(name)} needs {OptionRef('corpus')}. A build stores the network's tree.")
        views = [name for name in _VIEWS if name in names]
        if views and "word" in names:
            raise_conflict(views[0], "a word")
        if len(views) > 1:
            raise_conflict(views[1], Message(t"{OptionRef(views[0])}"))
        if "other" in names and "word" not in names:
            raise InputError(t"{OptionRef('other')} needs {OptionRef('word')}.")
        return find_shared_contexts if "other" in names else find_siblings if "word" in names else grow_sibling_tree


class SiblingsCall(Call):
    """The tree gives the figure and the Newick file, also if the table is that of a word."""

    @property
    @override
    def table_name(self) -> str:
        return next((name for name in _VIEWS[:-1] if name in self.values), super().table_name)

    @property
    @override
    def reads_graph(self) -> bool:
        return "corpus" not in self.values

    @property
    @override
    def changes_data(self) -> bool:
        return "store" in self.values

    @property
    @override
    def figure_analysis(self) -> AnyAnalysis:
        return grow_sibling_tree

    @override
    def get_keywords(self, analysis: AnyAnalysis) -> dict[str, Any]:
        default = {"top": self.fields["top"].default} if analysis is find_shared_contexts else {}
        return default | super().get_keywords(analysis)

    @override
    def get_table_method(self) -> tuple[str, dict[str, Any]]:
        if self.table_name != "subtrees":
            return super().get_table_method()
        keywords = {"rank": self.values.get("subtrees"), "top": self.values.get("top")}
        return "subtrees", {name: value for name, value in keywords.items() if value}

    @override
    @contextmanager
    def open_source(self, manager: SnapshotManager | None = None) -> Iterator[Source | None]:
        if self.reads_graph:
            with super().open_source(manager) as source:
                yield source
            return
        context = CorpusContext(self.values["corpus"], self.values.get("language"), self.values.get("encoding"))
        if self.changes_data:
            tree_options = dict(vars(self._create_options(grow_sibling_tree)))
            del tree_options["allow_few_stimuli"]
            store_corpus(context, self.values.get("db"), "force" in self.values, **tree_options)
        yield Source(context)

    @override
    def compute_result(self, source: Source | None, file_min_group: int | None = None) -> Result:
        result = super().compute_result(source, file_min_group)
        if path := self.values.get("newick"):
            min_group = self.values.get("min_group", MIN_GROUP)
            self.get_figure_result(result, source).save_newick(path, force="force" in self.values, min_group=min_group)
        return result

    @override
    def get_figure_result(self, result: Result, source: Source | None) -> Tree:
        if isinstance(result, Tree):
            return result
        return run_analysis(grow_sibling_tree, self._create_options(grow_sibling_tree), source)
