"""An import-linter layers contract that also checks the cimports between extensions."""

import re
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from grimp import ImportGraph
from importlinter import ContractCheck
from importlinter.contracts.layers import LayersContract

_CIMPORT = re.compile(r"from (?:cython\.cimports\.(?=spacy_greedycws)|(?=\.\S* cimport))(\S+)")


class LayersWithCimports(LayersContract):
    def check(self, graph: ImportGraph, verbose: bool, **options: Any) -> ContractCheck:
        for declarations in Path("spacy_greedycws").rglob("*.pxd"):
            extension = ".".join(declarations.with_suffix("").parts)
            for source in declarations, declarations.with_suffix(".py"):
                for line_number, line in enumerate(source.read_text("utf-8").splitlines(), 1):
                    if match := _CIMPORT.match(line):
                        imported = resolve_name(match[1], extension.rpartition(".")[0])
                        if imported != extension:
                            graph.add_import(
                                importer=extension,
                                imported=imported,
                                line_number=line_number,
                                line_contents=line,
                            )
        return super().check(graph, verbose, **options)
