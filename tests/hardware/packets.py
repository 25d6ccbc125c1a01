"""Runs messages through the rings as packets, and reaches past the driver to spoil them."""

import ctypes
from ctypes import addressof, c_size_t, create_string_buffer

from hardware.driver import FILLER, STATUSES, TAG_BYTES, Packet, library
from offloadbench.build.registers import load_windows

SHELL = load_windows()["shell"]
ALIGNMENT = 64
ENTRIES, DESCRIPTOR_BYTES = (SHELL.constants[n] for n in ("RING_ENTRIES", "DESCRIPTOR_BYTES"))
RINGS_BYTES = ENTRIES * (DESCRIPTOR_BYTES + SHELL.constants["COMPLETION_BYTES"])


def _room(length):
    return length + -length % ALIGNMENT


class Batch:
    """`flows` pairs each message with its session. `gap` puts filler between the buffers."""

    def __init__(self, device, flows, in_place=False, gap=ALIGNMENT):
        self.device, self.messages = device, [message for _, message in flows]
        side = sum(_room(len(message.data)) + gap for message in self.messages)
        self.size = 2 * side + ALIGNMENT
        self.start = library().accel_lend(device.handle, c_size_t(self.size))
        assert self.start
        self.packets, self._kept, self.tags = (Packet * len(flows))(), [], []
        at = self.start + gap
        for packet, (session, message) in zip(self.packets, flows, strict=True):
            iv, associated = map(create_string_buffer, (message.iv, message.associated))
            self.tags.append(create_string_buffer(TAG_BYTES))
            self._kept += iv, associated
            packet.session, packet.tag = session.address, addressof(self.tags[-1])
            packet.iv, packet.associated = addressof(iv), addressof(associated)
            packet.associated_length, packet.length = len(message.associated), len(message.data)
            packet.source, packet.destination = at, at if in_place else at + side
            at += _room(packet.length) + gap
        self.refill()

    def refill(self):
        ctypes.memset(self.start, FILLER[0], self.size)
        for packet, message, tag in zip(self.packets, self.messages, self.tags, strict=True):
            ctypes.memmove(packet.source, message.data, len(message.data))
            tag.raw = message.result if message.op == "decrypt" else bytes(TAG_BYTES)

    def run(self):
        """The status of the whole call."""
        count = c_size_t(len(self.packets))
        return STATUSES[library().accel_run_packets(self.device.handle, self.packets, count)]

    def statuses(self):
        return [STATUSES[packet.status] for packet in self.packets]

    def output(self, number):
        return ctypes.string_at(self.packets[number].destination, self.packets[number].length)

    def wrong(self):
        """The numbers of the packets whose output or tag is not the reference's."""
        return [
            number
            for number, message in enumerate(self.messages)
            if self.output(number) != message.output
            or not self.tags[number].raw.startswith(message.result)
        ]

    def check_filler(self):
        """Nothing but the outputs has changed."""
        found = bytearray(ctypes.string_at(self.start, self.size))
        for packet in self.packets:
            for address in (packet.source, packet.destination):
                at = address - self.start
                found[at : at + packet.length] = FILLER * packet.length
        assert found == FILLER * self.size

    def check(self):
        assert self.run() == "OK"
        assert set(self.statuses()) == {"OK"} and self.wrong() == []
        self.check_filler()


def field(register, name, word):
    each = SHELL.registers[register].fields[name]
    return word >> each.bit & (1 << each.bits) - 1


def read_status(device, name):
    return field("STATUS", name, device.read_register(SHELL.registers["STATUS"].offset))


def write(device, register, value):
    device.write_register(SHELL.registers[register].offset, value)
