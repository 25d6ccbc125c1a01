"""The descriptor and completion rings, under the real driver and under a faulty one."""

import ctypes
import random
from ctypes import c_size_t
from dataclasses import replace

import pytest

from hardware.driver import FILLER, Device, library
from hardware.messages import Messages, answer, declared
from hardware.packets import DESCRIPTOR_BYTES, ENTRIES, RINGS_BYTES, Batch, read_status, write
from offloadbench.spec.cell import ACP, HP
from offloadbench.spec.variant import load_variant

GCM = "aes-128-gcm"
AWKWARD_LENGTHS = (0, 1, 15, 16, 17, 40, 63, 64, 65, 127, 128, 129, 576, 1500, 4099)
WITH_RINGS = [
    case for case in declared(["cipher", "aead"]) if load_variant(case[0]).key_slots(case[1])
]
VARIANTS = sorted({variant for variant, _, _ in WITH_RINGS})


def flows(device, lengths, keys=1, algorithm=GCM, op="encrypt"):
    makers = [Messages(algorithm, op, seed) for seed in range(keys)]
    sessions = [maker.open(device) for maker in makers]
    return [(sessions[n % keys], makers[n % keys].make(size)) for n, size in enumerate(lengths)]


def with_associated(message, associated):
    output, tag = answer(message.algorithm, message.key, message.iv, associated, message.data)
    return replace(message, associated=associated, output=output, result=tag)


@pytest.fixture
def device():
    with Device("aes-gcm") as opened:
        yield opened


@pytest.fixture
def coherent():
    with Device("aes-gcm", port=ACP) as opened:
        yield opened


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("stall_percent", [0, 30, 90])
def test_every_mode_key_size_and_direction_may_follow_any_other(variant, stall_percent):
    draw = random.Random(stall_percent)
    with Device(variant) as device:
        cases = [case[1:] for case in WITH_RINGS if case[0] == variant]
        mixed = [
            each
            for algorithm, op in cases
            for each in flows(device, draw.sample(AWKWARD_LENGTHS[:-2], 5), 1, algorithm, op)
        ]
        draw.shuffle(mixed)
        device.inject(seed=1, stall_percent=stall_percent)
        Batch(device, mixed, in_place=stall_percent == 30).check()


@pytest.mark.parametrize("bus_bits", [64, 128])
def test_awkward_lengths_of_text_and_associated_data(bus_bits):
    with Device("aes-gcm", bus_bits) as device:
        lengths = (0, 1, 8, 15, 16, 17, 32, 33, 255, 256)
        pairs = [
            (session, with_associated(message, bytes(range(length))))
            for session, message in flows(device, AWKWARD_LENGTHS[:-2])
            for length in lengths
        ]
        Batch(device, pairs + flows(device, [4099, 65535])).check()


@pytest.mark.parametrize("carry_bytes", [1, 4, 8, 16])
def test_the_counter_carries_in_a_packets_first_blocks(carry_bytes):
    with Device("aes-pipelined") as device:
        maker = Messages("aes-128-ctr", "encrypt")
        ivs = [
            b"\1" * (16 - carry_bytes) + b"\xff" * (carry_bytes - 1) + b"%c" % n
            for n in (255, 254, 0)
        ]
        session = maker.open(device)
        Batch(device, [(session, maker.make(64, iv)) for iv in ivs]).check()


@pytest.mark.parametrize("keys", [2, 16, 17, 40])
def test_flows_take_turns_whether_or_not_the_key_slots_hold_them_all(device, keys):
    batch = Batch(device, flows(device, [64] * 80, keys))
    batch.check()
    batch.refill()
    device.clear_counters()
    batch.check()
    assert (device.counters().setup_cycles > 1000) == (keys > 16)


def test_the_rings_wrap_and_a_batch_may_fill_or_exceed_them(device):
    ((session, message),) = flows(device, [20])
    plain = session, with_associated(message, b"")
    for count in (1, 100, ENTRIES, 1, ENTRIES + 1, 3 * ENTRIES):
        before = device.tally().writes
        Batch(device, [plain] * count).check()
        assert count == 1 or device.tally().writes - before <= 3 * -(-count // ENTRIES)


@pytest.mark.parametrize(("port", "syncs"), [(HP, 5), (ACP, 0)])
def test_a_batch_takes_one_doorbell_one_interrupt_and_no_sync_for_a_packet(port, syncs):
    with Device("aes-gcm", port=port) as device:
        batch = Batch(device, flows(device, [1400] * 32), gap=0)
        batch.check()
        batch.refill()
        before = device.tally()
        batch.check()
        after = device.tally()
    # The second write acknowledges the interrupt.
    assert (after.writes - before.writes, after.interrupts - before.interrupts) == (2, 1)
    assert after.syncs - before.syncs == syncs


@pytest.mark.parametrize("lost", ["input", "descriptors", "output", "completions"])
def test_on_hp_a_missing_sync_shows(device, lost):
    first = flows(device, [100] * 4)
    Batch(device, first, in_place=True, gap=0).check()
    session = first[0][0]
    maker = Messages(GCM, "encrypt")
    batch = Batch(device, [(session, maker.make(99)) for _ in range(4)], in_place=True, gap=0)
    device.inject(lost_sync=["input", "descriptors", "output", "completions"].index(lost) + 1)
    assert batch.run() == ("BAD_DESCRIPTOR" if lost == "descriptors" else "OK")
    assert batch.wrong() == [0, 1, 2, 3]


def test_on_acp_requests_need_no_sync_either(coherent):
    maker = Messages(GCM, "encrypt")
    maker.make(5000).check(maker.open(coherent))
    assert coherent.tally().syncs == 0


@pytest.mark.parametrize("spoilt", ["data", "associated", "result"])
def test_a_wrong_tag_fails_that_packet_alone_and_releases_no_plaintext(device, spoilt):
    pairs = flows(device, [100] * 8, keys=2, op="decrypt")
    session, message = pairs[3]
    value = getattr(message, spoilt)
    pairs[3] = session, replace(message, **{spoilt: value[:-1] + bytes([(value or b"\0")[-1] ^ 1])})
    batch = Batch(device, pairs)
    assert batch.run() == "OK"
    assert batch.statuses() == ["OK"] * 3 + ["BAD_TAG"] + ["OK"] * 4
    assert batch.wrong() == [3] and batch.output(3) == bytes(100)


@pytest.mark.parametrize(
    "change",
    [
        lambda packet: {"source": packet.source + 32},
        lambda packet: {"destination": packet.destination - 2**20},
        lambda packet: {"destination": packet.destination + 2**20},
        lambda packet: {"length": 65536},
        lambda packet: {"associated_length": 257},
        lambda packet: {"iv": None},
        lambda packet: {"tag": None},
    ],
    ids=["unaligned", "below", "beyond", "long", "associated", "no-iv", "no-tag"],
)
@pytest.mark.parametrize("number", [0, 2])
def test_a_bad_argument_fails_that_packet_alone(device, change, number):
    batch = Batch(device, flows(device, [64] * 3))
    right = type(batch.packets[number]).from_buffer_copy(batch.packets[number])
    for name, value in change(right).items():
        setattr(batch.packets[number], name, value)
    assert batch.run() == "OK"
    assert [n for n, s in enumerate(batch.statuses()) if s == "BAD_ARGUMENT"] == [number]
    batch.packets[number] = right
    assert batch.wrong() == [number] and batch.output(number) == FILLER * 64


def test_an_engine_without_rings_is_told_so(device):
    session = device.session("loopback")
    assert not session.has_rings()
    batch = Batch(device, [(session, Messages(GCM, "encrypt").make(16))])
    assert batch.run() == "OK" and batch.statuses() == ["UNSUPPORTED"]
    assert library().accel_lend(device.handle, c_size_t(2**21)) is None


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("reset_cycle", "NO_DEVICE"),
        ("read_error_word", "BUS_ERROR"),
        ("write_error_word", "BUS_ERROR"),
    ],
)
def test_a_fault_anywhere_in_a_batch_is_an_error_and_the_next_is_right(coherent, fault, status):
    # On this port the test sees the very memory that the DMA writes.
    batch = Batch(coherent, flows(coherent, [40, 576, 40, 64] * 2, keys=3))
    batch.check()
    for when in range(1, 200, 3):
        batch.refill()
        coherent.inject(seed=when, stall_percent=20 * (when % 2), **{fault: when})
        assert batch.run() == status and set(batch.statuses()) == {status}
        batch.check_filler()
        coherent.inject()
        batch.refill()
        batch.check()


def test_a_memory_that_never_answers_is_a_timeout(device):
    batch = Batch(device, flows(device, [64] * 4))
    device.inject(stall_percent=100)
    assert batch.run() == "TIMEOUT"
    device.inject()
    # The shell is still halted, which this call finds and mends.
    batch.run()
    batch.refill()
    batch.check()


def test_packets_and_a_message_in_pieces_take_turns(device):
    maker = Messages("aes-256-gcm", "encrypt")
    session, message = maker.open(device), maker.make(300)
    batch, output = Batch(device, flows(device, [64] * 3, keys=2)), b""
    message.begin(session)
    for piece in maker.cut(message.data, 100):
        output += session.update(piece)
        batch.refill()
        batch.check()
    message.check_end(session, output)


@pytest.mark.parametrize("variant", ["aes-gcm", "chacha20-poly1305"])
@pytest.mark.parametrize("length", [0, 1400, 70_000])
def test_a_whole_message_runs_from_any_memory_on_any_design(variant, length):
    algorithm = GCM if variant == "aes-gcm" else variant
    with Device(variant) as device:
        for op in ("encrypt", "decrypt"):
            ((session, message),) = flows(device, [length], 1, algorithm, op)
            assert session.run_message(message) == ("OK", message.output, message.result)
        forged = replace(message, result=bytes(16))
        assert session.run_message(forged)[:2] == ("BAD_TAG", bytes(length))


def test_no_key_stays_in_memory_or_shows_in_a_register(coherent):
    pairs = flows(coherent, [64] * 20, keys=20, algorithm="aes-256-gcm")
    Batch(coherent, pairs).check()
    registers = b"".join(
        coherent.read_register(at).to_bytes(4, "little") for at in range(0, 0x1100, 4)
    )
    visible = coherent.dma_memory() + registers
    keys = [message.key for _, message in pairs]
    assert not any(key[at : at + 8] in visible for key in keys for at in range(0, 32, 8))


class Faulty:
    """A driver that writes descriptors itself, after the real one has set the rings up."""

    def __init__(self, device):
        self.device, self.batch = device, Batch(device, flows(device, [64] * 4))
        self.batch.check()
        self.memory, self.base = device.transport.memory, device.transport.bus_address
        self.number = read_status(device, "RING_DONE")
        self.last = ctypes.string_at(self.memory + (self.number - 1) * DESCRIPTOR_BYTES, 64)
        packet = self.batch.packets[-1]
        self.source, self.destination = (
            self.base + address - self.memory for address in (packet.source, packet.destination)
        )

    def add(self, body=None, **changes):
        head = {"source": self.source, "destination": self.destination, "length": 64}
        head |= {"stamp": 0x8000 | self.number % (2 * ENTRIES)} | changes
        words = head["source"] | head["length"] << 48, head["destination"] | head["stamp"] << 48
        data = b"".join(word.to_bytes(8, "little") for word in words) + (body or self.last[16:])
        ctypes.memmove(self.memory + self.number % ENTRIES * DESCRIPTOR_BYTES, data, 64)
        self.number += 1

    def ring(self, count=None):
        """Whether it ended in a bad descriptor. It must end, and write only to the output."""
        before = self.device.dma_memory()
        write(
            self.device, "RING_DOORBELL", (self.number if count is None else count) % (2 * ENTRIES)
        )
        for _ in range(10_000):
            if not (read_status(self.device, "RING_BUSY") or read_status(self.device, "DRAINING")):
                break
        else:
            pytest.fail("the rings hang")
        after, at = self.device.dma_memory(), self.destination - self.base
        for kept in (
            slice(ENTRIES * DESCRIPTOR_BYTES),
            slice(RINGS_BYTES, at),
            slice(at + 64, None),
        ):
            assert after[kept] == before[kept]
        return bool(read_status(self.device, "BAD_DESCRIPTOR"))


END = 0x10000000 + 2**21


@pytest.mark.parametrize(
    "changes",
    [
        {"destination": 0x10000000},
        {"destination": 0x10000000 + RINGS_BYTES - 32},
        {"destination": END - 32},
        {"destination": END - 64, "length": 65},
        {"destination": 2**32 - 32},
        {"destination": 2**32 + END - 4096},
        {"destination": END - 4096 + 16},
        {"source": 0},
        {"source": END},
        {"source": END - 4096 + 1},
        {"stamp": 0},
        {"stamp": 0x8000 | ENTRIES - 1},
        {"stamp": 0xFFFF},
    ],
    ids=str,
)
def test_a_bad_descriptor_halts_the_shell_before_it_writes(coherent, changes):
    faulty = Faulty(coherent)
    assert faulty.base + coherent.transport.memory_bytes == END
    faulty.add()
    assert not faulty.ring()
    faulty.add()
    faulty.add(**changes)
    faulty.add()
    assert faulty.ring()
    assert faulty.batch.run() == "BAD_DESCRIPTOR"
    faulty.batch.refill()
    faulty.batch.check()


@pytest.mark.parametrize("beyond", [1, ENTRIES, -1])
def test_a_doorbell_for_descriptors_that_are_not_there_is_an_error(coherent, beyond):
    faulty = Faulty(coherent)
    assert faulty.ring(faulty.number + beyond)


def test_no_body_can_hang_the_engine_or_write_beyond_the_output(coherent):
    faulty, draw = Faulty(coherent), random.Random(1)
    for _ in range(200):
        faulty.add(body=draw.randbytes(48), length=draw.choice([0, 1, 16, 64]))
    assert not faulty.ring()
    assert read_status(coherent, "RING_DONE") == faulty.number


def test_a_client_that_dies_in_mid_batch_leaves_the_next_a_working_device(coherent):
    faulty = Faulty(coherent)
    for _ in range(100):
        faulty.add()
    write(coherent, "RING_DOORBELL", faulty.number)
    while read_status(coherent, "RING_DONE") < 20:
        pass
    assert read_status(coherent, "RING_BUSY")
    coherent.open_again()
    Batch(coherent, flows(coherent, [100] * 40)).check()
