"""Checks, on seeded random messages, that Weir's codec and JSON agree with Google's library.

    agreement.py CONVERT [--rounds N] [--seed N] [-I FOLDER... FILE.proto...]

Given files, it tries every message in them, through a schema loaded at run time. Without, it tries
the tests' own types, both as generated and as loaded.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping, MutableSequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from random_messages import Filler

HERE = Path(__file__).resolve().parent
OWN_TYPES = ["modern.Tree", "modern.Known", "modern.Scalars", "modern.Lists", "modern.Maps", "Record"]
PACKABLE = ["modern.Scalars", "modern.Known", "google.protobuf.Duration", "google.protobuf.Value",
            "google.protobuf.Empty", "google.protobuf.Any", "google.protobuf.UInt64Value"]
# What Google's decoder passes, and Weir's refuses on purpose.
STRICTER = ["holds a NUL", "field's number is not valid"]
PADDING = b"\xf8\x7f\x00"  # field 2047


@dataclass
class Case:
    type_name: str
    encodings: str
    given: bytes
    accepts: Callable[[bytes], bool]
    accepts_error: Callable[[str], bool] = lambda error: False


class Oracle:
    def __init__(self, descriptor_set: bytes) -> None:
        self.files = descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file
        self.pool = descriptor_pool.DescriptorPool()
        for file in self.files:
            self.pool.Add(file)
        self.factory = message_factory.MessageFactory(self.pool)

    def type(self, name: str) -> Any:
        return self.factory.GetPrototype(self.pool.FindMessageTypeByName(name))

    def to_json(self, message: Message, **options: bool) -> bytes:
        return json_format.MessageToJson(message, descriptor_pool=self.pool, **options).encode()

    def from_json(self, name: str, text: bytes) -> Message:
        return json_format.Parse(text, self.type(name)(), descriptor_pool=self.pool)

    def from_wire(self, name: str, data: bytes) -> Optional[Message]:
        try:
            # The library takes a stray end of group as the end of the message.
            message, padded = self.type(name)(), self.type(name)()
            message.MergeFromString(data)
            return message if padded.MergeFromString(data + PADDING) > len(data) else None
        except DecodeError:
            return None

    def meaning(self, message: Optional[Message]) -> Optional[str]:
        """Comparable even with NaNs, and with maps inside an Any in any order."""
        if message is None:
            return None
        return json.dumps(json_format.MessageToDict(message, descriptor_pool=self.pool), sort_keys=True)


def canonical(value: Any) -> Any:
    """Plain data. Serialising would not do, as it keeps a map's duplicate keys."""
    if isinstance(value, Message):
        known = {field.number: canonical(member) for field, member in value.ListFields()}
        return known, canonical(UnknownFieldSet(value))
    if isinstance(value, UnknownFieldSet):
        return [(field.field_number, field.wire_type, canonical(field.data)) for field in value]
    if isinstance(value, Mapping):
        return {key: canonical(value[key]) for key in value}
    if isinstance(value, MutableSequence):
        return [canonical(element) for element in value]
    return repr(value) if isinstance(value, float) else value


def same_json(ours: Any, theirs: Any) -> bool:
    """Google's library gives a float at least six digits, so a subnormal one may have too many."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(same_json(ours[k], theirs[k]) for k in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same_json, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float) and ours != theirs:
        narrow = abs(ours) < 3.5e38 and struct.pack("f", ours) == struct.pack("f", theirs)
        return narrow and significant(ours) < significant(theirs) <= 9
    return type(ours) is type(theirs) and ours == theirs


def significant(real: float) -> int:
    return len(repr(abs(real)).split("e")[0].replace(".", "").strip("0"))


def message_cases(oracle: Oracle, name: str, message: Message) -> Iterator[Case]:
    wire, meaning = message.SerializeToString(), oracle.meaning(message)
    expected = json.loads(oracle.to_json(message), parse_int=float)
    yield Case(name, "protobuf protobuf", wire,
               lambda out: canonical(oracle.from_wire(name, out)) == canonical(message))
    yield Case(name, "protobuf json", wire,
               lambda out: same_json(json.loads(out, parse_int=float), expected)
               and oracle.meaning(oracle.from_json(name, out)) == meaning)
    for options in [{}, {"preserving_proto_field_name": True, "use_integers_for_enums": True}]:
        yield Case(name, "json protobuf", oracle.to_json(message, **options),
                   lambda out: oracle.meaning(oracle.from_wire(name, out)) == meaning)


def bytes_case(oracle: Oracle, name: str, data: bytes) -> Case:
    expected = canonical(oracle.from_wire(name, data))
    return Case(name, "protobuf protobuf", data,
                lambda out: expected is not None and canonical(oracle.from_wire(name, out)) == expected,
                lambda error: expected is None or any(reason in error for reason in STRICTER))


def all_cases(oracle: Oracle, filler: Filler, names: list[str], rounds: int) -> Iterator[Case]:
    for name in names * rounds:
        message, other = filler.fill(oracle.type(name)()), filler.fill(oracle.type(name)())
        yield from message_cases(oracle, name, message)
        wire = message.SerializeToString()
        yield bytes_case(oracle, name, wire + other.SerializeToString())  # which merges them
        if wire and name.startswith("modern."):
            place = filler.random.randrange(len(wire))
            yield bytes_case(oracle, name, wire[:place])
            yield bytes_case(oracle, name, wire[:place] + filler.random.randbytes(1) + wire[place + 1 :])


def count_failures(command: list[str], cases: list[Case]) -> int:
    lines = "".join(f"{case.type_name} {case.encodings} {case.given.hex()}\n" for case in cases)
    output = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout
    failures = 0
    for case, line in zip(cases, output.decode().split("\n")[:-1], strict=True):
        outcome, rest = line.split(" ", 1)
        if not (case.accepts(bytes.fromhex(rest)) if outcome == "ok" else case.accepts_error(rest)):
            failures += 1
            answer = bytes.fromhex(rest) if outcome == "ok" else rest
            print(f"{case.type_name}, {case.encodings}:\n  given {case.given!r}\n  gave {answer!r}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("convert")
    parser.add_argument("files", nargs="*")
    parser.add_argument("-I", dest="folders", action="append", default=[])
    parser.add_argument("--protoc", default="protoc")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # that the library stopped short of the end

    with tempfile.NamedTemporaryFile() as schema:
        folders = options.folders + [HERE / "protos", HERE / "../../proto/include"]
        subprocess.run([options.protoc, "--include_imports", f"-o{schema.name}",
                        *(f"-I{Path(folder).resolve()}" for folder in folders),
                        *(options.files or ["modern.proto", "legacy.proto"])], check=True)
        oracle = Oracle(schema.read())
        names = [f"{file.package}.{message.name}".lstrip(".") for file in oracle.files
                 if file.name in options.files for message in file.message_type] or OWN_TYPES
        filler = Filler(options.seed, [] if options.files else [oracle.type(name) for name in PACKABLE])
        cases = list(all_cases(oracle, filler, names, options.rounds))
        commands = [[options.convert, schema.name]] + ([] if options.files else [[options.convert]])
        failures = sum(count_failures(command, cases) for command in commands)
    print(f"{len(cases) * len(commands) - failures} agreed, {failures} differed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
