"""The shell and its loopback among cocotbext-axi's bus models. test_axi.py runs this in Icarus."""

import itertools
import random
import zlib

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, gather
from cocotbext.axi import (
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiSlave,
    SparseMemoryRegion,
)

from offloadbench.build.registers import load_windows

MAP = load_windows()["shell"]
PAGE = 4096
AXI3_WORDS = 16
MARGIN = b"\xa5" * 64

bench_test = cocotb.test(timeout_time=100_000, timeout_unit="step")


def offset(register):
    return MAP.registers[register].offset


def pack(register, **values):
    fields = MAP.registers[register].fields
    return sum(value << fields[name].bit for name, value in values.items())


def unpack(register, word):
    """The fields that are not zero."""
    fields = MAP.registers[register].fields.items()
    values = {name: word >> field.bit & (1 << field.bits) - 1 for name, field in fields}
    return {name: value for name, value in values.items() if value}


class Memory(SparseMemoryRegion):
    """The bus model answers SLVERR where an access raises."""

    broken = range(0)

    async def read(self, address, length, **options):
        self._check(address)
        return await super().read(address, length, **options)

    async def write(self, address, data, **options):
        self._check(address)
        await super().write(address, data, **options)

    def _check(self, address):
        if address in self.broken:
            raise OSError("broken memory")


class Bench:
    def __init__(self, dut):
        self.dut, self.random = dut, random.Random(1)
        self.word_bytes = len(dut.m_axi_wstrb)
        # Requests near here carry into the highest bit of the address.
        self.middle = 2 ** (len(dut.m_axi_araddr) - 1)
        self.memory = Memory()
        self.bursts = {"ar": [], "aw": []}
        self.open_bursts = 0
        clock = dut.clk_i, dut.rst_i
        self.cpu = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *clock)
        self.port = AxiSlave(AxiBus.from_prefix(dut, "m_axi"), *clock, target=self.memory)
        for side in (self.port.read_if, self.port.write_if, self.cpu.read_if, self.cpu.write_if):
            side.log.setLevel("ERROR")

    @classmethod
    async def start(cls, dut, pause_percent=0):
        dut.rst_i.value = 1
        Clock(dut.clk_i, 2).start()
        await ClockCycles(dut.clk_i, 4)
        bench = cls(dut)
        await bench.reset()
        cocotb.start_soon(bench._watch())
        if pause_percent:
            bench._pause_channels(pause_percent)
        await bench.command("RESUME")
        return bench

    async def reset(self):
        self.dut.rst_i.value = 1
        await ClockCycles(self.dut.clk_i, 4)
        self.dut.rst_i.value = 0

    def _pause_channels(self, percent):
        for model in (self.cpu, self.port):
            reads, writes = model.read_if, model.write_if
            channels = reads.ar_channel, reads.r_channel
            for channel in (*channels, writes.aw_channel, writes.w_channel, writes.b_channel):
                draws = (self.random.randrange(100) < percent for _ in itertools.count())
                channel.set_pause_generator(draws)

    async def _watch(self):
        """Records the bursts, and checks that no offer changes or is taken back."""
        payloads = {
            "m_axi_ar": ("addr", "len"),
            "m_axi_aw": ("addr", "len"),
            "m_axi_w": ("data", "strb", "last"),
            "s_axil_r": ("data", "resp"),
            "s_axil_b": ("resp",),
        }
        dut, waiting = self.dut, {}
        while True:
            await RisingEdge(dut.clk_i)
            if dut.rst_i.value:
                waiting, self.open_bursts = {}, 0
                continue
            for channel, names in payloads.items():
                offer = None
                if dut[channel + "valid"].value:
                    offer = [int(dut[channel + name].value) for name in names]
                assert waiting.pop(channel, offer) == offer, f"{channel} did not hold"
                if offer and not dut[channel + "ready"].value:
                    waiting[channel] = offer
                elif offer and channel[-2:] in self.bursts:
                    self._record(channel[-2:], address=offer[0], words=offer[1] + 1)
            self.open_bursts -= bool(dut.m_axi_rvalid.value and dut.m_axi_rlast.value)
            self.open_bursts -= bool(dut.m_axi_bvalid.value)

    def _record(self, channel, address, words):
        length = words * self.word_bytes
        assert words <= AXI3_WORDS and address % PAGE + length <= PAGE
        self.bursts[channel].append(range(address, address + length))
        self.open_bursts += 1

    async def get(self, register):
        length = 4 * MAP.registers[register].words
        return int.from_bytes((await self.cpu.read(offset(register), length)).data, "little")

    async def put(self, register, value):
        data = value.to_bytes(4 * MAP.registers[register].words, "little")
        assert (await self.cpu.write(offset(register), data)).resp == AxiResp.OKAY

    async def command(self, *names):
        await self.put("CONTROL", pack("CONTROL", **dict.fromkeys(names, 1)))

    async def status(self):
        return unpack("STATUS", await self.get("STATUS"))

    async def settle(self):
        """The status, once nothing is pending or draining."""
        while {"PENDING", "DRAINING"} & (status := await self.status()).keys():
            pass
        assert self.open_bursts == 0
        return status

    async def submit(self, length, source=PAGE, destination=8 * PAGE, **fields):
        data = self.random.randbytes(length)
        self.memory.mem.write(source, data)
        self.memory.mem.write(destination - len(MARGIN), MARGIN + bytes(length) + MARGIN)
        await self.put("SOURCE", source)
        await self.put("DESTINATION", destination)
        await self.put("IN_LENGTH", length)
        await self.put("OUT_LENGTH", length)
        await self.put("SUBMIT", pack("SUBMIT", **fields))
        return data

    def holds(self, destination, data):
        expected = MARGIN + data + MARGIN
        return self.memory.mem.read(destination - len(MARGIN), len(expected)) == expected

    async def copy(self, length, source=PAGE, destination=8 * PAGE):
        """Runs a request, whose bursts must cover its buffers once, in order, and no more."""
        self.bursts = {"ar": [], "aw": []}
        data = await self.submit(length, source, destination)
        assert await self.settle() == {"EVENT": 1}
        assert self.holds(destination, data)
        padded = length + -length % max(16, self.word_bytes)
        for channel, start in (("ar", source), ("aw", destination)):
            assert list(itertools.chain(*self.bursts[channel])) == [*range(start, start + padded)]


@bench_test
async def registers_answer_reads_and_writes_at_once(dut):
    bench = await Bench.start(dut, pause_percent=50)
    config = {"DMA": 1, "BUS_BYTES": bench.word_bytes, "ADDRESS_BITS": len(dut.m_axi_araddr)}
    for enable in (1, 0) * 10:
        identity, _, word = await gather(
            bench.get("IDENTITY"), bench.put("INTERRUPT", enable), bench.get("CONFIG")
        )
        assert identity == MAP.constants["MAGIC"] and unpack("CONFIG", word) == config
        assert await bench.get("INTERRUPT") == enable
    for unmapped in (0xFFC, 0x1000, 0x7FFC):
        assert await bench.cpu.read_dword(unmapped) == 0


@bench_test
async def part_of_a_word_is_refused(dut):
    bench = await Bench.start(dut)
    assert (await bench.cpu.write(offset("INTERRUPT"), b"\1")).resp == AxiResp.SLVERR
    assert await bench.get("INTERRUPT") == 0


@bench_test
@cocotb.parametrize(pause_percent=[0, 60])
async def bursts_suit_axi3_and_stop_at_4_kib(dut, pause_percent):
    bench = await Bench.start(dut, pause_percent)
    for length in (0, 1, 15, 16, 17, 32, 33, 64, 65, 129, 600):
        source, destination = (page - 32 * bench.random.randint(1, 4) for page in (PAGE, 8 * PAGE))
        await bench.copy(length, source, destination)
    await bench.copy(PAGE + 99, bench.middle - 32, 8 * PAGE - 64)
    await bench.copy(300, PAGE, bench.middle - 96)


@bench_test
async def a_memory_may_wait_for_write_data_before_it_takes_the_address(dut):
    bench = await Bench.start(dut)
    waits = (not dut.m_axi_wvalid.value for _ in itertools.count())
    bench.port.write_if.aw_channel.set_pause_generator(waits)
    await bench.copy(40 * bench.word_bytes)


@bench_test
async def reading_stops_while_writing_is_held_up(dut):
    bench = await Bench.start(dut)
    bench.port.write_if.w_channel.pause = True
    length = 400 * bench.word_bytes
    data = await bench.submit(length)
    await ClockCycles(dut.clk_i, 600)
    assert 0 < sum(map(len, bench.bursts["ar"])) < length
    bench.port.write_if.w_channel.pause = False
    await bench.settle()
    assert bench.holds(8 * PAGE, data)


@bench_test
async def a_request_is_not_done_before_its_last_write_response(dut):
    bench = await Bench.start(dut)
    bench.port.write_if.b_channel.pause = True
    data = await bench.submit(16)
    await ClockCycles(dut.clk_i, 100)
    assert bench.holds(8 * PAGE, data) and await bench.status() == {"PENDING": 1}
    bench.port.write_if.b_channel.pause = False
    assert await bench.settle() == {"EVENT": 1}


@bench_test
async def a_full_queue_ignores_a_request(dut):
    bench, depth = await Bench.start(dut), MAP.constants["QUEUE_DEPTH"]
    bench.port.read_if.r_channel.pause = True
    places = [(PAGE + 256 * turn, 8 * PAGE + 256 * turn) for turn in range(depth + 1)]
    sent = [await bench.submit(70, *place) for place in places]
    assert await bench.status() == {"PENDING": depth}
    bench.port.read_if.r_channel.pause = False
    await bench.settle()
    for (_, destination), data in zip(places, [*sent[:depth], bytes(70)], strict=True):
        assert bench.holds(destination, data)


@bench_test
async def the_interrupt_follows_the_event_while_it_is_enabled(dut):
    bench = await Bench.start(dut)

    async def line():
        await ClockCycles(dut.clk_i, 3)
        return dut.irq_o.value

    await bench.copy(16)
    assert not await line()
    await bench.put("INTERRUPT", 1)
    assert await line()
    await bench.command("ACKNOWLEDGE")
    assert not await line() and await bench.status() == {}
    data = await bench.submit(200)
    await RisingEdge(dut.irq_o)
    assert bench.holds(8 * PAGE, data)


@bench_test
async def the_sink_writes_nothing_and_skips_what_it_has_had(dut):
    bench, seen = await Bench.start(dut, pause_percent=30), b""
    for length, skip in ((100, 0), (1, 0), (64, 5), (90, 63), (48, 16)):
        seen += (await bench.submit(length, SINK=1, SKIP=skip))[skip:]
        await bench.settle()
        assert await bench.get("SINK_BYTES") == len(seen)
        assert await bench.get("SINK_CHECKSUM") == zlib.crc32(seen)
    assert not bench.bursts["aw"]


@bench_test
@cocotb.parametrize(buffer=[PAGE, 8 * PAGE], word=[0, 20, 63])
async def an_error_response_ends_the_bursts_and_halts(dut, buffer, word):
    bench = await Bench.start(dut, pause_percent=30)
    await bench.put("INTERRUPT", 1)
    bench.memory.broken = [buffer + word * bench.word_bytes]
    await bench.submit(64 * bench.word_bytes)
    await RisingEdge(dut.irq_o)
    assert bench.open_bursts == 0
    # A request to a halted shell is dropped.
    await bench.submit(16, 4 * PAGE, 12 * PAGE)
    assert await bench.settle() == {"HALTED": 1, "BUS_ERROR": 1, "EVENT": 1}
    bench.memory.broken = []
    await bench.command("RESUME")
    await bench.copy(100)
    assert bench.holds(12 * PAGE, bytes(16))


@bench_test
async def an_abort_or_a_reset_at_any_time_leaves_nothing_behind(dut):
    bench = await Bench.start(dut, pause_percent=30)
    for turn, cycles in enumerate(range(1, 80, 7)):
        await bench.submit(80 * bench.word_bytes)
        await ClockCycles(dut.clk_i, cycles)
        await (bench.reset() if turn % 3 == 2 else bench.command("ABORT"))
        assert "HALTED" in await bench.settle()
        await bench.command("RESUME")
        await bench.copy(40)
