"""The fused loop: for each tile of rows and each point, the products ⟨θ,x⟩, the weights, and their sums against x.

Rows lie along the lanes, so one point is as efficient as a batch. A tile stays in the first-level cache while
every point visits it, and each sum is kept as a vector until the end.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba.core import cgutils

from ermcheck.models.kernels.lanes import DOUBLE, INTEGER, Lanes, call, splat
from ermcheck.models.kernels.lowering import lowering

if TYPE_CHECKING:
    from ermcheck.models.kernels.kernel import Kernel


class Loops:
    """Emits the body of `fused(tiles, inputs, owners, scratch, out, n, m)`."""

    def __init__(self, kernel: "Kernel", builder: ir.IRBuilder, width: int, tile: int, interleave: int) -> None:
        self.kernel, self.builder, self.width, self.tile = kernel, builder, width, tile
        self.stride = width * interleave  # rows whose weights are computed together, to hide latency
        self.parts = range(0, tile, width)
        self.group = 2 if width >= 8 else 1  # tile-sized values that fit in the registers

    def emit(self, tiles: Any, inputs: Any, owners: Any, scratch: Any, out: Any, n: ir.Value, m: ir.Value) -> None:
        builder = self.builder
        (_, tile_count, columns, _), (points, input_size), (chunk, slots, _), (_, out_size) = (
            cgutils.unpack_tuple(builder, array.shape) for array in (tiles, inputs, scratch, out)
        )
        self.m = m
        self.products = self.buffers(len(self.kernel.indices))
        self.weights = [self.buffers(len(weights)) for weights in self.kernel.weights]
        with self.loop(points, chunk) as first:
            left = builder.sub(points, first)
            count = builder.select(builder.icmp_signed("<", left, chunk), left, chunk)
            cgutils.memset(builder, scratch.data, self.index((count, slots, self.width * 8)), 0)
            with self.loop(tile_count) as t, self.loop(count) as k:
                point = builder.add(first, k)
                owner = builder.load(builder.gep(owners.data, [point]))
                x = self.at(tiles.data, (self.index((owner, tile_count), (t,)), columns, self.tile))
                given = self.at(inputs.data, (point, input_size))
                self.multiply(x, given)
                self.weigh(x, given, self.index((n,), (t, -self.tile)))
                self.accumulate(x, self.at(scratch.data, (k, slots, self.width)))
            with self.loop(count) as k:
                target = self.at(out.data, (builder.add(first, k), out_size))
                self.finish(self.at(scratch.data, (k, slots, self.width)), target, n)

    def multiply(self, x: ir.Value, given: ir.Value) -> None:
        for group in self.groups(self.products):
            totals = {k: [self.variable() for _ in self.parts] for k, _ in group}
            with self.loop(self.m) as j:
                column = self.read_tile(self.at(x, (j, self.tile)))
                for k, _ in group:
                    entry = self.broadcast(self.at(given, (k, self.m), (j,)), self.width)
                    for total, part in zip(totals[k], column, strict=True):
                        self.write(total, self.read(total) + entry * part)
            for k, buffer in group:
                for total, part in zip(totals[k], self.parts, strict=True):
                    self.write(self.at(buffer, (part,)), self.read(total))

    def weigh(self, x: ir.Value, given: ir.Value, rows_left: ir.Value) -> None:
        kernel, builder, stride = self.kernel, self.builder, self.stride
        with self.loop(self.tile, stride) as row:
            variables = {z: self.read(self.at(self.products[k], (row,)), stride) for k, z in enumerate(kernel.indices)}
            for k, z in enumerate(kernel.shared):
                variables[z] = self.broadcast(self.at(given, (len(kernel.indices), self.m), (k,)), stride)
            for k, z in enumerate(kernel.constants):
                variables[z] = self.read(self.at(x, (self.m, self.tile), (k, self.tile), (row,)), stride)
            lower = lowering(variables)
            computed = [[lower(weight) for weight in weights] for weights in kernel.weights]
            for buffers, values in zip(self.weights, computed, strict=True):
                for buffer, value in zip(buffers, values, strict=True):
                    self.write(self.at(buffer, (row,)), value)
        with builder.if_then(builder.icmp_signed("<", rows_left, INTEGER(self.tile)), likely=False):
            padding = self.index((self.tile * 8,), (rows_left, -8))
            for buffer in (buffer for buffers in self.weights for buffer in buffers):
                cgutils.memset(builder, self.at(buffer, (rows_left,)), padding, 0)

    def accumulate(self, x: ir.Value, sums: ir.Value) -> None:
        plain, linear, square = self.weights
        for k, buffer in enumerate(plain):
            self.add_to(self.at(sums, (k, self.width)), self.read_tile(buffer))
        sums = self.at(sums, (len(plain), self.width))
        for group in self.groups(linear):
            weights = {k: self.read_tile(buffer) for k, buffer in group}
            with self.loop(self.m) as j:
                column = self.read_tile(self.at(x, (j, self.tile)))
                for k, weight in weights.items():
                    self.add_to(self.at(sums, (k, self.m, self.width), (j, self.width)), weight, column)
        for k, buffer in enumerate(square):
            weight = self.read_tile(buffer)
            with self.loop(self.m) as i:
                scaled = [w * part for w, part in zip(weight, self.read_tile(self.at(x, (i, self.tile))), strict=True)]
                with self.loop(self.index((i,), (1,))) as j:
                    slot = self.index((len(linear), self.m), (k, self.m, self.m), (i, self.m), (j,))
                    self.add_to(self.at(sums, (slot, self.width)), scaled, self.read_tile(self.at(x, (j, self.tile))))

    def finish(self, sums: ir.Value, target: ir.Value, n: ir.Value) -> None:
        """Add across the lanes, divide by n, and mirror the lower triangles."""
        builder, m, (plain, linear, square) = self.builder, self.m, map(len, self.weights)

        def mean(slot: ir.Value, *places: ir.Value) -> None:
            name, vector = f"llvm.vector.reduce.fadd.v{self.width}f64", self.read(self.at(sums, (slot, self.width)))
            total = call(builder, name, DOUBLE, DOUBLE(0), vector.value, fastmath=["reassoc"])
            for place in (slot, *places):
                builder.store(builder.fdiv(total, builder.sitofp(n, DOUBLE)), self.at(target, (place,)))

        start = self.index((plain,), (linear, m))
        with self.loop(start) as slot:
            mean(slot)
        with self.loop(square) as k, self.loop(m) as i, self.loop(self.index((i,), (1,))) as j:
            mean(self.index((start,), (k, m, m), (i, m), (j,)), self.index((start,), (k, m, m), (j, m), (i,)))

    @contextmanager
    def loop(self, stop: ir.Value | int, step: ir.Value | int = 1) -> Iterator[ir.Value]:
        with cgutils.for_range_slice(self.builder, INTEGER(0), self.index((stop,)), self.index((step,))) as (i, _):
            yield i
            last = self.builder.block
        # Unrolling these loops multiplies the compile time and gains nothing.
        module = self.builder.module
        hints = module.add_metadata([last.name, module.add_metadata(["llvm.loop.unroll.disable"])])
        hints.operands = (hints, hints.operands[1])
        last.terminator.set_metadata("llvm.loop", hints)

    def index(self, *terms: tuple[ir.Value | int, ...]) -> ir.Value:
        """A sum of products of integers."""
        lifted = [[INTEGER(factor) if isinstance(factor, int) else factor for factor in term] for term in terms]
        return reduce(self.builder.add, [reduce(self.builder.mul, term) for term in lifted])

    def at(self, pointer: ir.Value, *terms: tuple[ir.Value | int, ...]) -> ir.Value:
        return self.builder.gep(pointer, [self.index(*terms)])

    def groups(self, buffers: list[ir.Value]) -> list[list[tuple[int, ir.Value]]]:
        return [list(enumerate(buffers))[k : k + self.group] for k in range(0, len(buffers), self.group)]

    def buffers(self, count: int) -> list[ir.Value]:
        kind = ir.VectorType(DOUBLE, self.width)
        stacks = [cgutils.alloca_once(self.builder, kind, len(self.parts)) for _ in range(count)]
        return [self.builder.bitcast(stack, DOUBLE.as_pointer()) for stack in stacks]

    def variable(self) -> ir.Value:
        return cgutils.alloca_once_value(self.builder, ir.VectorType(DOUBLE, self.width)(None))

    def read(self, pointer: ir.Value, count: int = 0) -> Lanes:
        kind = ir.VectorType(DOUBLE, count or self.width)
        return Lanes(self.builder, self.builder.load(self.builder.bitcast(pointer, kind.as_pointer()), align=8))

    def read_tile(self, pointer: ir.Value) -> list[Lanes]:
        return [self.read(self.at(pointer, (part,))) for part in self.parts]

    def broadcast(self, pointer: ir.Value, count: int) -> Lanes:
        return Lanes(self.builder, splat(self.builder, self.builder.load(pointer), count))

    def write(self, pointer: ir.Value, lanes: Lanes) -> None:
        self.builder.store(lanes.value, self.builder.bitcast(pointer, lanes.value.type.as_pointer()), align=8)

    def add_to(self, pointer: ir.Value, weights: Sequence[Lanes], column: Sequence[Lanes] = ()) -> None:
        terms = [w * part for w, part in zip(weights, column, strict=True)] if column else weights
        self.write(pointer, reduce(add, terms, self.read(pointer)))
