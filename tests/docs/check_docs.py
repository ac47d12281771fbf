"""Checks the C code in the manual.

A ```c block is a whole program. It must compile without warnings and exit with 0, and a ```text
block straight after it is what it must print. If the line before it is <!-- from: PATH -->, it is
instead an excerpt, which must stand in that file, apart from indentation; a line of "..." skips
ahead. Links between pages must lead somewhere. Blocks with other marks are for run_tutorial.py.

    check_docs.py extract SOURCE_DIR OUT_DIR    writes the programs, and prints their paths
    check_docs.py check SOURCE_DIR BIN_DIR      runs them, and checks the excerpts and links
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

BLOCK = re.compile(
    r"(?:^<!-- (?P<mark>\w+): (?P<subject>[^\n]+) -->\n)?^```(?P<language>\w+)\n(?P<code>.*?)^```\n"
    r"(?:\s*^```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)")


@dataclass
class Block:
    name: str
    place: str
    code: str
    origin: Optional[str]
    output: Optional[str]


def pages(root: Path) -> list[Path]:
    return [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]


def is_checked_here(block: "re.Match[str]") -> bool:
    return block["mark"] == "from" or (block["language"] == "c" and not block["mark"])


def blocks(root: Path) -> Iterator[Block]:
    for page in pages(root):
        text = page.read_text()
        checked = (m for m in BLOCK.finditer(text) if is_checked_here(m))
        for number, match in enumerate(checked, 1):
            line = text.count("\n", 0, match.start()) + 1
            name = f"doc_{page.stem.lower()}_{number}"
            yield Block(name, f"{page.name}:{line}", match["code"], match["subject"], match["output"])


def extract(root: Path, out: Path) -> None:
    for block in blocks(root):
        if block.origin:
            continue
        path = out / f"{block.name}.c"
        if not path.exists() or path.read_text() != block.code:
            path.write_text(block.code)
        print(path, end=";")


def excerpt_fault(block: Block, source: Path) -> Optional[str]:
    if not source.is_file():
        return f"there is no {block.origin}"
    rest = " ".join(source.read_text().split())
    for part in re.split(r"^\s*\.\.\.\n", block.code, flags=re.MULTILINE):
        words = " ".join(part.split())
        if words not in rest:
            return f"this is not in {block.origin}:\n{part}"
        rest = rest[rest.index(words) + len(words) :]
    return None


def program_fault(block: Block, program: Path) -> Optional[str]:
    result = subprocess.run([program], capture_output=True, text=True, timeout=120, check=False)
    if result.returncode != 0:
        return f"exit status {result.returncode}\n{result.stderr}"
    if block.output is not None and result.stdout != block.output:
        return f"it printed:\n{result.stdout}"
    return None


def check(root: Path, programs: Path) -> int:
    faults = []
    for block in blocks(root):
        if block.origin:
            fault = excerpt_fault(block, root / block.origin)
        else:
            fault = program_fault(block, programs / block.name)
        if fault:
            faults.append(f"{block.place}: {fault}")
    for page in pages(root):
        for target in LINK.findall(BLOCK.sub("", page.read_text())):
            if not (page.parent / target).exists():
                faults.append(f"{page.name}: the link to {target} leads nowhere")
    print("\n".join(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    action = {"extract": extract, "check": check}[sys.argv[1]]
    sys.exit(action(Path(sys.argv[2]), Path(sys.argv[3])))
