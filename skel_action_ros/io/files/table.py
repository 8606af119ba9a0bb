"""Tables of text as spreadsheets and people save them."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from functools import cached_property, lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TextIO

import numpy as np

from skel_action_ros.arrays import F64
from skel_action_ros.body.layouts import plain_name
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.columns import TIME_UNITS, squashed
from skel_action_ros.text import Spellings, plain_text

BLOCK = 2048  # rows read at a time

_SEPARATORS = (",", ";", "\t", "|", " ")
_ABOVE_HEADER = 100  # lines
_MAX_LINE = 2**16  # characters
_MISSING = frozenset(("", "na", "n/a", "#n/a", "null", "none", "-"))
_ISO_TIME = re.compile(r"(\d{4}[-/]\d\d[-/]\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)? ?(Z|[-+][\d:]{2,5})?")
# What a spreadsheet would run as a formula, or rewrite as a number, date or truth value.
_NOT_TEXT = re.compile(r"\s*[-=+@'].*|0\d+|\d+[-/:.,e%][-/:.,\d]*|true|false", re.I | re.DOTALL)


def as_cell(text: str) -> str:
    """`text` as a cell that a spreadsheet keeps as text. `Block.texts` undoes it."""
    return "'" + text if _NOT_TEXT.fullmatch(text) else text


def _as_text(cell: str) -> str:
    return cell[1:] if as_cell(cell[1:]) == cell else cell


@lru_cache(4096)
def column_name(cell: str) -> str:
    """A header's cell in one spelling, without any unit in brackets."""
    return plain_name(re.sub(r"[(\[].*?[)\]]", "", cell))


@dataclass
class Block:
    """Consecutive rows, each as wide as the header."""

    table: "Table"
    lines: Sequence[int]
    _rows: list[list[str]] = field(default_factory=list)
    _plain: list[str] = field(default_factory=list)  # or else lines that need only be split

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def rows(self) -> list[list[str]]:
        return self._rows or [line.split(self.table.separator) for line in self._plain]

    def _cells(self, column: int) -> list[str]:
        if self._rows:
            return list(map(itemgetter(column), self._rows))
        separator = self.table.separator
        return [line.split(separator, column + 1)[column] for line in self._plain]

    def texts(self, column: int | None) -> list[str]:
        """A column's cells; all empty if the table lacks it.

        Cells that differ only in letter case or spacing take the spelling that came first.
        """
        if column is None:
            return [""] * len(self)
        cells = self._cells(column)
        plain = {}
        for cell in dict.fromkeys(cells):
            plain[cell] = self.table.spellings[column].of(_as_text(plain_text(cell)))
        return list(map(plain.__getitem__, cells))

    def numbers(self, columns: Sequence[int]) -> F64:
        """(rows, columns), NaN where a cell is empty."""
        if len(columns) == 1:
            return self.parse(self._cells(columns[0]))
        if self._plain:
            with suppress(ValueError):  # what numpy cannot read is read below, or named
                return np.loadtxt(
                    self._filled(), float, None, self.table.separator, usecols=columns, ndmin=2
                )
        pick = itemgetter(*columns)
        return self.parse(list(chain.from_iterable(map(pick, self.rows))))

    def _filled(self) -> list[str]:
        """The plain lines, with `nan` in each empty cell but the first."""
        separator = self.table.separator
        empty, filled = separator * 2, f"{separator}nan{separator}"
        text = f"{separator}\n".join([*self._plain, ""])
        return text.replace(empty, filled).replace(empty, filled).split("\n")[:-1]

    def parse(self, cells: list[str]) -> F64:
        """(rows, n) from the n cells of each row in turn."""
        try:
            numbers = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            numbers = self._parse_untidy(cells)
        return numbers.reshape(len(self), -1)

    def error(self, row: int, text: str) -> SkelActionError:
        return SkelActionError(f"{self.table.path}, line {self.lines[row]}: {text}")

    def _parse_untidy(self, cells: list[str]) -> F64:
        joined = "\0".join(cells)
        if "," in joined and re.search(r"\.\d", re.sub(r"\d+:[\d:.]+", "", joined)):
            index = next(index for index, cell in enumerate(cells) if "," in cell)
            raise self.error(
                index * len(self) // len(cells),
                f"{cells[index]!r} has a comma where other numbers have a point: use one decimal "
                "sign and no thousands separator",
            )
        tidy = joined.replace(",", ".").replace("−", "-").split("\0")
        numbers: list[float] = []
        try:
            for cell in tidy:
                try:
                    numbers.append(float(cell) if cell else math.nan)
                except ValueError:
                    numbers.append(_unusual_number(cell))
        except ValueError:
            index = min(len(numbers), len(cells) - 1)
            text = f"{cells[index][:40]!r} is not a number: correct it or leave it empty"
            raise self.error(index * len(self) // len(cells), text) from None
        return np.array(numbers[: len(cells)])


def _unusual_number(cell: str) -> float:
    """A word for nothing, an ISO 8601 time, or one as minutes:seconds or hours:minutes:seconds."""
    if cell.strip().lower() in _MISSING:
        return math.nan
    if found := _ISO_TIME.fullmatch(cell.strip()):
        day, clock, fraction, zone = found.groups("")
        zone = re.sub(r"([-+]\d\d):?(\d\d)?", lambda z: f"{z[1]}:{z[2] or '00'}", zone.strip("Z"))
        moment = datetime.fromisoformat(f"{day.replace('/', '-')}T{clock}{zone}")
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() + float(
            f"0{fraction}"
        )
    if not re.fullmatch(r"\s*(\d+:)?\d+:\d\d(\.\d*)?\s*", cell):
        raise ValueError
    return sum(float(part) * 60.0**place for place, part in enumerate(cell.split(":")[::-1]))


@dataclass
class Table:
    """An open table, positioned at its first row."""

    path: Path
    header: list[str]  # as written
    names: list[str]  # by `column_name`
    separator: str
    _line: int
    _rest: Iterator[str]
    spellings: dict[int, Spellings] = field(default_factory=lambda: defaultdict(Spellings))

    def column(self, *names: str) -> int | None:
        """The index of the first of `names` that the table has."""
        for name in names:
            if found := self._columns.get(name.replace("_", "")):
                if found[1:]:
                    raise SkelActionError(f"{self.path} has two columns named {name}: remove one")
                return found[0]
        return None

    def time_column(self, *names: str) -> tuple[int | None, float | None]:
        """Likewise, where a unit may follow the name; and the seconds in it, if one does."""
        for name in (name.replace("_", "") for name in names):
            column = self.column(name, *(name + unit for unit in TIME_UNITS))
            if column is not None:
                return column, TIME_UNITS.get(squashed(self.header[column]).removeprefix(name))
        return None, None

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, name in enumerate(self.names):
            found[squashed(name)].append(index)
        return dict(found)

    def renamed(self, header: list[str], keep: bool = False) -> "Table":
        """The table under another header. With `keep`, the line that was found is its first row."""
        first = [
            self.separator.join(
                f'"{cell}"' if self.separator in cell else cell for cell in self.header
            )
        ]
        return replace(
            self,
            header=header,
            names=list(map(column_name, header)),
            _line=self._line - keep,
            _rest=chain(first * keep, self._rest),
        )

    def skip_line(self, pattern: str) -> None:
        """Pass over the next line, if all of it matches `pattern`."""
        line = next(self._rest, "")
        if not line or re.fullmatch(pattern, line, re.IGNORECASE):
            self._line += 1
        else:
            self._rest = chain([line], self._rest)

    def blocks(self) -> Iterator[Block]:
        """The rows, but for empty ones, comments and repeats of the header."""
        while lines := list(islice(self._rest, BLOCK)):
            plain = [line.rstrip("\r\n") for line in lines]
            if self._are_plain(plain):
                first, self._line = self._line + 1, self._line + len(lines)
                yield Block(self, range(first, self._line + 1), _plain=plain)
            elif block := self._parsed(lines):
                yield block

    def _are_plain(self, lines: list[str]) -> bool:
        """Whether each line is a whole row without quotes, as programs write them."""
        separator, count = self.separator, len(self.header) - 1
        return (
            separator != " "
            and all(
                line[:1].isdigit() and line.count(separator) == count and '"' not in line
                for line in lines
            )
            and separator.join(self.header) not in lines
        )

    def _parsed(self, lines: list[str]) -> Block:
        """The rows that begin in `lines`. A quoted cell may go on beyond them."""
        rest = chain(lines, self._rest)
        reader = csv.reader(rest, delimiter=self.separator, skipinitialspace=True)
        numbers, rows, width = [], [], len(self.header)
        while reader.line_num < len(lines):
            row = next(reader)
            if row == self.header or not "".join(row).strip():
                continue
            if len(row) != width:
                if row[0].startswith("#"):
                    continue
                if "".join(row[width:]).strip():
                    raise SkelActionError(
                        f"{self.path}, line {self._line + reader.line_num}: {len(row)} cells under "
                        f"a header of {width}; quote any cell that holds {self.separator!r}"
                    )
                row = (row + [""] * width)[:width]
            numbers.append(self._line + reader.line_num)
            rows.append(row)
        self._line += reader.line_num
        return Block(self, numbers, rows)


@contextmanager
def open_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Iterator[Table]:
    """The table under the first line whose cells pass `is_header`; `wanted` describes that line."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield _find_table(path, file, is_header, wanted)
    except UnicodeDecodeError as error:
        raise SkelActionError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from error
    except csv.Error as error:
        raise SkelActionError(f"{path} is not a table ({error}): save it as CSV UTF-8") from error


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    while line := file.readline(_MAX_LINE):
        if len(line) == _MAX_LINE:
            raise SkelActionError(f"{path} has a line of over {_MAX_LINE} characters: shorten it")
        yield line


def _find_table(
    path: Path, file: TextIO, is_header: Callable[[list[str]], bool], wanted: str
) -> Table:
    for number, line in enumerate(
        islice(iter(lambda: file.readline(_MAX_LINE), ""), _ABOVE_HEADER), 1
    ):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if is_header(cells):
                return Table(
                    path,
                    cells,
                    list(map(column_name, cells)),
                    separator,
                    number,
                    _lines(path, file),
                )
    raise SkelActionError(f"{path} has no header line with {wanted}: add one")
