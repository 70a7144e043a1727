"""Find the manual's examples, and register a check for each."""

import re
import shlex
from collections import Counter

from tests.helpers import ROOT

# These need a server, a download or real data, or do not terminate. Other tests run them.
EXCLUDED_COMMAND = re.compile(r"assocnet (server|ui|explore|cloze play|collect serve)|bolt:|--mlm|usf/|eat/|-survey/")
CODE_BLOCK = re.compile(r"^```(sh|python|cypher)\n(.*?)^```", re.MULTILINE | re.DOTALL)
BLOCKQUOTE = re.compile(r"(?:^> .*\n)+", re.MULTILINE)
PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}

CHECKS = {}


def split_commands(block):
    """Yield the arguments of each assocnet command. A command continues over lines while a quote is open."""
    command = ""
    for line in block.replace("\\\n", "").splitlines():
        command += line + "\n"
        if command.partition(" # ")[0].count("'") % 2 == 0:
            if command.startswith("assocnet ") and not EXCLUDED_COMMAND.search(command):
                yield shlex.split(command, comments=True)[1:]
            command = ""


def list_examples(page_name):
    """Return each example's key, with its Python source or its command's arguments.

    The key is the command, or for Python and Cypher the language and the example's number on the page.
    """
    examples = []
    numbers = Counter()
    for language, block in CODE_BLOCK.findall(PAGES[page_name].read_text("utf-8")):
        if language == "sh":
            examples += [(" ".join(arguments).splitlines()[0], arguments) for arguments in split_commands(block)]
            continue
        for example in [block] if language == "python" else [["query", query] for query in block.split(";")[:-1]]:
            numbers[language] += 1
            examples.append((f"{language} {numbers[language]}", example))
    return examples


def list_misquoted_findings(page_name, messages):
    """Return the passages of the page's blockquotes that are not in `messages`, ignoring whitespace.

    A blockquote holds findings that the page's commands print, and an ellipsis separates two passages.
    """
    printed_text = "".join(messages.split())
    quotes = BLOCKQUOTE.findall(PAGES[page_name].read_text("utf-8"))
    passages = [passage for quote in quotes for passage in re.sub("(?m)^> ", "", quote).split("…")]
    return [passage for passage in passages if "".join(passage.split()) not in printed_text]


def register_check(page_name, key):
    """Register a function as the check of an example."""

    def add_check(check):
        CHECKS[page_name, key] = check
        return check

    return add_check
