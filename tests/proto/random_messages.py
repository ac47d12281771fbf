"""Fills messages of Google's protobuf library with seeded random values, many at their edges."""

import math
import struct
from random import Random
from typing import Any, Callable

from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import Message

CHARACTERS = 'abcXYZ09 _-"\\/\n\t\x01\x1f\x7fé€\u2028\ufeff\U0001f600'
INTEGERS = {
    Field.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    Field.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    Field.CPPTYPE_UINT32: (0, 2**32 - 1),
    Field.CPPTYPE_UINT64: (0, 2**64 - 1),
}


class Filler:
    def __init__(self, seed: int, packable: list[Callable[[], Message]]) -> None:
        self.random = Random(seed)
        self.packable = packable  # what an Any may hold

    def real(self, code: str) -> float:
        """A finite float ("f") or double ("d")."""
        random = self.random
        value = random.choice([
            struct.unpack(code, random.randbytes(struct.calcsize(code)))[0],
            round(random.uniform(-1000, 1000), random.randrange(5)),
            random.random() * 10.0 ** random.randint(-12, 24),
            2.0 ** (random.randint(-149, 127) if code == "f" else random.randint(-1074, 1023)),
            2.0 ** random.randint(-60, 60),
            random.choice([0.0, -0.0, 1.0, 0.1, 1e21, 1e-7, 1e23]),
        ])
        return struct.unpack(code, struct.pack(code, value))[0] if math.isfinite(value) else 0.5

    def text(self) -> str:
        return "".join(self.random.choices(CHARACTERS, k=self.random.choice([0, 1, 5, 30])))

    def scalar(self, field: Field) -> Any:
        random = self.random
        if field.cpp_type in INTEGERS:
            low, high = INTEGERS[field.cpp_type]
            return random.choice([low, high, 0, 1, random.randint(low, high) >> random.randrange(64)])
        if field.type in (Field.TYPE_FLOAT, Field.TYPE_DOUBLE):
            finite = self.real("f" if field.type == Field.TYPE_FLOAT else "d")
            return random.choice([finite] * 20 + [math.nan, math.inf, -math.inf])
        if field.type == Field.TYPE_ENUM:
            unnamed = [77] if field.containing_type.file.syntax == "proto3" else []
            return random.choice([value.number for value in field.enum_type.values] + unnamed)
        if field.type == Field.TYPE_BYTES:
            return random.randbytes(random.randrange(12))
        return self.text() if field.type == Field.TYPE_STRING else random.random() < 0.5

    def fill(self, message: Any, depth: int = 3) -> Any:
        message.SetInParent()
        if not self.fill_well_known(message, depth):
            for field in message.DESCRIPTOR.fields:
                stop = depth <= 0 and field.message_type
                if field.label == Field.LABEL_REQUIRED or (not stop and self.random.random() < 0.4):
                    self.fill_field(message, field, depth - 1)
        return message

    def fill_field(self, message: Any, field: Field, depth: int) -> None:
        member = getattr(message, field.name)
        if field.label != Field.LABEL_REPEATED:
            if field.message_type:
                self.fill(member, depth)
            else:
                setattr(message, field.name, self.scalar(field))
            return
        for _ in range(self.random.randrange(4)):
            if not field.message_type:
                member.append(self.scalar(field))
            elif not field.message_type.GetOptions().map_entry:
                self.fill(member.add(), depth)
            elif (value := field.message_type.fields[1]).message_type:
                self.fill(member[self.scalar(field.message_type.fields[0])], depth)
            else:
                member[self.scalar(field.message_type.fields[0])] = self.scalar(value)

    def fill_well_known(self, message: Any, depth: int) -> bool:
        """These types allow less than their fields could hold."""
        random = self.random
        nanos = random.randrange(10**9) // (unit := random.choice([1, 10**3, 10**6, 10**9])) * unit
        name = message.DESCRIPTOR.full_name
        if name == "google.protobuf.Timestamp":
            message.seconds, message.nanos = random.randint(-62135596800, 253402300799), nanos
        elif name == "google.protobuf.Duration":
            sign = random.choice([1, -1])
            message.seconds = sign * random.choice([0, 1, 315576000000, random.randrange(10**9)])
            message.nanos = sign * nanos
        elif name == "google.protobuf.FieldMask":
            message.ClearField("paths")
            message.paths.extend(random.sample(["a", "a_b.c_d", "long_name_x"], random.randrange(4)))
        elif name == "google.protobuf.Any":
            if self.packable and depth > 0:
                message.Pack(self.fill(random.choice(self.packable)(), depth - 1), deterministic=True)
        elif name == "google.protobuf.Value":
            field = random.choice(message.DESCRIPTOR.fields[: 6 if depth > 0 else 4])
            if field.number <= 2:
                setattr(message, field.name, self.real("d") if field.number == 2 else 0)
            else:
                self.fill_field(message, field, depth - 1)
        else:
            return False
        return True
