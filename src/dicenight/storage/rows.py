"""The stored replications of one configuration, in chunks that are named by range and checksum."""

import hashlib
import json
import logging
import re
import zlib
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from dicenight.basics.errors import DicenightError
from dicenight.basics.version import FORMAT, library_versions
from dicenight.model.game import Game
from dicenight.model.metrics import Columns
from dicenight.model.setup import Setup
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import dumped
from dicenight.storage.files import DRAFTS, write_whole

log = logging.getLogger("dicenight")

TABLES = ("players", "overall")
_LABELS = ("replication", "player", "ghost")
_MOST_ROWS = 1 << 16
_DESCRIBED_APART = ("rules", "players")
_CHUNK_NAME = re.compile(r"(\d{10})-(\d{10})-[0-9a-f]{8}\.parquet")

# A chunk, as the bytes of a Parquet file for each of `TABLES`.
Encoded = Mapping[str, bytes]

# Arrow arrays without `pyarrow.array`, which imports pandas if it can: a third of a second.


def numbers_of(values: NDArray[Any], present: Any = None) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [present, pa.py_buffer(data)])


def column_of(values: Sequence[Any]) -> pa.Array:
    """All values are text, or all are numbers; any may be None."""
    present = numbers_of(np.array([value is not None for value in values])).buffers()[1]
    if not any(isinstance(value, str) for value in values):
        known = np.array([value for value in values if value is not None])
        filled = np.array([value or 0 for value in values], known.dtype)
        return numbers_of(filled, present)
    encoded = [(value or "").encode() for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


# Replications as Parquet: one table with a row for each player, one with a row for the whole.


def replications_in_memory(seats: int, at_most: float) -> int:
    """How many to handle at once. Powers of two nest, so no span straddles a chunk."""
    return 1 << (int(max(1, min(at_most, _MOST_ROWS / seats))).bit_length() - 1)


def keep_freed_memory() -> None:
    """glibc hands each chunk's arrays back to the system, only to ask again, which stalls threads.

    Once it has freed one large block, it keeps up to twice that much.
    """
    np.empty(30_000_000, np.uint8)


def encode(columns: Columns, game: Game, setup: Setup, seed: int, first: int) -> Encoded:
    seats = game.seats_for(setup)
    numbers = first + np.arange(len(next(iter(columns.values()))))
    seat = np.tile(np.arange(len(seats), dtype=np.int32), len(numbers))
    players = {
        "replication": numbers_of(np.repeat(numbers, len(seats))),
        "player": pa.DictionaryArray.from_arrays(numbers_of(seat), column_of(seats)),
        "ghost": numbers_of(seat >= len(setup.players)),
    }
    overall = {"replication": numbers_of(numbers)}
    for name, column in columns.items():
        (players if column.ndim == 2 else overall)[name] = numbers_of(column.ravel())
    about: dict[str, object] = {"format": FORMAT, "game": game.name, "seed": seed}
    if luck := [term.name for term in game.luck_for(setup)]:
        about["luck"] = luck
    metadata = {"dicenight": json.dumps(about | {"versions": library_versions()})}
    return {"players": _encode(players, metadata), "overall": _encode(overall, metadata)}


def _encode(columns: Mapping[str, pa.Array], metadata: Mapping[str, str]) -> bytes:
    schema = pa.schema(
        [pa.field(name, column.type, False) for name, column in columns.items()], metadata
    )
    whole = [name for name, column in columns.items() if column.type == pa.int64()]
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.Table.from_arrays(list(columns.values()), schema=schema),
        sink,
        use_dictionary=["player"],
        column_encoding=dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
        compression={"player": "zstd"},
        write_statistics=["replication"],
    )
    return bytes(sink.getvalue())


def _as_table(data: bytes) -> pa.Table:
    """The labels and the metrics, as users get them."""
    table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
    luck = json.loads(table.schema.metadata[b"dicenight"]).get("luck", ())
    table = table.select([name for name in table.column_names if name not in luck])
    if "player" not in table.column_names:
        return table
    # Arrow can neither sort nor join by a dictionary of names.
    plain = table.schema.field("player").with_type(pa.string())
    return table.cast(table.schema.set(table.column_names.index("player"), plain))


def identity(configuration: Configuration) -> str:
    """All that determines the replications of a configuration, and nothing else."""
    game, setup = configuration.game, configuration.setup
    recorded = [(metric.name, metric.per, metric.kind) for metric in game.columns_for(setup)]
    # All other fields of the setup, so that a new one cannot be forgotten.
    rest = [getattr(setup, own.name) for own in fields(setup) if own.name not in _DESCRIBED_APART]
    rules, players, own = dumped(setup.rules), configuration.manners, configuration.own.identity()
    described = (FORMAT, game.name, game.fingerprint, recorded, configuration.seed, rules, players)
    # The look-up tables come from scipy, whose last digits may change with its version.
    tables = setup.paces.numbers.tobytes()
    return hashlib.sha256(repr((described, rest, own)).encode() + tables).hexdigest()[:16]


class _Chunk(NamedTuple):
    start: int
    stop: int
    files: Mapping[str, Path]


class StoredRows:
    def __init__(self, results_folder: Path, name: str) -> None:
        self.name = name
        self.folder = results_folder / "data" / name
        self._sound: list[_Chunk] = []
        self._examined = 0

    def examine(self, count: int, *, repair: bool) -> None:
        """Check the chunks of the first `count` replications. `repair` removes the damaged."""
        for chunk in self._on_disk():
            if not self._examined <= chunk.start < count:
                continue
            if self._sound and chunk.start < self._sound[-1].stop:
                continue
            if all(self._is_sound(chunk, table) for table in TABLES):
                self._sound.append(chunk)
            elif repair:
                if len(chunk.files) == len(TABLES):
                    log.warning("A damaged chunk in %s is being redone.", self.folder)
                for file in chunk.files.values():
                    file.unlink()
        self._examined = max(self._examined, count)
        for draft in self.folder.glob(f"*/{DRAFTS}") if repair else ():
            draft.unlink()

    def gaps(self, count: int) -> Iterator[range]:
        """The replications below `count` that `examine` did not find."""
        reached = 0
        for start, stop, _ in (*self._sound, _Chunk(count, count, {})):
            if reached < min(start, count):
                yield range(reached, min(start, count))
            reached = stop

    def write(self, numbers: range, encoded: Encoded) -> None:
        files = {}
        for table in TABLES:
            name = self._file_name(numbers.start, numbers.stop, encoded[table])
            files[table] = self.folder / table / name
            write_whole(files[table], encoded[table])
        insort(self._sound, _Chunk(numbers.start, numbers.stop, files))

    def read(self, numbers: range, columns: Collection[str] | None = None) -> Columns:
        parts = defaultdict(list)
        for (start, stop, files), table in product(self._holding(numbers), TABLES):
            file = pq.ParquetFile(pa.BufferReader(files[table].read_bytes()))
            names = [name for name in file.schema_arrow.names if name not in _LABELS]
            names = [name for name in names if columns is None or name in columns]
            read = file.read(names, use_threads=False)
            for name in names:
                values = np.concatenate([np.from_dlpack(part) for part in read[name].chunks])
                values = values.reshape(stop - start, -1) if table == "players" else values
                parts[name].append(values[max(0, numbers.start - start) : numbers.stop - start])
        return {
            name: own[0] if len(own) == 1 else np.concatenate(own) for name, own in parts.items()
        }

    def table(self, name: str, count: int) -> pa.Table:
        """The first `count` replications of one of `TABLES`."""
        self.examine(count, repair=False)
        if gap := next(self.gaps(count), None):
            raise DicenightError(
                f"Replications {gap.start} to {gap.stop - 1} in {self.folder} are missing or "
                "damaged. Run the scenario again to redo them."
            )
        chunks = self._holding(range(count))
        table = pa.concat_tables(_as_table(chunk.files[name].read_bytes()) for chunk in chunks)
        return table.slice(0, len(table) // chunks[-1].stop * count)

    def _holding(self, numbers: range) -> list[_Chunk]:
        first, last = (
            bisect_right(self._sound, number, key=lambda chunk: chunk.start)
            for number in (numbers.start, numbers.stop - 1)
        )
        return self._sound[first - 1 : last]

    def _on_disk(self) -> list[_Chunk]:
        found: dict[tuple[int, int], dict[str, Path]] = defaultdict(dict)
        for table in TABLES:
            for file in (self.folder / table).glob("*.parquet"):
                if name := _CHUNK_NAME.fullmatch(file.name):
                    found[int(name[1]), int(name[2])][table] = file
        return [_Chunk(*ends, files) for ends, files in sorted(found.items())]

    def _is_sound(self, chunk: _Chunk, table: str) -> bool:
        file = chunk.files.get(table)
        return bool(file and file.name == self._file_name(*chunk[:2], file.read_bytes()))

    def _file_name(self, start: int, stop: int, data: bytes) -> str:
        """The checksum covers the point and the range too, so a chunk cannot pass for another."""
        numbers = f"{start:010}-{stop:010}"
        checksum = zlib.crc32(data, zlib.crc32((self.name + numbers).encode()))
        return f"{numbers}-{checksum:08x}.parquet"
